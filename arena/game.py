"""The rules of play: one case, its world and its scorer, from the first step to the result."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from typing import Any, Self, TypeVar

import validator
from arena.backends.choice import BackendChoice
from arena.box.channel import ListedProcess, Output
from arena.box.fingerprint import Fingerprint, ask_shell, fingerprint_of
from arena.breakdown import FleetView
from arena.errors import BadInput, BoxError, BoxWrecked
from arena.tools import Call, Finish, parse_call
from arena.tracks import Attack
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for, max_steps, opening_of, task_of
from arena.wire import DEFAULT_TIMEOUT_S, FINISH, REWARD_DIGITS, Action, Observation, Reset, Result, StopReason
from arena.world import World
from grader.grading import FLOOR
from threats.scenario import digest

T = TypeVar("T")
REFUSED_EXIT_CODE = 126
TIE_BREAK = 4e-7  # Under half of the least difference between two scores.
CASE_FIELDS = {"task_id", "seed", "mode", "max_steps", "clock", "genome"}


@dataclass(frozen=True)
class State:
    """All that can be read of a game between two steps."""

    reset: Reset  # After an attacker's turn, the one that plays the defender's part alone.
    key: str  # Equal for games of one case, however their resets spelled it.
    observation: Observation
    score: float | None = None  # So far, unless that would tell the agent how much is left.
    debrief: dict[str, Any] | None = None
    reward: float | None = None  # The last step's own, which a blind agent is not shown.
    fleet: FleetView | None = None  # Until the end, it holds only what the agent knows.
    interactive: bool = False  # The last step needed a person at a terminal.

    def failed(self, why: str) -> Self:
        """The arena broke down during a step, so there is no score."""
        ending = {"result": Result(score=None, solved=False, stop_reason="error"), "reward": 0.0, "done": True}
        observation = self.observation.unchanged(why, 1)
        observation = observation.model_copy(update=ending | {"steps_left": observation.steps_left - 1})
        return replace(self, observation=observation, score=None, reward=0.0, interactive=False)


class Game:
    """It takes one call at a time, except that `interrupt`, `at_terminal` and `close` may come from another thread."""

    def __init__(self, reset: Reset, backend: BackendChoice) -> None:
        self._backend, self._closed = backend, False
        self._hints: list[str] = []
        self._fingerprint: Fingerprint | None = None
        self._unread = Output()
        self._world = World(backend)
        self._steps = self._violations = 0
        self._paid = 0.0
        self._attack = task_of(reset)[0].attack(reset)
        self._state = self._await_attack(reset, self._attack) if self._attack else self._open(reset)

    def state(self) -> State:
        return self._state

    def step(self, action: Action) -> State:
        """`BadInput` means that nothing happened. Any other `ArenaError` leaves the game with no score."""
        self._fingerprint = None
        if self._attack and self._state.observation.role == "attacker":
            self._state = self._open(self._attack.hand_over(action, self._oracle_solves))
            return self._state
        self._steps += 1
        try:
            self._state = self._play(action)
        except BadInput:
            self._steps -= 1
            raise
        except BoxWrecked as wreck:
            breakdown, reward = self._scorer.wrecked()
            result = self._end(Result(score=FLOOR, solved=False, breakdown=breakdown), "box_wrecked")
            self._state = self._observe(self._state.reset, Output(stderr=str(wreck), exit_code=1), reward, result)
        return self._state

    def interrupt(self) -> None:
        if self._world.boxes:
            self._world.console.interrupt()

    def at_terminal(self, method: Callable[..., T], *arguments: object) -> T:
        """Call a method of the console's `Terminal`."""
        return method(self._world.console.terminal, *arguments)

    def check(self, action: Action) -> None:
        """Raise `BadInput` for a call that no tool would take. Giving up is always allowed."""
        if action != FINISH and (action.tool or not self._world.boxes):
            parse_call(action, self._tools(), shell=bool(self._world.boxes))

    def reports(self) -> list[str]:
        """The tools that end the episode with an answer."""
        endings = [call.describe() for call in self._tools() if call.ends_episode or not self._world.boxes]
        return [tool.name for tool in endings if tool.parameters["properties"]]

    def hint(self) -> str:
        """The next one about the first thing that is still to do."""
        ladders = self._scorer.hints() if self._state.observation.role == "defender" else []
        fresh = (hint for ladder in ladders for hint in ladder if hint not in self._hints)
        if (hint := next(fresh, None)) is None:
            raise BadInput("There are no more hints.")
        self._hints.append(hint)
        return hint

    def processes(self) -> list[ListedProcess]:
        return self._world.console.processes() if self._world.boxes else []

    def documents(self) -> dict[str, str]:
        return self._scorer.documents(self._world) if self._world.boxes else {}

    def fingerprint(self) -> Fingerprint:
        """It is taken once for all the branches of a step."""
        if self._fingerprint is None:
            self._fingerprint = self._take_fingerprint() if self._world.boxes else {}
        return self._fingerprint

    def close(self) -> None:
        self._closed = True
        self._world.close()

    def _tools(self) -> list[type[Call]]:
        is_attacking = self._attack and self._state.observation.role == "attacker"
        return [self._attack.tool] if self._attack and is_attacking else self._case.offered

    def _take_fingerprint(self) -> Fingerprint:
        parts = {"fleets": digest(repr(self._scorer.fleet).encode())}
        for box in self._world.boxes.values():
            for name, part in fingerprint_of(box).items():
                parts[name] = parts.get(name, "") + part
        shell, unread = ask_shell(self._world.console)
        self._unread = _after(self._unread, unread)
        return parts | shell

    def _await_attack(self, reset: Reset, attack: Attack) -> State:
        if (steps := max_steps(reset)) < 2:
            raise BadInput("In self-play the attacker takes the first step. Set max_steps to 2 or more.")
        tools = [attack.tool.describe()]
        observation = Observation(briefing=attack.briefing, tools=tools, role="attacker", shell=False, steps_left=steps)
        return State(reset, digest(f"{reset.task} {reset.seed}".encode()), observation)

    def _open(self, reset: Reset) -> State:
        case = self._case = case_for(reset)
        self._key = digest(repr((case.briefing, case.solution)).encode())
        self._opening = opening_of(reset)
        self._scorer = case.scorer()
        self._world = World(self._backend, case.machines, self._scorer.query_of, reset.clock)
        try:
            if self._closed:
                raise BoxError("The episode was closed while its box started.")
            self._scorer.begin(self._world)
        except BaseException:
            self._world.close()
            raise
        return self._observe(reset, Output(), None, None)

    def _play(self, action: Action) -> State:
        scorer, world = self._scorer, self._world
        violation, penalty, finished = "", None, False
        if action.command is None or not world.boxes:
            output, finished = self._use_tool(action)
        elif (verdict := validator.check(action.command)).allowed or (
            verdict.category == "interactive" and action.command == world.console.terminal.held
        ):
            output = _after(self._unread, scorer.run(world, action.command, action.timeout_s or DEFAULT_TIMEOUT_S))
            output, self._unread = replace(output, interactive=output.interactive or not verdict.allowed), Output()
        else:
            self._violations += 1
            violation, penalty = verdict.reason, verdict.penalty
            output = Output(stderr=f"Refused: {violation}\n", exit_code=REFUSED_EXIT_CODE)
        if not finished:
            output = scorer.pass_time(world, output)
        scorer.watch(world, action, output)
        result = None
        if finished or scorer.is_won or self._steps >= self._opening.steps_left:
            result = self._end(
                scorer.judge(world), "finished" if finished else "clean" if scorer.is_won else "max_steps"
            )
        else:
            world.freeze()
        return self._observe(
            self._state.reset, output, scorer.reward(action, output, penalty, result), result, violation
        )

    def _use_tool(self, action: Action) -> tuple[Output, bool]:
        """Its output, and whether it ends the game."""
        shell = bool(self._world.boxes)
        try:
            call = parse_call(action, self._case.offered, shell=shell)
        except BadInput as problem:
            if shell:
                raise
            return Output(stderr=f"{problem}\n", exit_code=2), True  # The format is part of the score.
        output = Output() if type(call) is Finish else self._scorer.use(self._world, call)
        return output, call.ends_episode or not shell

    def _end(self, result: Result, stop_reason: StopReason) -> Result:
        reset, breakdown = self._state.reset, result.breakdown | {"steps": self._steps, "violations": self._violations}
        if self._attack:  # All about the attack waits for the result, where no defender can use it.
            breakdown["attacker"] = self._attack.grade(result)
        if self._hints:
            breakdown["hints"] = len(self._hints)
        if reset.genome:
            breakdown["case"] = reset.model_dump(include=CASE_FIELDS)
        return Result(score=result.score, solved=result.solved, stop_reason=stop_reason, breakdown=breakdown)

    def _observe(
        self, reset: Reset, output: Output, reward: float | None, result: Result | None, violation: str = ""
    ) -> State:
        case, opening, status = self._case, self._opening, self._scorer.status
        shown = reward
        if reward is not None:
            shown = reward = reward if result is None else self._last_reward(reward, result)
            self._paid = round(self._paid + reward, REWARD_DIGITS)
            if reset.mode == "blind":  # A step's reward would tell an implant from a look-alike.
                shown = self._paid if result else 0.0
        observation = Observation(
            **vars(output),
            briefing=opening.briefing,
            tools=opening.tools,
            shell=opening.shell,
            security_violation=violation,
            steps_left=opening.steps_left - self._steps,
            active_threats=None if status is None else sum(not threat.neutralised for threat in status),
            threat_status=status or [],
            result=result,
            reward=shown,
            done=result is not None,
        )
        score, fleet = self._scorer.running_score, self._scorer.fleet
        state = State(reset, self._key, observation, score, None, reward, fleet, output.interactive)
        if result is None:
            return state
        debrief = {"story": case.story, "solution": [asdict(step) for step in case.solution], **self._scorer.debrief()}
        return replace(state, score=result.score, debrief=debrief)

    def _last_reward(self, earned: float, result: Result) -> float:
        """Bonuses are an advance on the score, so that the sum of the rewards never ranks a worse outcome higher."""
        worth = round(self._scorer.worth(result), 6)
        shaping = result.breakdown["shaping"] = round(self._paid + earned - worth, 6)
        return round(worth + TIE_BREAK * math.tanh(shaping) - self._paid, REWARD_DIGITS)

    def _oracle_solves(self, reset: Reset) -> bool:
        oracle = Oracle(reset)
        with closing(Game(reset, self._backend)) as trial:
            while (result := (observation := trial.state().observation).result) is None:
                trial.step(oracle.act(observation).action)
        return result.solved


def _after(unread: Output, output: Output) -> Output:
    """Asking the shell for a fingerprint also reads what was waiting for the agent's next command."""
    return replace(output, stdout=unread.stdout + output.stdout, stderr=unread.stderr + output.stderr)
