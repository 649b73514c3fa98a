"""One episode, as its player holds it. Every way of playing is a thin caller of this."""

import contextlib
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from arena.agents.base import BadReply, Refusal, Turn, total_usage
from arena.backends.choice import BackendChoice, choose_backend
from arena.box.channel import ListedProcess
from arena.box.fingerprint import Fingerprint
from arena.curriculum.match import Match
from arena.errors import ArenaError, BadInput, BoxError
from arena.game import Game, State
from arena.records import EpisodeRecord, Step
from arena.tracks.registry import checked, completed
from arena.transcript import Transcript
from arena.wire import FINISH, MAX_COMMAND_CHARS, Action, Observation, Reset, Result

P = ParamSpec("P")
T = TypeVar("T")
TRIES_PER_STEP = 4
KEPT_BAD_REPLIES = 20  # For each step, where a client may try without end.
ONLOOKER_TIMEOUT_S = 1.0
ENDED = "This episode has ended. Reset to start another."
# A branch's steps must agree with the original's in these. What a command prints may hold a time or a size.
OUTCOME = {"exit_code", "timed_out", "security_violation", "threat_status", "reward", "done"}

log = logging.getLogger(__name__)


class Diverged(BadInput):
    """An episode's steps did not lead to the same state when they were played again."""

    @classmethod
    def because(cls, what: str) -> "Diverged":
        """`what` names no file, since the grader's list of files is part of the answer."""
        return cls(
            f"Played again, {what}, so a branch would not be in the same state. "
            "A command may have been interrupted, or have had an effect that depends on chance or time. Fork before it."
        )


@dataclass(frozen=True)
class Checkpoint:
    """All that a new episode of the same reset needs to become a branch."""

    steps: list[Step]
    rejected: list[BadReply]
    tries: int | None
    fingerprint: Fingerprint | None  # None for a step that the original has left behind.


class GameLink(Protocol):
    """Calls a method of a game, which may be in another process."""

    def __call__(self, method: Callable[Concatenate[Game, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...


class Episode(contextlib.AbstractContextManager["Episode"]):
    """It keeps the transcript, counts bad replies and tells its listeners. Reading it never waits for the box."""

    def __init__(
        self,
        reset: Reset,
        backend: str | BackendChoice | None = None,
        *,
        start: Callable[[Reset], GameLink] | None = None,
    ) -> None:
        """`backend` takes the names of `--backend`, and is ARENA_BACKEND by default. A pool gives `start` instead."""
        match = Match(checked(reset))
        self.reset = completed(match.reset)  # With all that was chosen for it, so that it can be played again.
        self.tries: int | None = None  # This many bad replies in a row forfeit the episode.
        self.running: Action | None = None
        self.closed = False  # It changes only while the turn is held, so that listeners hear of the end once.
        self._closing = False
        # Each is called after every step, before the player hears of it, and once more if the episode is left open.
        self.listeners: list[Callable[[Episode], None]] = [lambda episode: match.report(episode.observation.result)]
        self._start = start or partial(_start_here, choose_backend(backend))
        self._call = self._start(self.reset)
        self.state = self._call(Game.state)
        self.transcript = Transcript(self.reset, self.observation)
        self._turn = threading.Lock()

    @property
    def observation(self) -> Observation:
        return self.state.observation

    def step(self, move: Action | Turn | BadReply) -> Observation:
        """`BadInput` means that the move was turned down, and used no step."""
        with self._turn:
            if self.closed or self._closing:
                raise BadInput(ENDED)
            if not isinstance(move, BadReply):
                turn = Turn(move) if isinstance(move, Action) else move
                try:
                    return self._take(turn)
                except BadInput as problem:
                    if self.closed or self._closing:
                        raise
                    move = _turned_down(turn, str(problem))
            self.transcript.rejected = [*self.transcript.rejected[1 - KEPT_BAD_REPLIES :], move]
            if isinstance(move, Refusal):
                self.transcript.refusal = move.reason
                return self._take(Turn(FINISH), forced=True)
            # With no shell, the format is part of the score, so there is no second try.
            if self.observation.shell and len(self.transcript.rejected) != self.tries:
                raise BadInput(move.reason)
            self.transcript.forfeited = self.observation.shell
            return self._take(Turn(FINISH), forced=True)

    def settle(self) -> Result:
        """The result. An episode that is still open is first scored as it stands."""
        with self._turn:
            while (result := self.observation.result) is None:
                self._take(Turn(FINISH), forced=True)
        return result

    def fork(self, step: int | None = None) -> "Episode":
        """A new episode in the state that this one is in now, or was in after `step` steps. Close it like any other."""
        checkpoint = self.checkpoint(step)
        if checkpoint.fingerprint is None:
            checkpoint = Episode(self.reset, start=self._start).retrace(checkpoint)
        branch = Episode(self.reset, start=self._start)
        branch.catch_up(checkpoint)
        return branch

    def checkpoint(self, step: int | None = None) -> Checkpoint:
        """The first half of `fork`, for a caller that starts the branch itself."""
        if self.reset.clock == "realtime":
            raise BadInput("On the realtime clock, steps cannot be played again. Fork an episode on the step clock.")
        with self._turn:
            steps = self.transcript.steps
            last = len(steps) - self.observation.done
            if step is None and self.closed:
                raise BadInput(f"This episode has ended. Give the step to fork after, from 0 to {last}.")
            if step is not None and (type(step) is not int or not 0 <= step <= last):
                raise BadInput(f"step must be a whole number from 0 to {last}.")
            if self.closed or step not in (None, last):
                return Checkpoint(steps[:step], [], self.tries, None)
            return Checkpoint(steps[:], self.transcript.rejected, self.tries, self._call(Game.fingerprint))

    def retrace(self, checkpoint: Checkpoint) -> Checkpoint:
        """Give a checkpoint the fingerprint that it lacks. It uses up this new episode, and closes it."""
        with self:
            return replace(checkpoint, fingerprint=self._play_again(checkpoint.steps))

    def catch_up(self, checkpoint: Checkpoint) -> None:
        """The second half, for a new episode. It is closed if this fails, and closing it stops this."""
        with contextlib.ExitStack() as failing:
            failing.callback(self.close)
            own, wanted = self._play_again(checkpoint.steps), checkpoint.fingerprint or {}
            if differing := [name for name in own | wanted if own.get(name) != wanted.get(name)]:
                raise Diverged.because(f"the {' and the '.join(differing)} were not the same")
            failing.pop_all()
        # The branch's past is what the agent really saw and wrote.
        self.transcript.steps[:], self.transcript.rejected = checkpoint.steps, checkpoint.rejected[:]
        self.tries = checkpoint.tries
        if checkpoint.steps:
            shown = checkpoint.steps[-1].model_dump(include={"stdout", "stderr", "truncated"})
            self.state = replace(self.state, observation=self.observation.model_copy(update=shown))

    def fail(self, error: Exception) -> None:
        """End it with no score, for a fault that is not the agent's. A score that was already earned stands."""
        with self._turn:
            if not self.closed:
                self._advance(self.state.failed(_described(error)), Turn(FINISH), forced=True)

    def record(self, error: str | None = None) -> EpisodeRecord:
        """With `error`, it has no score. Otherwise one that is still open counts as abandoned."""
        return self.transcript.record(self.observation.result, error)

    def interrupt(self) -> None:
        """Press Ctrl-C, from another thread. The step then ends with what its command had printed."""
        with contextlib.suppress(BoxError):  # The step reports it.
            self._call(Game.interrupt)

    def at_terminal(self, method: Callable[..., T], *arguments: object) -> T:
        """These four are for a `Session`."""
        return self._call(Game.at_terminal, method, *arguments)

    def check(self, action: Action) -> None:
        self._call(Game.check, action)

    def reports(self) -> list[str]:
        return self._call(Game.reports)

    def hint(self) -> str:
        if self.closed:
            raise BadInput(ENDED)
        return self._call(Game.hint)

    def processes(self) -> list[ListedProcess] | None:
        """What really runs, whatever the box's own `ps` says."""
        return self._between_steps(Game.processes)

    def documents(self) -> dict[str, str] | None:
        """The case file and the inbox, if the track has them. Reading them takes no step."""
        return self._between_steps(Game.documents)

    def close(self) -> None:
        """End the boxes, from any thread. A step that is under way is dropped."""
        self._closing = True
        self._close_game()
        with self._turn:
            if not self.closed:
                self.closed = True
                self._tell_listeners()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _play_again(self, steps: list[Step]) -> Fingerprint:
        for number, step in enumerate(steps, 1):
            if (result := self.step(step.action).result) and result.score is None:
                raise BoxError(self.observation.stderr)
            if self.transcript.steps[-1].model_dump(include=OUTCOME) != step.model_dump(include=OUTCOME):
                raise Diverged.because(f"step {number} ended in another way")
        return self._call(Game.fingerprint)

    def _take(self, turn: Turn, *, forced: bool = False) -> Observation:
        self.running = turn.action
        try:
            state = self._call(Game.step, turn.action)
        except BadInput:
            raise
        except Exception as error:
            state = self.state.failed(_described(error))
        finally:
            self.running = None
        if self._closing:
            raise BadInput(ENDED)
        return self._advance(state, turn, forced=forced)

    def _advance(self, state: State, turn: Turn, *, forced: bool) -> Observation:
        self.state = state
        self.transcript.add(turn, self.observation, state.reward, forced=forced, interactive=state.interactive)
        if self.observation.done:
            self.closed = True
            self._close_game()
        self._tell_listeners()
        return self.observation

    def _close_game(self) -> None:
        with contextlib.suppress(BoxError):
            self._call(Game.close)

    def _tell_listeners(self) -> None:
        for listener in self.listeners:
            listener(self)

    def _between_steps(self, look: Callable[[Game], T]) -> T | None:
        """None during a long step, and after the end."""
        if self.closed or not self._turn.acquire(timeout=ONLOOKER_TIMEOUT_S):
            return None
        try:
            return self._call(look)
        except BoxError:
            return None
        finally:
            self._turn.release()


def _described(error: Exception) -> str:
    if isinstance(error, ArenaError):
        return str(error)
    log.error("A step failed.", exc_info=error)
    return f"The arena failed with {type(error).__name__}. See its standard error."


def _start_here(backend: BackendChoice, reset: Reset) -> Any:
    game = Game(reset, backend)
    return lambda method, *arguments: method(game, *arguments)


def _turned_down(turn: Turn, reason: str) -> BadReply:
    reply = turn.reply or turn.action.model_dump_json(exclude_defaults=True)[:MAX_COMMAND_CHARS]
    return BadReply(reason, reply=reply, model=turn.model, **total_usage([turn]))
