"""A defender on a box, under a track's referee."""

import validator
from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.box.channel import ListedProcess, Output
from arena.debrief import Debrief
from arena.errors import BoxError, BoxWrecked
from arena.rounds.base import Round, key_of
from arena.tools import Call, parse_call
from arena.tracks import referee_for
from arena.wire import DEFAULT_TIMEOUT_S, Action, Observation, Reset, Result, StopReason
from grader.grading import FLOOR
from threats import Incident, Review, Scenario

REFUSED_EXIT_CODE = 126


class BoxedRound(Round):
    def __init__(self, case: Scenario | Incident | Review, reset: Reset) -> None:
        self.defence, self.key = reset, key_of(case.briefing, case.solution)
        self._briefing = case.briefing
        self._referee = referee_for(case, reset)
        self._steps = self._violations = 0
        self._result: Result | None = None
        self._box = Box(
            choose_backend().usable(), case.machine, self._referee.query, realtime=reset.clock == "realtime"
        )
        try:
            self._referee.begin(self._box)
        except BaseException:
            self._box.close()
            raise
        self.observation = self._observe(Output(), None)

    @property
    def running_score(self) -> float | None:
        return self._referee.running_score

    def step(self, action: Action) -> Observation:
        call = None if action.command is not None else parse_call(action, self._referee.calls)
        self._steps += 1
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

    def debrief(self) -> Debrief:
        return self._referee.debrief()

    def processes(self) -> list[ListedProcess]:
        return self._box.processes()

    def documents(self) -> dict[str, str]:
        return self._referee.documents(self._box)

    def interrupt(self) -> None:
        self._box.interrupt()

    def close(self) -> None:
        self._box.close()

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
        if self.defence.clock == "steps" and not finished:
            box.tick()
        referee.watch(box, action, output)
        if finished or referee.is_won or self._steps >= self.defence.max_steps:
            score, solved = referee.judge(box)
            self._end("finished" if finished else "clean" if referee.is_won else "max_steps", score, solved=solved)
        return self._observe(output, referee.reward(action, output, penalty), violation)

    def _end(self, stop_reason: StopReason, score: float | None, *, solved: bool) -> None:
        breakdown = self._referee.breakdown() | {"steps": self._steps, "violations": self._violations}
        self._result = Result(score=score, solved=solved, stop_reason=stop_reason, breakdown=breakdown)
        self._box.close()

    def _observe(self, output: Output, reward: float | None, violation: str = "") -> Observation:
        status = self._referee.status
        return Observation(
            **vars(output),
            briefing=self._briefing,
            tools=self._referee.tools,
            security_violation=violation,
            steps_left=self.defence.max_steps - self._steps,
            active_threats=None if status is None else sum(not threat.neutralised for threat in status),
            threat_status=status or [],
            result=self._result,
            reward=reward,
            done=self._result is not None,
        )
