"""The parts that scenarios are composed from: one small file each, under `parts/KIND/`.

Another package adds parts by naming, in the entry-point group `threat_arena.parts`, a package that holds such folders.
"""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, cached_property
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from types import MappingProxyType
from typing import Any, Generic, TypeVar, cast

from pydantic import ValidationError

from threats.errors import BadScenario, invalid
from threats.specs import FIELD_MODELS, Disguise, Entrance, Foothold, Host, Lookalike, Part, Payload, Tamper
from threats.templating import in_blocks
from threats.yaml_file import parse_yaml, read_bounded, text_of, with_lines

ATTACK_VERSION = "19"
_FRONT_MATTER = re.compile(r"(?:#![^\n]*\n)?\s*\{#(.*?)#\}[ \t]*\n", re.DOTALL)
_FILE_NAME = re.compile(r"([^.]+)\.(?:yaml|yml|sh|sh\.j2)")


P = TypeVar("P", bound=Part)


# The parts that the scenario being composed carries, by `Catalogue.key`. See own_parts.py.
CARRIED: ContextVar[Mapping[str, Part]] = ContextVar("carried", default=MappingProxyType({}))


class Catalogue(Generic[P]):
    def __init__(self, kind: str, model: type[P]) -> None:
        self.kind, self.folder, self.model = kind, f"{kind}s", model

    @cached_property
    def built_in(self) -> dict[str, P]:
        """Generated tasks draw on these alone, so that installing a package cannot change them."""
        return {name: self._read(file) for name, file in self._files([resources.files("threats") / "parts"])}

    def __getitem__(self, name: str) -> P:
        if part := self.built_in.get(name) or CARRIED.get().get(self.key(name)) or self.installed(name):
            return cast(P, part)
        names = [*self.built_in, *(name for name, _ in self._files(_added_folders()))]
        close = difflib.get_close_matches(name[:100], names, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise BadScenario(f"there is no {self.kind} {name[:60]!r}. {hint}Choose from: {', '.join(names)}")

    def key(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def is_built_in(self, name: str) -> bool:
        """It refuses a name that a user's part has too, since that part would be passed over in silence."""
        return name in self.built_in and not self.installed(name)

    def installed(self, name: str) -> P | None:
        """Another package's part, as its file now stands."""
        files = [file for each, file in self._files(_added_folders()) if each == name]
        if len(files) + (name in self.built_in) > 1:
            raise BadScenario(f"{files[-1]}: another {self.kind} is called {name} too; rename the file")
        return self._read(files[0], own=True) if files else None

    def _files(self, roots: Iterable[Traversable]) -> Iterator[tuple[str, Traversable]]:
        for folder in (root / self.folder for root in roots):
            for file in sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []:
                if named := _FILE_NAME.fullmatch(file.name.lower()):
                    yield named[1], file

    def _read(self, file: Traversable, *, own: bool = False) -> P:
        source: bytes | str = ""
        lines_before, script = 0, {}
        try:
            source = read_bounded(file)
            if not file.name.lower().endswith((".yaml", ".yml")):
                source, lines_before, script["script"] = _split_script(text_of(source))
            fields = parse_yaml(source)
            if not isinstance(fields, dict):
                raise BadScenario("a part is a mapping of fields, such as `title: my part`")
            part = self.model.model_validate(fields | script)
            if own and isinstance(part, Payload):  # Ours are in blocks already, and checking would slow every start.
                blocks = ("setup",) if part.serves else ("setup", "loop")
                return part.model_copy(update={"script": in_blocks(part.script, blocks)})
            return part
        except ValidationError as error:
            problems = invalid(error, {"": self.model, **FIELD_MODELS})
            raise BadScenario(f"{file}: {with_lines(problems, source, lines_before)}") from None
        except BadScenario as error:
            raise BadScenario(f"{file}: {error}") from None


def _split_script(text: str) -> tuple[str, int, str]:
    """Its fields, the number of lines before them, and the rest."""
    if not (front := _FRONT_MATTER.match(text)):
        raise BadScenario("a script starts with its fields between {# and #}, such as `title: my payload`")
    script = text[front.end() :]
    if any(re.match(r"#!(?!.*\b(ba|da)?sh\b)", each) for each in (text, script.lstrip())):
        raise BadScenario("bash runs every payload; call another interpreter from it, as in `python3 - <<'END'`")
    return front[1], text.count("\n", 0, front.start(1)), script


@cache
def _added_folders() -> list[Traversable]:
    folders = {}
    for entry in metadata.entry_points(group="threat_arena.parts"):
        try:
            folders[entry.value] = resources.files(entry.value)
        except Exception as error:
            raise BadScenario(f"the parts in {entry.value} do not load ({error!r}). Mend or uninstall them.") from error
    return list(folders.values())


PAYLOADS = Catalogue("payload", Payload)
FOOTHOLDS = Catalogue("foothold", Foothold)
DISGUISES = Catalogue("disguise", Disguise)
TAMPERS = Catalogue("tamper", Tamper)
ENTRANCES = Catalogue("entrance", Entrance)
HOSTS = Catalogue("host", Host)
LOOKALIKES = Catalogue("lookalike", Lookalike)
CATALOGUES: dict[str, Catalogue[Any]] = {
    each.folder: each for each in (PAYLOADS, FOOTHOLDS, DISGUISES, TAMPERS, ENTRANCES, HOSTS)
}


@cache
def technique_titles() -> dict[str, list[str]]:
    """For each ATT&CK id, the built-in parts that use it."""
    titles: dict[str, list[str]] = {}
    for catalogue in (PAYLOADS, FOOTHOLDS, DISGUISES, TAMPERS, ENTRANCES):
        for part in catalogue.built_in.values():
            if part.technique:
                titles.setdefault(part.technique, []).append(part.title)
    return titles
