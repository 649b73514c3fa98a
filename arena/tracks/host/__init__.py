"""Host clean-up: T01 to T12, the hunts, and users' own scenarios."""

from collections.abc import Iterable
from functools import partial

from arena.tracks import Auditor, Case, Check, Step, Task, Track
from arena.tracks.host.scenarios import CLASSICS, scenario_for
from arena.tracks.host.scorer import HostScorer
from arena.tracks.report import Finish, FinishWithoutReport
from arena.wire import Mode, Reset
from threats import hunts
from threats.scenario import Scenario

HUNT_TITLES = {
    "easy": "a small intrusion on a full host",
    "medium": "a disguised intrusion, of which the alert shows a part",
    "hard": "a thorough intruder, who is mostly still able to return",
    "expert": "two thorough intruders, whose ways in are open",
    "clean": "an alarming alert, and nothing wrong",
}


class Host(Track):
    name, version = "host", "2"
    tasks = (
        *(Task(name, plan.name, level, plan.techniques) for name, (level, plan) in CLASSICS.items()),
        *(
            Task(f"hunt-{level}", title, level, hunts.techniques_of(level), mode="blind")
            for level, title in HUNT_TITLES.items()
        ),
    )
    tools = (Finish,)

    def generate(self, reset: Reset) -> Case:
        return host_case(scenario_for(reset), reset)

    def mode(self, reset: Reset) -> Mode | None:
        """The threat status would give away the verdict that a report must give."""
        return "blind" if reset.scenario and reset.scenario.get("report") else None

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        from arena.tracks.host.audit import audit_built_in

        return audit_built_in(auditor)


def host_case(scenario: Scenario, reset: Reset) -> Case:
    solution = list(scenario.solution)
    if truth := scenario.findings:
        clean = "Everything that looked alarming has an honest cause, and no outsider got in."
        thought, args = "I report what I found." if truth.required else clean, {"verdict": truth.verdict}
        solution.append(Step("", thought, fixes=True, tool="finish", args=args | {"findings": list(truth.required)}))
    return Case(
        scenario.briefing,
        solution,
        partial(HostScorer, scenario, coached=reset.mode == "coached"),
        machines=[scenario.machine],
        tools=[Finish if truth else FinishWithoutReport],
        story=scenario.story,
        answers=scenario,
    )
