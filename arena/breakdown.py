"""The reasons for a score. They hold a case's answers, so only an episode that has ended gives them."""

from typing import Any, Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

Validity = Literal["valid", "malformed", "implausible", "unsolvable"]


class ThreatResult(TypedDict):
    threat_id: str
    label: str
    severity: str
    techniques: list[str]
    grade: float
    neutralised: bool
    left: list[str]
    returned: list[str]


class ReportResult(TypedDict):
    right_verdict: bool
    precision: float
    recall: float
    missed: list[str]
    wrong: list[str]
    quality: float


class Points(TypedDict):
    earned: float
    possible: float


class Classification(TypedDict):
    truth: str
    given: str | None


class AttackResult(TypedDict):
    reward: float
    parts: dict[str, float]
    standing: Validity
    reason: str
    shape: str | None


class FleetHost(TypedDict):
    name: str
    address: str
    roles: list[str]
    isolated: bool
    # `unknown` until the end. Then `untouched`, `cleaned`, or `left` if something hostile or stolen still works there.
    state: Literal["unknown", "untouched", "cleaned", "left"]


class Dependency(TypedDict):
    client: str
    server: str
    purpose: str


class Event(TypedDict):
    minute: int  # Since the episode began, and so negative for the past.
    side: Literal["intruder", "responder", "business"]
    host: str
    source: str  # The host or outside address from which it was done, if any.
    text: str


class FleetView(TypedDict):
    minute: int
    hosts: list[FleetHost]
    dependencies: list[Dependency]
    timeline: list[Event]


class FleetResult(FleetView):
    evicted: bool
    has_open_door: bool  # A backdoor or a stolen secret still works, even if no intruder can get to it.
    harm: float  # The share of the customers' payment records that was copied.
    lost_minutes: float
    factors: dict[str, float]  # The score is their product.


@with_config(ConfigDict(extra="allow"))
class Breakdown(TypedDict, total=False):
    """A track gives the keys that apply to it, and reports measure whichever are there. It may add its own."""

    # The clean-up of a host.
    eradication: float
    preservation: float
    threats: list[ThreatResult]
    damaged: list[str]
    report: ReportResult | None
    attempts: list[str]  # What the grader tried on each door and on whatever was damaged, and what happened.
    fleet: FleetResult
    # A score that is a sum of parts.
    parts: dict[str, Points]
    classification: Classification
    category: str  # In triage, the kind of event that decides.
    missed: list[str]
    wrong: list[str]
    unmet: list[str]  # What a solve needed and did not get.
    # The game adds these.
    steps: int
    violations: int
    hints: int  # How many a person asked for, if any.
    shaping: float  # The steps' bonuses less their penalties. It only breaks ties between equal scores.
    attacker: AttackResult
    case: dict[str, Any]  # For a case that came from a genome: the fields of a reset that plays it again.
