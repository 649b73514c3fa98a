"""The episode loop: one agent, one box, one record."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from arena.agents.base import FINISH, Agent, Turn
from arena.agents.llm.errors import ProviderDown, UnusableReply
from arena.errors import ArenaError, BadInput, SetupError
from arena.pool import Pool, PooledEpisode
from arena.runs.records import EpisodeRecord, Rejected, Step, task_name
from arena.runs.watcher import Watcher
from arena.wire import Observation, Reset, Result

TRIES_PER_STEP = 4
TRIES_PER_EPISODE = 3

MakeAgent = Callable[[Reset], Agent]

log = logging.getLogger(__name__)


class Abandoned(BaseException):
    """The run was interrupted. Like KeyboardInterrupt, it passes the handlers that record errors."""


@dataclass
class Outcome:
    record: EpisodeRecord
    # A failure that the next episode would meet too.
    fatal: ArenaError | None = None


@dataclass
class _Transcript:
    briefing: str = ""
    steps: list[Step] = field(default_factory=list)
    forfeited: bool = False
    lost: bool = False


def play_episode(reset: Reset, make_agent: MakeAgent, pool: Pool, watcher: Watcher, abandon: Event) -> Outcome:
    """Play to the end, from the start again if the worker is lost. A failure that is not the agent's gives no score."""
    started = time.monotonic()
    transcript = _Transcript()
    error, fatal = None, None
    watcher.episode_started(reset)
    try:
        for tries_left in reversed(range(TRIES_PER_EPISODE)):
            result = _play(reset, make_agent(reset), pool, transcript, watcher, abandon)
            if not (transcript.lost and tries_left):
                break
            log.warning(
                "Playing %s seed %d again. %s", task_name(reset.task_id), reset.seed, transcript.steps[-1].stderr
            )
            transcript = _Transcript()
        if result.score is None:
            error = transcript.steps[-1].stderr  # Where the episode says how its box failed.
    except Exception as failure:
        log.debug("The episode failed.", exc_info=True)
        result = Result(score=None, solved=False, stop_reason="error", breakdown={})
        error = str(failure) if isinstance(failure, ArenaError) else f"{type(failure).__name__}: {failure}"
        fatal = failure if isinstance(failure, ProviderDown | SetupError | BadInput) else None
    record = EpisodeRecord(
        **reset.model_dump(),
        **result.model_dump(),
        briefing=transcript.briefing,
        steps=transcript.steps,
        forfeited=transcript.forfeited,
        error=error,
        prompt_tokens=sum(step.prompt_tokens for step in transcript.steps),
        completion_tokens=sum(step.completion_tokens for step in transcript.steps),
        seconds=round(time.monotonic() - started, 3),
    )
    return Outcome(record, fatal)


def _play(reset: Reset, agent: Agent, pool: Pool, transcript: _Transcript, watcher: Watcher, abandon: Event) -> Result:
    with pool.reset(reset) as episode:
        watcher.box_opened(episode)
        transcript.briefing = episode.observation.briefing
        while (result := episode.observation.result) is None:
            if abandon.is_set():
                raise Abandoned
            step = _take_step(episode, agent, watcher)
            transcript.steps.append(step)
            transcript.forfeited = len(step.rejected) == TRIES_PER_STEP
            watcher.stepped(len(transcript.steps), step)
    transcript.lost = episode.lost
    return result


def _take_step(episode: PooledEpisode, agent: Agent, watcher: Watcher) -> Step:
    """Ask until the episode accepts an action. An agent that cannot give one is scored on the box as it stands."""
    observation = episode.observation
    tries: list[Turn | UnusableReply] = []
    rejected: list[Rejected] = []
    while len(rejected) < TRIES_PER_STEP:
        try:
            turn = agent.act(observation)
        except UnusableReply as unusable:
            tries.append(unusable)
            rejected.append(Rejected(reply=unusable.reply, reason=str(unusable)))
        else:
            tries.append(turn)
            watcher.acting(turn.action)
            try:
                return _step(turn, episode.step(turn.action), tries, rejected)
            except BadInput as refusal:
                watcher.acting(None)
                reply = turn.reply or turn.action.model_dump_json(exclude_defaults=True)
                rejected.append(Rejected(reply=reply, reason=str(refusal)))
        observation = _refusal(observation, rejected[-1].reason)
    return _step(Turn(FINISH), episode.step(FINISH), tries, rejected)


def _refusal(observation: Observation, reason: str) -> Observation:
    """Reads like a command that failed, so that every agent understands it."""
    standing = {"briefing", "tools", "steps_left", "active_threats", "threat_status"}
    return Observation(**observation.model_dump(include=standing), stderr=reason, exit_code=2)


def _step(turn: Turn, observation: Observation, tries: list[Turn | UnusableReply], rejected: list[Rejected]) -> Step:
    return Step.of(
        turn.action,
        observation,
        thought=turn.thought,
        reply=turn.reply,
        rejected=rejected,
        prompt_tokens=sum(one.prompt_tokens for one in tries),
        completion_tokens=sum(one.completion_tokens for one in tries),
    )
