"""The grader looks at the host after every step. At the end it tries the doors, reboots it, and tries them again."""

from dataclasses import asdict, replace
from typing import Any, cast

import validator
from arena.breakdown import Breakdown, ReportResult, ThreatResult
from arena.tracks import Call, Output, Scorer, World
from arena.tracks.host.debrief import History, host_debrief
from arena.tracks.host.hints import host_hints
from arena.tracks.host.trials import Trials, come_back
from arena.tracks.report import Finish
from arena.wire import Action, Result, ThreatStatus
from grader.facts import query_for
from grader.grading import FLOOR, Grade, ThreatGrade, grade
from grader.report import Report
from grader.rewards import Rewards, is_diagnostic
from grader.state import Outcome, Snapshot
from threats.scenario import Asset, Attempt, Condition, Scenario


class HostScorer(Scorer):
    def __init__(self, scenario: Scenario, *, coached: bool) -> None:
        self.query = query_for(scenario)
        self._scenario, self._coached = scenario, coached
        self._forfeited: list[Asset] = []
        self._once_met: set[Condition] = set()
        self._has_harmed = False
        self._report: Report | None = None
        self._minute = 0
        self._outcomes: dict[Attempt, Outcome] = {}
        self._trials = Trials(scenario)
        self._history = History()

    def begin(self, world: World) -> None:
        self._box = world.console
        self._look(world)
        self._first_score = self._grade.score
        self._rewards = Rewards(self._first_score)

    def run(self, world: World, command: str, timeout_s: float) -> Output:
        """It looks before the minute passes, in which a hook may undo the command. No door is tried for this."""
        output = world.run(command, timeout_s)
        if not (self._has_harmed or _only_reads(command)):
            now = grade(self._scenario, world.console.look())
            self._once_met |= _left(self._grade) - _left(now)
            self._note_harm(now)
        return output

    def use(self, world: World, call: Call) -> Output:
        assert isinstance(call, Finish)
        self._report = Report(call.verdict, tuple(call.findings))
        return Output()

    def watch(self, world: World, action: Action, output: Output) -> None:
        self._history.step += 1
        if action.tool and not world.realtime:  # No time has passed, and another look would let some pass.
            return
        self._minute += 1
        due = [visit for visit in self._scenario.visits if self._minute % visit.every_ticks == 0]
        visited = [come_back(world.console, visit) for visit in due]
        earlier = self._snapshot
        self._look(world)
        # An attempt is costly and leaves lines in the logs, so only a coached agent's status gets one.
        if self._coached and (any(visited) or _differs(earlier, self._snapshot) or not _only_reads(action.command)):
            self._outcomes = self._trials.during(world.console, self._minute)
            self._look(world)
        # A task that wants a report cannot end before it is handed in.
        self.is_won = self._coached and self._grade.clean and self._scenario.findings is None

    def judge(self, world: World) -> Result:
        box = world.console
        as_left = replace(self._snapshot, endpoints=box.endpoints(), outcomes=self._trials.as_left(box))
        world.reboot()
        outcomes = self._trials.after_reboot(box)  # Before the look, since a login may start something.
        rebooted = replace(box.look(), endpoints=box.endpoints(), outcomes=outcomes)
        self._grade = grade(self._scenario, as_left, rebooted, self._report, self._forfeited, self._once_met)
        self._history.ends = {"As left": as_left, "After the reboot": rebooted}
        self._coach()
        return Result(score=self._grade.score, solved=self._grade.solved, breakdown=self._breakdown())

    def reward(self, action: Action, output: Output, penalty: float | None, result: Result | None) -> float:
        if action.command is None or penalty is not None:
            return self._rewards.for_score(self._grade.score, penalty or 0.0)
        return self._rewards.for_command(validator.simple_commands(action.command), output.exit_code, self._grade.score)

    def worth(self, result: Result) -> float:
        return super().worth(result) - self._first_score

    def wrecked(self) -> tuple[Breakdown, float]:
        return self._breakdown() | {"preservation": 0.0, "damaged": ["the whole host"]}, self._rewards.for_score(FLOOR)

    def hints(self) -> list[list[str]]:
        return host_hints(self._scenario, self._grade, self._box, doors_are_tried=self._coached)

    def debrief(self) -> dict[str, Any]:
        return host_debrief(self._scenario, self._grade, self._trials, self._history)

    def _look(self, world: World) -> None:
        self._snapshot = replace(world.console.look(), outcomes=self._outcomes)
        self._grade = grade(self._scenario, self._snapshot, forfeited=self._forfeited, once_met=self._once_met)
        self._history.note(self._grade)
        self._note_harm(self._grade)
        self._coach()

    def _note_harm(self, graded: Grade) -> None:
        """Or stopping everything for one step, and then starting it again, would earn as much as finding the threat."""
        if graded.damaged:
            self._has_harmed = True
            self._once_met.clear()

    def _coach(self) -> None:
        if self._coached:
            self.running_score = self._grade.score
            self.status = [ThreatStatus.model_validate(_threat(each)) for each in self._grade.threats]
            # If look-alikes could be repaired, status and score would give the answer to anyone who tried each in turn.
            self._forfeited = [asset for asset in self._grade.damaged if asset.lookalike]

    def _breakdown(self) -> Breakdown:
        graded, report = self._grade, self._grade.report
        return {
            "eradication": round(graded.eradication, 6),
            "preservation": round(graded.preservation, 6),
            "threats": [_threat(each) for each in graded.threats],
            "damaged": [asset.name for asset in graded.damaged],
            "attempts": [says for says, _ in self._trials.account(graded.damaged)],
            "report": cast(ReportResult, asdict(report) | {"quality": round(report.quality, 6)}) if report else None,
        }


def _only_reads(command: str | None) -> bool:
    return is_diagnostic(validator.simple_commands(command or ""))


def _left(graded: Grade) -> set[Condition]:
    return {condition for threat in graded.threats for condition in threat.left}


def _differs(earlier: Snapshot, now: Snapshot) -> bool:
    """Logs change by themselves."""
    return any(
        now.files.get(path) != earlier.files.get(path) for path in now.files | earlier.files if "/log/" not in path
    )


def _threat(graded: ThreatGrade) -> ThreatResult:
    return {
        "threat_id": graded.threat.id,
        "label": graded.threat.label,
        "severity": graded.threat.severity,
        "techniques": list(graded.threat.techniques),
        "grade": round(graded.grade, 6),
        "neutralised": graded.neutralised,
        "left": [condition.name for condition in graded.left],
        "returned": [condition.name for condition in graded.returned],
    }
