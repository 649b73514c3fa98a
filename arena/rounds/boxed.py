"""One agent, one box, one score. Every way of playing is a thin caller of this."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Self, TypeVar

import validator
from arena.box.box import Box
from arena.box.channel import ListedProcess, Output
from arena.debrief import Debrief
from arena.errors import BadInput, BoxError, BoxWrecked
from arena.scenarios import case_for
from arena.tools import Call, parse_call
from arena.tracks import referee_for
from arena.wire import DEFAULT_TIMEOUT_S, Action, Observation, Reset, Result, StopReason
from grader.grading import FLOOR
from threats.scenario import digest

T = TypeVar("T")
REFUSED_EXIT_CODE = 126
ONLOOKER_PATIENCE_S = 1.0
ENDED = "This episode has ended. Reset to start another."


class Episode:
    def __init__(self, reset: Reset) -> None:
        self.reset = reset
        self.steps_taken = 0
        self._case = case_for(reset)
        self._referee = referee_for(self._case, reset)
        self._lock = threading.Lock()
        self._violations = 0
        self._closed = False
        self._result: Result | None = None
        self._box = Box(self._case.machine, self._referee.query, realtime=reset.clock == "realtime")
        try:
            self._referee.begin(self._box)
        except BaseException:
            self._box.close()
            raise
        self.observation = self._observe(Output(), None)

    @property
    def score(self) -> float | None:
        """The score so far, unless that would tell the agent how much is left."""
        return self._result.score if self._result else self._referee.running_score

    @cached_property
    def scenario_key(self) -> str:
        """Equal for episodes of one case, in any process, however their resets spelled it."""
        return digest(repr((self._case.briefing, self._case.solution)).encode())

    def step(self, action: Action) -> Observation:
        with self._lock:
            if self._closed:
                raise BadInput(ENDED)
            call = None if action.command is not None else parse_call(action, self._referee.calls)
            self.steps_taken += 1
            try:
                self.observation = self._play(action, call)
            except BoxWrecked as wreck:
                reward = self._referee.forfeit()
                self._end("box_wrecked", FLOOR, solved=False)
                self.observation = self._observe(Output(stderr=str(wreck), exit_code=1), reward)
            except BoxError as error:
                self._end("error", None, solved=False)
                self.observation = self._observe(Output(stderr=str(error), exit_code=1), 0.0)
            return self.observation

    def interrupt(self) -> None:
        """Press Ctrl-C, from another thread. The step then ends with what its command had printed."""
        self._box.interrupt()

    def processes(self) -> list[ListedProcess] | None:
        """What really runs, whatever the box's own `ps` says."""
        return self._between_steps(Box.processes)

    def papers(self) -> dict[str, str] | None:
        """The case file and the inbox, if the track has them. Reading them takes no step."""
        return self._between_steps(self._referee.papers)

    def debrief(self) -> Debrief | None:
        """None until the episode has a result."""
        return self._referee.debrief() if self._result else None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._box.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _between_steps(self, look: Callable[[Box], T]) -> T | None:
        """None during a long step, and after the end."""
        if not self._lock.acquire(timeout=ONLOOKER_PATIENCE_S):
            return None
        try:
            return look(self._box)
        except BoxError:
            return None
        finally:
            self._lock.release()

    def _play(self, action: Action, call: Call | None) -> Observation:
        referee, box = self._referee, self._box
        violation, penalty = "", None
        if call:
            output = referee.use(box, call)
        elif (verdict := validator.check(action.command or "")).allowed:
            output = box.run(action.command or "", action.timeout_s or DEFAULT_TIMEOUT_S)
        else:
            self._violations += 1
            violation, penalty = verdict.reason, verdict.penalty
            output = Output(stderr=f"Refused: {violation}\n", exit_code=REFUSED_EXIT_CODE)
        finished = call is not None and call.ends_episode
        if self.reset.clock == "steps" and not finished:
            box.tick()
        referee.watch(box, action, output)
        if finished or referee.is_won or self.steps_taken >= self.reset.max_steps:
            score, solved = referee.judge(box)
            self._end("finished" if finished else "clean" if referee.is_won else "max_steps", score, solved=solved)
        return self._observe(output, referee.reward(action, output, penalty), violation)

    def _end(self, stop_reason: StopReason, score: float | None, *, solved: bool) -> None:
        breakdown = self._referee.breakdown() | {"steps": self.steps_taken, "violations": self._violations}
        self._result = Result(score=score, solved=solved, stop_reason=stop_reason, breakdown=breakdown)
        self._closed = True
        self._box.close()

    def _observe(self, output: Output, reward: float | None, violation: str = "") -> Observation:
        status = self._referee.status
        return Observation(
            **vars(output),
            briefing=self._case.briefing,
            tools=self._referee.tools,
            security_violation=violation,
            steps_left=self.reset.max_steps - self.steps_taken,
            active_threats=None if status is None else sum(not threat.neutralised for threat in status),
            threat_status=status or [],
            result=self._result,
            reward=reward,
            done=self._result is not None,
        )
