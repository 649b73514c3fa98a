"""Reads the YAML of scenarios and parts.

Every value stays text until a model says what it is, because YAML 1.1 would take 04444 for 2340 and `no` for false.
"""

import re
from importlib.resources.abc import Traversable
from typing import Any, cast

import yaml

from threats.errors import BadScenario, Place, described

MAX_BYTES = 65_536
MAX_DEPTH = 8
NOTHING = ("", "~", "null")
OWN_KEYS = ("variables", "logs")  # Their keys are the author's names and paths, and so keep their letter case.


def read_bounded(file: Traversable) -> bytes:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadScenario(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise BadScenario(f"a scenario or a part has at most {MAX_BYTES:,} bytes")
    return content


def text_of(content: bytes) -> str:
    """Of a script or another plain file, which ends with one line break."""
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")).rstrip() + "\n"
    except UnicodeDecodeError as error:
        raise BadScenario(f"not text at byte {error.start}; save it as UTF-8") from None


def with_lines(error: BadScenario, content: bytes | str, lines_before: int = 0) -> str:
    """Its message, with the line in `content` of each problem that has a place."""
    return "; ".join(
        (f"line {_line_of(content, place) + lines_before}: " if place else "") + described(message, place)
        for message, place in error.problems
    )


def _line_of(content: bytes | str, place: Place) -> int:
    """Or of the nearest thing that holds it."""
    node = marked = cast(yaml.Node, yaml.compose(content, yaml.CBaseLoader))
    for step in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = marked = [each for each in node.value if not _is_nothing(each)][step]
        elif isinstance(node, yaml.MappingNode):
            named = ((key, value) for key, value in node.value if key.value.strip().lower() == str(step).lower())
            marked, node = next(named, (marked, node))
    return int(marked.start_mark.line) + 1


def parse_yaml(content: bytes | str) -> Any:
    try:
        _check_shape(content)
        root = yaml.compose(content, yaml.CBaseLoader)
    except yaml.reader.ReaderError as error:
        raise BadScenario(f"not text at byte {error.position} ({error.reason}); save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadScenario(f"line {line}: {error.problem}. Indent with spaces, and quote text with a colon") from None
    return root and _plain(root)


def _check_shape(content: bytes | str) -> None:
    depth = 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise BadScenario(f"nested more than {MAX_DEPTH} deep; a scenario needs only 5")
        if event.start_mark and (getattr(event, "anchor", None) or getattr(event, "tag", None)):
            problem = "YAML takes a first &, * or ! for an anchor, an alias or a tag"
            raise BadScenario(f"line {event.start_mark.line + 1}: {problem}; write the value out, in quotes")


def _plain(node: yaml.Node, *, own_keys: bool = False) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each) for each in node.value if not _is_nothing(each)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value:
        where = f"line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise BadScenario(f"{where}: YAML takes a first {{ for a mapping; put a template in quotes")
        name = key.value if own_keys else key.value.strip().lower()
        if name in fields:
            raise BadScenario(f"{where}: {name[:40]} is given twice; keep one")
        fields[name] = value
    given = {name: value for name, value in fields.items() if own_keys or not _is_nothing(value)}
    return {name: _plain(value, own_keys=name in OWN_KEYS) for name, value in given.items()}


def _is_nothing(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in NOTHING
