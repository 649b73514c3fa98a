"""Host clean-up: the grader looks at the box after every step, and reboots it at the end."""

from typing import Any

import validator
from arena.box.box import Box
from arena.box.channel import Output
from arena.debrief import Debrief, write_debrief
from arena.tools import Call
from arena.tracks.host_tools import FINISH, FINISH_WITH_REPORT, Finish
from arena.tracks.referee import Judgement, Referee
from arena.wire import Action, Reset, ThreatStatus, Tool
from grader.facts import query_for
from grader.grading import FLOOR, grade
from grader.report import Report
from grader.rewards import Rewards
from threats.scenario import Asset, Scenario


class HostReferee(Referee):
    calls = (Finish,)

    def __init__(self, scenario: Scenario, reset: Reset) -> None:
        self.query = query_for(scenario)
        self._scenario, self._coached = scenario, reset.mode == "coached"
        self._forfeited: list[Asset] = []
        self._report: Report | None = None
        self._wrecked = False

    @property
    def tools(self) -> list[Tool]:
        return [FINISH_WITH_REPORT if self._scenario.findings else FINISH]

    @property
    def running_score(self) -> float | None:
        return self._grade.score if self._coached else None

    @property
    def status(self) -> list[ThreatStatus] | None:
        if not self._coached:
            return None
        return [
            ThreatStatus(
                threat_id=each.threat.id,
                label=each.threat.label,
                severity=each.threat.severity,
                neutralised=each.neutralised,
            )
            for each in self._grade.threats
        ]

    def begin(self, box: Box) -> None:
        self._look(box)
        self._rewards = Rewards(self._grade.score)

    def use(self, box: Box, call: Call) -> Output:
        assert isinstance(call, Finish)
        self._report = call.report
        return Output()

    def watch(self, box: Box, action: Action, output: Output) -> None:
        self._look(box)
        # A task that wants a report cannot end before it is handed in.
        self.is_won = self._coached and self._grade.clean and self._scenario.findings is None

    def judge(self, box: Box) -> Judgement:
        box.reboot()
        self._grade = grade(self._scenario, self._snapshot, box.look(), self._report, self._forfeited)
        return Judgement(self._grade.score, self._grade.solved)

    def reward(self, action: Action, output: Output, penalty: float | None) -> float:
        if action.command is None or penalty is not None:
            return self._rewards.for_score(self._grade.score, penalty or 0.0)
        return self._rewards.for_command(validator.simple_commands(action.command), output.exit_code, self._grade.score)

    def forfeit(self) -> float:
        self._wrecked = True
        return self._rewards.for_score(FLOOR)

    def breakdown(self) -> dict[str, Any]:
        ruin = {"preservation": 0.0, "damaged": ["the whole host"]} if self._wrecked else {}
        return self._grade.breakdown() | ruin

    def debrief(self) -> Debrief:
        return write_debrief(self._scenario, self._grade)

    def _look(self, box: Box) -> None:
        self._snapshot = box.look()
        self._grade = grade(self._scenario, self._snapshot, forfeited=self._forfeited)
        # If look-alikes could be repaired, status and score would give the answer to anyone who tried each in turn.
        if self._coached:
            self._forfeited = [asset for asset in self._grade.damaged if asset.lookalike]
