"""The agent loop: one episode, played to its record."""

import logging
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import Event

from arena.agents.base import Agent, BadReply, Turn
from arena.agents.llm.errors import ProviderDown
from arena.episode import TRIES_PER_STEP, Episode
from arena.errors import ArenaError, BadInput, BoxError, SetupError
from arena.pool import Pool
from arena.records import EpisodeRecord
from arena.runs.budget import Price
from arena.tracks.registry import completed
from arena.transcript import Transcript
from arena.wire import Action, Observation, Reset, Role

TRIES_PER_EPISODE = 3

log = logging.getLogger(__name__)


class Interrupted(BaseException):
    """The run was stopped. Like KeyboardInterrupt, this passes the handlers that record errors."""


class Driver(ABC):
    """An agent with a loop of its own, such as another program."""

    @abstractmethod
    def play(self, episode: Episode, stop: Event) -> None:
        """To the episode's end. Raise `Interrupted` once `stop` is set."""


MakePlayer = Callable[[Reset], Agent | Driver]


class Watcher:
    """Hears how a run goes, from the threads that play it. Override what you need."""

    def run_started(self, total: int, saved: int) -> None:
        """The file already holds `saved` of the `total` episodes."""

    def episode_started(self, reset: Reset) -> None: ...

    def box_opened(self, episode: Episode) -> None:
        """To hear of its steps, add to its listeners."""

    def episode_ended(self, record: EpisodeRecord) -> None: ...

    def run_ended(self) -> None: ...


@dataclass
class Outcome:
    record: EpisodeRecord
    fatal: ArenaError | None = None  # A failure that the next episode would meet too.


def play_episode(
    reset: Reset,
    make_agent: MakePlayer,
    pool: Pool,
    *,
    make_attacker: MakePlayer | None = None,
    watchers: Sequence[Watcher] = (),
    stop: Event | None = None,
    price: Price | None = None,
) -> Outcome:
    """If its box fails, the episode starts again. A failure that is not the agent's gives no score."""
    makers: dict[Role, MakePlayer] = {"defender": make_agent, "attacker": make_attacker or make_agent}
    for watcher in watchers:
        watcher.episode_started(reset)
    replays: list[str] = []
    replays_cost, fatal = 0.0, None
    for tries_left in reversed(range(TRIES_PER_EPISODE)):
        episode = None
        try:
            with pool.reset(reset) as episode:
                for watcher in watchers:
                    watcher.box_opened(episode)
                _play(episode, makers, stop or Event(), price)
            record = episode.record()
        except Exception as failure:
            log.debug("The episode failed.", exc_info=True)
            transcript = episode.transcript if episode else Transcript(completed(reset), Observation())
            record = transcript.record(None, _describe(failure))
            if not isinstance(failure, BoxError):
                fatal = failure if isinstance(failure, ProviderDown | SetupError | BadInput) else None
                break
        if record.score is not None or not tries_left:
            break
        log.warning("Playing %s seed %d again. %s", record.task, record.seed, record.error)
        replays.append(record.error or "")
        replays_cost += record.cost or 0
    record.replays, record.replays_cost = replays, replays_cost
    return Outcome(record, fatal)


def _play(episode: Episode, makers: dict[Role, MakePlayer], stop: Event, price: Price | None) -> None:
    episode.tries = TRIES_PER_STEP
    agents: dict[Role, Agent | Driver] = {}
    shown = episode.observation
    while not shown.done:
        if stop.is_set():
            raise Interrupted
        if shown.role not in agents:
            agents[shown.role] = makers[shown.role](episode.state.reset)
        if isinstance(agent := agents[shown.role], Driver):
            agent.play(episode, stop)
            return
        move = agent.act(shown)
        if not isinstance(move, BadReply) and not isinstance(move.action if isinstance(move, Turn) else move, Action):
            raise BadInput(f'act must return an Action, such as Action(command="ps aux"), and gave {move!r:.80}.')
        if price and not isinstance(move, Action):
            move = replace(move, cost=price.cost_of(move))
        try:
            shown = episode.step(move)
        except BadInput as refusal:
            shown = shown.unchanged(str(refusal), 2)


def _describe(failure: Exception) -> str:
    """An unexpected one is most likely in a user's agent, so it says where."""
    if isinstance(failure, ArenaError):
        return str(failure)
    frame = traceback.extract_tb(failure.__traceback__)[-1]
    return f"{type(failure).__name__}: {failure} (in {frame.name}, {frame.filename.rpartition('/')[2]}:{frame.lineno})"
