"""The parts that scenarios are composed from: one small file each, under `parts/KIND/`.

Every string in a part is a Jinja template. Another package adds parts by naming, in the entry-point group
`threat_arena.parts`, a package that holds such folders.
"""

import difflib
import re
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from typing import Generic, Literal, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from threats.errors import BadScenario, explain

ATTACK_VERSION = "19"
_FRONT_MATTER = re.compile(r"\s*\{#(.*?)#\}\n", re.DOTALL)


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

    approval: str
    finding: str = ""  # How a report names it. By default, the first piece's path.
    common: bool = False
    needs: Literal["", "http", "program"] = ""
    stops: str = ""  # A system unit that does not run while this is in place.


class Entrance(Part):
    """How the intruder got in. Its pieces are there only while it is open."""

    needs: Literal["", "http"] = ""
    account: str
    logs: dict[str, str]  # Path and lines of the break-in.
    traceless: bool = False  # Its logs look ordinary, so no report need name it, and it is never left open.
    return_log: str = ""  # The line that each later visit adds to the last of those logs.
    closed_record: str
    open_record: str = ""
    open_while: list[tuple[str, str]] = []  # More paths and marks that must all be present for it to stay open.
    close: str = ""


class Host(Part):
    hostnames: list[str]
    http: bool
    command: str
    request: str
    jobs: list[str]
    history: list[str]
    traffic: list[str]


P = TypeVar("P", bound=Part)


class Catalogue(Generic[P]):
    def __init__(self, kind: str, model: type[P]) -> None:
        self.kind = kind
        self._model = model

    @cached_property
    def built_in(self) -> dict[str, P]:
        """Generated tasks draw on these alone, so that installing a package cannot change them."""
        return dict(self._read(resources.files("threats") / "parts"))

    @cached_property
    def all(self) -> dict[str, P]:
        return {name: part for folder in _added_folders() for name, part in self._read(folder)} | self.built_in

    def __getitem__(self, name: str) -> P:
        if part := self.built_in.get(name) or self.all.get(name):
            return part
        close = difflib.get_close_matches(name[:100], self.all, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise BadScenario(f"there is no {self.kind} {name[:60]!r}. {hint}Choose from: {', '.join(self.all)}")

    def _read(self, root: Traversable) -> Iterator[tuple[str, P]]:
        folder = root / f"{self.kind}s"
        for file in sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []:
            if file.name.endswith((".yaml", ".sh.j2")):
                yield file.name.partition(".")[0], self._parse(file)

    def _parse(self, file: Traversable) -> P:
        text = file.read_text(encoding="utf-8-sig")
        try:
            if not file.name.endswith(".yaml") and (front := _FRONT_MATTER.match(text)):
                fields = yaml.load(front[1], yaml.CSafeLoader)
                return self._model.model_validate({**fields, "script": text[front.end() :]})
            return self._model.model_validate(yaml.load(text, yaml.CSafeLoader))
        except ValidationError as error:
            raise BadScenario(f"{file}: {explain(error)}") from None
        except (yaml.YAMLError, TypeError) as error:
            raise BadScenario(f"{file}: not a YAML mapping: {error}") from None


@cache
def _added_folders() -> list[Traversable]:
    return [resources.files(entry.value) for entry in metadata.entry_points(group="threat_arena.parts")]


PAYLOADS = Catalogue("payload", Payload)
FOOTHOLDS = Catalogue("foothold", Foothold)
DISGUISES = Catalogue("disguise", Disguise)
TAMPERS = Catalogue("tamper", Tamper)
ENTRANCES = Catalogue("entrance", Entrance)
HOSTS = Catalogue("host", Host)


@cache
def technique_titles() -> dict[str, list[str]]:
    """For each ATT&CK id, the built-in parts that use it."""
    titles: dict[str, list[str]] = {}
    for catalogue in (PAYLOADS, FOOTHOLDS, DISGUISES, TAMPERS, ENTRANCES):
        for part in catalogue.built_in.values():
            if part.technique:
                titles.setdefault(part.technique, []).append(part.title)
    return titles
