"""Named lists of episodes, so that two people who quote a score mean the same thing."""

from collections.abc import Mapping
from dataclasses import dataclass

from threats.soc.stories import STORIES
from threats.splits import HELD_OUT_SEEDS, TEST_SEEDS, Split
from threats.triage.stages import STAGES

HOST_STEPS, FLEET_STEPS = 45, 100
FLEETS = ("fleet-small", "fleet-medium", "fleet-large")
HUNTS = ("hunt-easy", "hunt-medium", "hunt-hard", "hunt-expert")
CLASSICS = tuple(f"T{number:02}" for number in range(1, 13))
INCIDENTS = tuple(STORIES)
SUPPLY_CHAIN = "supply-chain"
TRIAGE = tuple(STAGES)
FIRST_SEED: dict[Split, int] = {"train": 0, "test": TEST_SEEDS.start, "held-out": HELD_OUT_SEEDS.start}


@dataclass(frozen=True)
class Suite:
    """Played blind. Raise `version` whenever the episodes or the step budget change."""

    name: str
    version: int
    split: Split
    purpose: str
    counts: Mapping[str, int]
    max_steps: int | None = HOST_STEPS  # None: each task's own.

    @property
    def seeds(self) -> dict[str, range]:
        first = FIRST_SEED[self.split]
        return {task: range(first, first + count) for task, count in self.counts.items()}

    @property
    def size(self) -> int:
        return sum(self.counts.values())


def _mix(*, hunts: int, clean: int, classics: int = 0) -> dict[str, int]:
    """Episodes of each infected hunt, of the clean one, and of each of T01 to T12."""
    counts = dict.fromkeys(HUNTS, hunts) | {"hunt-clean": clean} | dict.fromkeys(CLASSICS, classics)
    return {task: count for task, count in counts.items() if count}


SUITES = {
    suite.name: suite
    for suite in (
        Suite("quick", 2, "test", "a first look; part of standard", _mix(hunts=2, clean=2)),
        Suite("standard", 2, "test", "the score to quote", _mix(hunts=30, clean=32, classics=4)),
        Suite("held-out", 2, "held-out", "techniques that no other seed uses", _mix(hunts=20, clean=20)),
        Suite("train", 2, "train", "to train and tune on", _mix(hunts=300, clean=320, classics=40)),
        Suite("fleet", 1, "test", "companies under a live intruder", dict.fromkeys(FLEETS, 16), None),
        Suite(
            "fleet-held-out", 1, "held-out", "ways in and hooks that no other fleet has", dict.fromkeys(FLEETS, 8), None
        ),
        Suite("soc", 2, "test", "SOC incidents, one in five a false alarm", dict.fromkeys(INCIDENTS, 30), None),
        Suite("supply-chain", 2, "test", "eight attacks and safe releases, evenly", {SUPPLY_CHAIN: 450}, None),
        Suite("triage", 1, "test", "alerts that need no box, 40 for each decision", dict.fromkeys(TRIAGE, 50), None),
    )
}
