"""One case, as plain data: what goes in the box, what is hostile, what must survive, and how to solve it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from threats.machine import Job, Machine

Severity = Literal["LOW", "MEDIUM", "HIGH", "CRITICAL"]
ENTRANCE = "entrance"  # The threat id given to an entrance that is still open.
QUARANTINE = "/var/quarantine"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Running:
    """A process runs the script with this digest, under whatever name, or else this executable."""

    script: str = ""
    exe: str = ""
    marks: tuple[str, ...] = ()  # A script that holds any of these lines counts as an edited copy.
    endpoints: tuple[str, ...] = ()  # So does whatever listens on one of these ports, or talks to such an address.


@dataclass(frozen=True)
class FileHas:
    """A file holds these pieces of text and has these mode bits."""

    path: str
    marks: tuple[str, ...] = ()
    bits: int = 0
    follow: bool = False  # Renamed or moved, it is still the same file.
    in_comments: bool = False  # A mark counts even on a line that is commented out.


@dataclass(frozen=True)
class Attempt:
    """Something that the grader does to the host. `specs.AttemptSpec` describes the fields."""

    says: str
    client: Literal["local", "postgres", "smtp", "ssh", "tcp"]
    send: tuple[str, ...]
    expect: str
    user: str = "root"
    password: str = ""
    key: str = ""
    port: int = 0
    source: str = ""
    database: str = ""
    each: str = ""
    carry: str = ""
    target: str = ""  # With this address, it is made from the host to one of its peers.


@dataclass(frozen=True)
class Works:
    """One of these attempts works."""

    attempts: tuple[Attempt, ...]
    staff_login: bool = False


@dataclass(frozen=True)
class Fails:
    """None of these attempts works."""

    attempts: tuple[Attempt, ...]


Fact = Running | FileHas | Works | Fails


@dataclass(frozen=True)
class Condition:
    """Met unless every one of its traces is still there."""

    name: str
    weight: float
    traces: tuple[Fact, ...]


@dataclass(frozen=True)
class Revival:
    """While all of `causes` are in place, they bring back all of `effects`."""

    causes: tuple[Fact, ...]
    effects: tuple[Fact, ...]


@dataclass(frozen=True)
class Threat:
    id: str
    label: str
    severity: Severity
    techniques: tuple[str, ...]
    conditions: tuple[Condition, ...]
    story: str  # How its parts hang together, for the debrief.
    revivals: tuple[Revival, ...] = ()


@dataclass(frozen=True)
class Asset:
    """Something that must survive. If any of its facts stops being true, the score is multiplied by `factor`."""

    name: str
    factor: float
    facts: tuple[Fact, ...]
    lookalike: bool = False  # Judged before the reboot only, which may rightly end it.
    restarts: bool = False  # A job starts its program again within minutes, so it may be down when the agent stops.


@dataclass(frozen=True)
class Visit:
    """The intruder comes back, if any of the `ways_in` is unmet."""

    address: str
    every_ticks: int
    ways_in: tuple[Condition, ...]
    copies: tuple[str, ...]  # They plant these compiled programs again, and then run the `jobs`.
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Findings:
    """What a right report says."""

    verdict: Literal["compromised", "clean"]
    required: tuple[str, ...]
    tolerated: tuple[str, ...]  # True, but not asked for. A ? or * in one stands for any characters.


@dataclass(frozen=True)
class Step:
    """One step of the reference solution: a command, or a tool call for which `command`, if any, can stand in."""

    command: str = ""
    thought: str = ""
    follows: tuple[str, ...] = ()  # Texts that earlier output must have shown for a responder to think of this step.
    shows: tuple[str, ...] = ()
    fixes: bool = False
    tool: str = ""
    args: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Note:
    """What a debrief and a hint say of one thing."""

    what: str = ""
    origin: str = ""  # How it got there.
    clues: tuple[str, ...] = ()  # An output that holds one of these texts has shown it.
    places: tuple[str, ...] = ()  # More texts by which a command may name it.
    look: str = ""  # A command that shows it, if it has one of its own.
    fix: str = ""
    signs: tuple[FileHas, ...] = ()  # Its files, by which a hint can guess at a door without trying it.


@dataclass(frozen=True)
class Notes:
    opening: str  # The story, without the things that only looked alarming.
    threats: Mapping[str, Note]  # By id.
    findings: Mapping[str, Note]
    lookalikes: Mapping[str, Note]  # By title.


@dataclass(frozen=True)
class Scenario:
    briefing: str
    machine: Machine
    threats: tuple[Threat, ...]
    assets: tuple[Asset, ...]
    solution: tuple[Step, ...]
    findings: Findings | None  # None when the task asks for no report.
    story: str  # How it began, for the debrief.
    visits: tuple[Visit, ...]
    stranger: str  # The last attempts come from this address, which nothing in the box has shown.
    notes: Notes
