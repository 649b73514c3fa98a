"""Self-play: the attacker's turn, and then the defender's round on the case that came of it."""

from arena.box.channel import ListedProcess
from arena.debrief import Debrief
from arena.errors import BadInput, BoxError
from arena.rounds.attacks import Attack, Attempt
from arena.rounds.base import Round, key_of
from arena.rounds.defence import open_defence
from arena.tools import describe
from arena.wire import Action, Observation, Reset, Result
from grader.attack import attacker_parts


class Duel(Round):
    """Every `reward` is the defender's. All about the attack waits for the result, where no defender can use it."""

    def __init__(self, attack: Attack, reset: Reset) -> None:
        if reset.max_steps < 2:
            raise BadInput("In self-play the attacker takes the first step. Set max_steps to 2 or more.")
        self.defence, self.key = reset, key_of(reset.adaptive_task, reset.seed)
        self._attack, self._recent = attack, reset.recent or []
        self._attempt = Attempt("malformed")
        self._round: Round | None = None
        self.observation = Observation(
            briefing=attack.briefing(),
            tools=[describe(attack.call)],
            role="attacker",
            shell=False,
            steps_left=reset.max_steps,
        )

    @property
    def running_score(self) -> float | None:
        return self._round.running_score if self._round else None

    def step(self, action: Action) -> Observation:
        self.observation = self._round.step(action) if self._round else self._hand_over(action)
        if (result := self.observation.result) and result.score is not None:
            result.breakdown["attacker"] = self._attackers_share(result)
        return self.observation

    def debrief(self) -> Debrief:
        return self._round.debrief() if self._round else Debrief(story="", solution=[])

    def processes(self) -> list[ListedProcess]:
        return self._round.processes() if self._round else []

    def interrupt(self) -> None:
        if self._round:
            self._round.interrupt()

    def close(self) -> None:
        if self._round:
            self._round.close()

    def _hand_over(self, action: Action) -> Observation:
        try:
            try:
                self._attempt = self._attack.examine(action)
            except BadInput as problem:
                self._attempt = Attempt("malformed", reason=str(problem))
            genome = self._attempt.genome or self._attack.stand_in()
            genes = {"kind": genome.kind, **genome.model_dump(mode="json", exclude_defaults=True)}
            self.defence = self.defence.updated(genome=genes, recent=None, max_steps=self.defence.max_steps - 1)
            self._round = open_defence(self.defence)
            self.key = self._round.key
        except BoxError as error:
            result = Result(score=None, solved=False, stop_reason="error", breakdown={})
            return Observation(stderr=str(error), exit_code=1, result=result, done=True)
        return self._round.observation

    def _attackers_share(self, result: Result) -> dict[str, object]:
        attempt = self._attempt
        novel = attempt.shape is not None and attempt.shape not in self._recent
        parts = attacker_parts(attempt.standing, self._attack.missed(result), novel=novel)
        told = {"standing": attempt.standing, "reason": attempt.reason, "shape": attempt.shape}
        return {"reward": round(sum(parts.values()), 6), "parts": parts, **told}
