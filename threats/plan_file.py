"""A user's own scenario, from its YAML file."""

from pathlib import Path
from typing import Any

import yaml

from threats.errors import BadScenario
from threats.plan import Plan

MAX_BYTES = 65_536
MAX_DEPTH = 8


class _Loader(yaml.SafeLoader):
    """Accepts keys in any letter case, and rejects duplicates, of which YAML would silently keep only the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        fields: dict[str, Any] = {}
        for key, value in node.value:
            name = str(key.value).strip().lower()
            if name in fields:
                raise BadScenario(f"line {key.start_mark.line + 1}: {name[:40]} is given twice; keep one")
            fields[name] = self.construct_object(value, deep=True)
        return fields


def read_plan(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadScenario(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise BadScenario(f"a scenario has at most {MAX_BYTES:,} bytes")
    try:
        _check_shape(content)
        fields = yaml.load(content, _Loader)
    except yaml.reader.ReaderError as error:
        raise BadScenario(f"not text at byte {error.position} ({error.reason}); save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadScenario(f"line {line}: {error.problem}. Indent with spaces, and quote text with a colon") from None
    except ValueError as error:  # Also a date that does not exist, or a number too long to read.
        raise BadScenario(str(error)) from None
    if not isinstance(fields, dict):
        raise BadScenario("a scenario is a mapping with a list of threats, such as `threats: [{payload: miner}]`")
    return Plan.parse(fields)


def _check_shape(content: bytes) -> None:
    depth = 0
    for event in yaml.parse(content, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise BadScenario(f"nested more than {MAX_DEPTH} deep; a scenario needs only 4")
        if isinstance(event, yaml.AliasEvent):
            raise BadScenario(f"*{(event.anchor or '')[:40]} is an alias; write its value out")
