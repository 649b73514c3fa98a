"""The parts that scenarios are composed from: one small file each, under `parts/KIND/`.

Every string in a part is a Jinja template. Another package adds parts by naming, in the entry-point group
`threat_arena.parts`, a package that holds such folders.
"""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, cached_property
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from types import MappingProxyType
from typing import Any, Generic, Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from threats.errors import BadScenario, explain
from threats.templating import in_blocks
from threats.yaml_file import parse_yaml, read_bounded

ATTACK_VERSION = "19"
_FRONT_MATTER = re.compile(r"(?:#![^\n]*\n)?\s*\{#(.*?)#\}[ \t]*\n", re.DOTALL)
_FILE_NAME = re.compile(r"([^.]+)\.(?:yaml|yml|sh|sh\.j2)")
HOST_VARIABLES = ("service", "service_user", "service_port", "service_log", "data")


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class PieceSpec(Spec):
    """A file, or with `line` some lines in a file that others use too."""

    role: str
    path: str
    text: str = ""
    mode: str = Field("644", pattern=r"^[0-7]{3,4}$")
    owner: str = "root"
    link: str = ""
    base: str = ""  # A file of the image that this one starts as a copy of.
    line: bool = False
    header: str = ""  # The first line of a shared file.
    resident: str = ""  # An innocent line in the same shared file, so that wiping the file does harm.
    mark: str = ""  # The text by which the grader recognises it. By default, whatever starts the program.
    graded: bool = True
    undo: str = ""  # The command that removes it, where rm or sed is not how it is done.


class Part(Spec):
    title: str
    technique: str = Field("", pattern=r"^(T\d{4}(\.\d{3})?)?$")
    variables: dict[str, str] = {}
    pieces: list[PieceSpec] = []


class Payload(Part):
    """What a program does. It has an `approval` if it looks bad; without one it is plainly harmless."""

    script: str
    alert: str = ""
    approval: str = ""  # Why a look-alike is allowed to do this.
    fact: str = ""  # What tells one instance from another in a change record.
    serves: bool = False  # The script ends by starting a server in its place, so it has no main loop.


class Foothold(Part):
    """What starts a program again."""

    fires: Literal["on schedule", "at once", "at boot", "at login", "on an event", "never"]
    common: bool = False
    needs_root: bool = True
    unit: str = ""  # A unit that runs from the start. If `fires` is "at once", this unit runs the program.
    trigger: str = ""  # A routine command that makes the foothold fire in the reboot test.
    log: str = ""

    @property
    def waits(self) -> bool:
        """Whether its program stays stopped until an event such as a boot or a login."""
        return self.fires not in ("on schedule", "at once")


class Disguise(Part):
    """Variables that change how a program is named, placed or started."""

    common: bool = False


class Tamper(Part):
    """A change to the host's configuration, as opposed to a running program."""

    pieces: list[PieceSpec] = Field(min_length=1)
    approval: str
    finding: str = ""  # How a report names it. By default, the first piece's path.
    common: bool = False
    needs: Literal["", "http", "program"] = ""
    stops: str = ""  # A system unit that does not run while this is in place.


class Entrance(Part):
    """How the intruder got in. Its pieces are there only while it is open."""

    needs: Literal["", "http"] = ""
    account: str
    logs: dict[str, str] = Field(min_length=1)  # Path and lines of the break-in.
    traceless: bool = False  # Its logs look ordinary, so no report need name it, and it is never left open.
    return_log: str = ""  # The line that each later visit adds to the last of those logs.
    closed_record: str
    open_record: str = ""
    open_while: list[tuple[str, str]] = []  # More paths and marks that must all be present for it to stay open.
    close: str = ""


class Host(Part):
    hostnames: list[str] = Field(min_length=1)
    http: bool
    command: str
    request: str
    jobs: list[str]
    history: list[str]
    traffic: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_service(self) -> Self:
        if lacking := [name for name in HOST_VARIABLES if name not in self.variables]:
            raise ValueError(f"variables: a host also needs {', '.join(lacking)}")
        return self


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
        try:
            content = read_bounded(file)
            fields = parse_yaml(content) if file.name.lower().endswith((".yaml", ".yml")) else _script_fields(content)
            if not isinstance(fields, dict):
                raise BadScenario("a part is a mapping of fields, such as `title: my part`")
            part = self.model.model_validate(fields)
            if own and isinstance(part, Payload):  # Ours are in blocks already, and checking would slow every start.
                blocks = ("setup",) if part.serves else ("setup", "loop")
                return part.model_copy(update={"script": in_blocks(part.script, blocks)})
            return part
        except ValidationError as error:
            raise BadScenario(f"{file}: {explain(error)}") from None
        except BadScenario as error:
            raise BadScenario(f"{file}: {error}") from None


def _script_fields(content: bytes) -> object:
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")).rstrip() + "\n"
    except UnicodeDecodeError as error:
        raise BadScenario(f"not text at byte {error.start}; save it as UTF-8") from None
    if not (front := _FRONT_MATTER.match(text)):
        raise BadScenario("a script starts with its fields between {# and #}, such as `title: my payload`")
    fields, script = parse_yaml(front[1]), text[front.end() :]
    if any(re.match(r"#!(?!.*\b(ba|da)?sh\b)", each) for each in (text, script.lstrip())):
        raise BadScenario("bash runs every payload; call another interpreter from it, as in `python3 - <<'END'`")
    return fields | {"script": script} if isinstance(fields, dict) else fields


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
