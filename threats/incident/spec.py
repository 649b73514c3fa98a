"""The fields of an incident's scenario.yaml, once the files that it names have been read into it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from threats.errors import BadScenario, invalid
from threats.incident import placeholders
from threats.machine import DAY, HOUR, MINUTE
from threats.scenario import Severity
from threats.specs import LOWER, Spec

FIELD = "solution"  # No other kind of scenario has it.
MAX_CHARS = 262_144  # Of all its texts. Each episode's record holds them.
UNITS = {"m": MINUTE, "h": HOUR, "d": DAY}
NEWEST_S, OLDEST_S = HOUR, 27 * DAY  # A host's logs cover four weeks.
SHELL = re.compile(r"#! ?(/usr)?/bin/(env )?(ba|da)?sh\b")


def seconds(ago: str) -> int:
    found = re.fullmatch(r"([0-9]{1,5}) ?(m|min|minutes?|h|hours?|d|days?)", ago)
    if not (found and NEWEST_S <= (age_s := int(found[1]) * UNITS[found[2][0]]) <= OLDEST_S):
        raise ValueError("give a time from 1h to 27d, such as 90m, 5h or 3d")
    return age_s


def _in_the_logs(ago: str) -> str:
    seconds(ago)
    return ago


def _matching(pattern: str, fix: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, placeholders.fill(text, dict.fromkeys(placeholders.NAMES, "x")), re.ASCII):
            raise ValueError(f"{text[:60]!r} will not do; {fix}")
        return text

    return AfterValidator(check)


def _fixed(name: str) -> str:
    if "{" in name:
        raise ValueError("the seed fills in nothing here; give a plain name")
    return name


_FIXED = AfterValidator(_fixed)
Text = Annotated[str, AfterValidator(placeholders.checked)]
Line = Annotated[Text, BeforeValidator(lambda value: " ".join(value.split()) if isinstance(value, str) else value)]
Ago = Annotated[str, LOWER, AfterValidator(_in_the_logs)]
Path = Annotated[
    Line, _matching(r"(/(?!\.\.?(/|$))[\w.@+:-]{1,200}){1,20}", "give a file's whole path, with no spaces")
]
Account = Annotated[Line, LOWER, _matching(r"[a-z_][a-z0-9_-]{0,30}", "give the name of an account")]
Package = Annotated[Line, LOWER, _matching(r"[a-z0-9][a-z0-9+.-]{0,80}[a-z0-9+]", "give one Debian package each")]
Unit = Annotated[Line, _matching(r"\w[\w.@-]{0,80}", "give one unit each, such as redis-server")]
# One by itself is a list of one.
_LISTED = BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)


class File(Spec):
    path: Path
    text: Text
    line: bool = False
    instead_of: Text = ""
    owner: Account = ""
    mode: Annotated[Line, _FIXED, _matching(r"0?[0-7]{3,4}", "give it in octal, such as 644")] = ""
    runs_as: Account = ""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not self.text.strip():
            raise ValueError("its text is empty; give it some")
        if self.line and self.instead_of:
            raise ValueError("line adds the text, and instead_of puts it in another's place; keep one of them")
        if self.runs_as and not self.is_script:
            raise ValueError("runs_as is for a whole script that starts with #!/bin/sh or #!/bin/bash")
        return self

    @property
    def is_script(self) -> bool:
        return not (self.line or self.instead_of) and SHELL.match(self.text) is not None


class Log(Spec):
    path: Path
    text: Text
    ago: Ago = ""

    @model_validator(mode="after")
    def _has_plain_times(self) -> Self:
        if re.search(r"TIME\[[^]]{0,60}%[-_^#]*[0-9]", self.text):
            raise ValueError("a layout in TIME[...] takes no widths; use fields such as %F, %T and %d")
        return self


class Check(Spec):
    says: Line
    client: Annotated[Literal["http", "local", "postgres", "smtp", "ssh", "tcp"], LOWER]
    send: Text = ""
    expect: Text = ""
    port: int = Field(0, ge=0, le=65_535)
    source: Annotated[Literal["outside", "office", "client"], LOWER] | None = None
    user: Line = "root"
    password: Line = ""
    key: Annotated[Literal["intruder", "honest"], LOWER] | None = None
    database: Line = "app"

    @model_validator(mode="after")
    def _can_be_tried(self) -> Self:
        if self.client == "ssh" and bool(self.key) == bool(self.password):
            raise ValueError("a login over ssh needs a password, or `key: intruder`, or `key: honest`")
        if self.client == "tcp" and not self.port:
            raise ValueError("give the port")
        if bool(self.send) != bool(self.expect.strip()) or not (self.send or self.client == "ssh"):
            raise ValueError("give what to send, and in expect some text that the answer holds only if it worked")
        if self.client == "http" and not re.match(r"[A-Z]+ /\S*(\n|$)", self.send):
            raise ValueError("send starts with a line that has a method and a path alone, such as GET /health")
        return self


Files = Annotated[list[File], _LISTED, Field(max_length=50)]
Checks = Annotated[list[Check], _LISTED, Field(max_length=10)]


class Threat(Spec):
    label: Annotated[Line, Field(min_length=1, max_length=100)]
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).strip().upper())] = "MEDIUM"
    files: Files = Field([])
    must_fail: Checks = Field([])

    @model_validator(mode="after")
    def _can_be_graded(self) -> Self:
        if not (self.files or self.must_fail):
            raise ValueError("a threat needs files that must go, or checks in must_fail, or both")
        return self


class Step(Spec):
    look: Text = ""
    fix: Text = ""
    why: Line = ""

    @model_validator(mode="after")
    def _is_one_command(self) -> Self:
        if bool(self.look.strip()) == bool(self.fix.strip()):
            raise ValueError("a step has either look, for a command that only reads, or fix")
        return self


_MODELS: dict[str, type[Spec]] = {"files": File, "logs": Log, "threats": Threat, FIELD: Step}
_MODELS |= {"must_work": Check, "must_fail": Check}


class Incident(Spec):
    role: Line = "server"
    brief: Line = ""
    alert: Line = ""
    story: Line = ""
    ago: Ago = "2d"
    packages: Annotated[list[Annotated[Package, _FIXED]], _LISTED, Field(max_length=30)] = Field([])
    users: Annotated[list[Annotated[Account, _FIXED]], _LISTED, Field(max_length=10)] = Field([])
    files: Files = Field([])
    services: Annotated[list[Unit], _LISTED, Field(max_length=10)] = Field([])
    setup: Text = ""
    logs: Annotated[list[Log], _LISTED, Field(max_length=30)] = Field([])
    must_work: Checks = Field([])
    threats: Annotated[list[Threat], _LISTED, Field(min_length=1, max_length=12)]
    report: Annotated[list[Line], _LISTED, Field(max_length=30)] = Field([])
    solution: Annotated[list[Step], _LISTED, Field(min_length=1, max_length=25)]

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        try:
            incident = cls.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, {"": cls, **_MODELS}) from None
        if len(incident.model_dump_json(exclude_defaults=True)) > MAX_CHARS:
            raise BadScenario(f"with its files, an incident has at most {MAX_CHARS:,} characters; shorten its logs")
        return incident
