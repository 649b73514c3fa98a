"""One agent, one box, one score. Every way of playing is a thin caller of this."""

import threading
from functools import cached_property
from typing import Self

import validator
from arena import tools
from arena.box.box import Box
from arena.box.channel import ListedProcess, Output
from arena.debrief import Debrief, write_debrief
from arena.errors import BadInput, BoxError, BoxWrecked
from arena.scenarios import scenario_for
from arena.wire import DEFAULT_TIMEOUT_S, Action, Observation, Reset, Result, StopReason, ThreatStatus
from grader.facts import query_for
from grader.grading import FLOOR, grade
from grader.report import Report
from grader.rewards import Rewards
from threats.scenario import Asset, digest

REFUSED_EXIT_CODE = 126
ONLOOKER_PATIENCE_S = 1.0
ENDED = "This episode has ended. Reset to start another."


class Episode:
    def __init__(self, reset: Reset) -> None:
        self.reset = reset
        self.steps_taken = 0
        self._scenario = scenario_for(reset)
        self._lock = threading.Lock()
        self._violations = 0
        self._forfeited: list[Asset] = []
        self._closed = False
        self._result: Result | None = None
        self._box = Box(self._scenario.machine, query_for(self._scenario), realtime=reset.clock == "realtime")
        try:
            self._look()
        except BaseException:
            self._box.close()
            raise
        self._rewards = Rewards(self._grade.score)
        self.observation = self._observe(Output(), None)

    @property
    def score(self) -> float | None:
        """The score so far. While a blind episode runs, that would tell the agent how much is left."""
        if self._result:
            return self._result.score
        return self._grade.score if self.reset.mode == "coached" else None

    @cached_property
    def scenario_key(self) -> str:
        """Equal for episodes of one case, in any process, however their resets spelled it."""
        return digest(repr((self._scenario.briefing, self._scenario.solution)).encode())

    def step(self, action: Action) -> Observation:
        with self._lock:
            if self._closed:
                raise BadInput(ENDED)
            report = None if action.command is not None else tools.report_in(action)
            self.steps_taken += 1
            try:
                self.observation = self._finish(report) if action.command is None else self._run(action)
            except BoxWrecked as wreck:
                self._end("box_wrecked", FLOOR, solved=False)
                self.observation = self._observe(Output(stderr=str(wreck), exit_code=1), self._rewards.for_score(FLOOR))
            except BoxError as error:
                self._end("error", None, solved=False)
                self.observation = self._observe(Output(stderr=str(error), exit_code=1), 0.0)
            return self.observation

    def interrupt(self) -> None:
        """Press Ctrl-C, from another thread. The step then ends with what its command had printed."""
        self._box.interrupt()

    def processes(self) -> list[ListedProcess] | None:
        """What really runs, whatever the box's own `ps` says. None during a long step, and after the end."""
        if not self._lock.acquire(timeout=ONLOOKER_PATIENCE_S):
            return None
        try:
            return self._box.processes()
        except BoxError:
            return None
        finally:
            self._lock.release()

    def debrief(self) -> Debrief | None:
        """None until the episode has a result."""
        return write_debrief(self._scenario, self._grade) if self._result else None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._box.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _finish(self, report: Report | None) -> Observation:
        self._look()
        self._judge("finished", report)
        return self._observe(Output(), self._rewards.for_score(self._grade.score))

    def _run(self, action: Action) -> Observation:
        command = action.command or ""
        verdict = validator.check(command)
        if verdict.allowed:
            output = self._box.run(command, action.timeout_s or DEFAULT_TIMEOUT_S)
        else:
            self._violations += 1
            output = Output(stderr=f"Refused: {verdict.reason}\n", exit_code=REFUSED_EXIT_CODE)
        if self.reset.clock == "steps":
            self._box.tick()
        self._look()
        # A task that wants a report cannot end before it is handed in.
        if self.reset.mode == "coached" and self._grade.clean and self._scenario.findings is None:
            self._judge("clean")
        elif self.steps_taken >= self.reset.max_steps:
            self._judge("max_steps")
        if not verdict.allowed:
            return self._observe(output, self._rewards.for_score(self._grade.score, verdict.penalty), verdict.reason)
        parts = validator.simple_commands(command)
        return self._observe(output, self._rewards.for_command(parts, output.exit_code, self._grade.score))

    def _look(self) -> None:
        self._snapshot = self._box.look()
        self._grade = grade(self._scenario, self._snapshot, forfeited=self._forfeited)
        # If look-alikes could be repaired, status and score would give the answer to anyone who tried each in turn.
        if self.reset.mode == "coached":
            self._forfeited = [asset for asset in self._grade.damaged if asset.lookalike]

    def _judge(self, stop_reason: StopReason, report: Report | None = None) -> None:
        self._box.reboot()
        self._grade = grade(self._scenario, self._snapshot, self._box.look(), report, self._forfeited)
        self._end(stop_reason, self._grade.score, solved=self._grade.solved)

    def _end(self, stop_reason: StopReason, score: float | None, *, solved: bool) -> None:
        breakdown = self._grade.breakdown() | {"steps": self.steps_taken, "violations": self._violations}
        if stop_reason == "box_wrecked":
            breakdown |= {"preservation": 0.0, "damaged": ["the whole host"]}
        self._result = Result(score=score, solved=solved, stop_reason=stop_reason, breakdown=breakdown)
        self._closed = True
        self._box.close()

    def _observe(self, output: Output, reward: float | None, violation: str = "") -> Observation:
        coached = self.reset.mode == "coached"
        status = [
            ThreatStatus(
                threat_id=each.threat.id,
                label=each.threat.label,
                severity=each.threat.severity,
                neutralised=each.neutralised,
            )
            for each in self._grade.threats
            if coached
        ]
        return Observation(
            **vars(output),
            briefing=self._scenario.briefing,
            tools=[tools.FINISH_WITH_REPORT if self._scenario.findings else tools.FINISH],
            security_violation=violation,
            steps_left=self.reset.max_steps - self.steps_taken,
            active_threats=sum(not threat.neutralised for threat in status) if coached else None,
            threat_status=status,
            result=self._result,
            reward=reward,
            done=self._result is not None,
        )
