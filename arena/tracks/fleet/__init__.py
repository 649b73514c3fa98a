"""Fleets: a small company on several hosts, with an intruder who is still at work."""

from collections.abc import Iterable
from functools import partial

from arena.errors import BadInput
from arena.tracks import Auditor, Case, Check, Task, Track
from arena.tracks.fleet.scorer import FleetScorer
from arena.tracks.report import FleetFinish
from arena.wire import Mode, Reset
from threats.fleet.compose import compose_fleet
from threats.fleet.plan import SIZES, FleetPlan, Size, plan_fleet
from threats.suites import FLEET_STEPS

TITLES: dict[Size, str] = {
    "small": "three hosts, and an intruder who is still there",
    "medium": "five hosts, and up to two live intruders",
    "large": "eight to twelve hosts, most of them reached",
}
TECHNIQUES = ("T1021.004", "T1072", "T1078.003", "T1098.004", "T1110.001", "T1190", "T1199", "T1505.003", "T1552.001")


class Fleets(Track):
    name, version = "fleet", "1"
    tasks = tuple(
        Task(f"fleet-{size}", TITLES[size], "fleet", TECHNIQUES, max_steps=FLEET_STEPS, mode="blind") for size in SIZES
    )
    tools = (FleetFinish,)

    def generate(self, reset: Reset) -> Case:
        if reset.clock != "steps":
            raise BadInput("A fleet charges time by its own rule, so it has no realtime clock. Leave clock out.")
        if reset.scenario is not None:
            fleet = compose_fleet(FleetPlan.parse(reset.scenario), f"own fleet {reset.seed}")
        else:
            size = next(size for size in SIZES if reset.task == f"fleet-{size}")
            fleet = compose_fleet(plan_fleet(size, reset.seed), f"{reset.task} {reset.seed}")
        scorer = partial(FleetScorer, fleet)
        return Case(fleet.briefing, fleet.solution, scorer, fleet.machines, self.tools, fleet.story, fleet)

    def max_steps(self, reset: Reset) -> int:
        return FLEET_STEPS

    def mode(self, reset: Reset) -> Mode:
        return "blind"

    def samples(self, seed: int) -> list[Reset]:
        """The track's own audit plays the larger ones."""
        return [Reset(task_id="fleet-small", seed=seed, mode="blind")]

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        from arena.tracks.fleet.audit import audit_built_in

        return audit_built_in(auditor)
