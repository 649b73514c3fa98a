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
from arena.wire import Observation, Reset, Result, Role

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
    reset: Reset  # Once it has begun, with what its curriculum chose.
    briefings: dict[Role, str] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    forfeited: bool = False
    lost: bool = False


def play_episode(
    reset: Reset,
    make_agent: MakeAgent,
    pool: Pool,
    watcher: Watcher,
    abandon: Event,
    make_attacker: MakeAgent | None = None,
) -> Outcome:
    """Play to the end, from the start again if the worker is lost. A failure that is not the agent's gives no score."""
    started = time.monotonic()
    transcript = _Transcript(reset)
    makers: dict[Role, MakeAgent] = {"defender": make_agent, "attacker": make_attacker or make_agent}
    error, fatal = None, None
    watcher.episode_started(reset)
    try:
        for tries_left in reversed(range(TRIES_PER_EPISODE)):
            result = _play(reset, makers, pool, transcript, watcher, abandon)
            if not (transcript.lost and tries_left):
                break
            log.warning(
                "Playing %s seed %d again. %s", task_name(reset.task_id), reset.seed, transcript.steps[-1].stderr
            )
            transcript = _Transcript(reset)
        if result.score is None:
            error = transcript.steps[-1].stderr  # Where the episode says how its box failed.
    except Exception as failure:
        log.debug("The episode failed.", exc_info=True)
        result = Result(score=None, solved=False, stop_reason="error", breakdown={})
        error = str(failure) if isinstance(failure, ArenaError) else f"{type(failure).__name__}: {failure}"
        fatal = failure if isinstance(failure, ProviderDown | SetupError | BadInput) else None
    record = EpisodeRecord(
        **transcript.reset.model_dump(),
        **result.model_dump(),
        briefing=transcript.briefings.get("defender", ""),
        attacker_briefing=transcript.briefings.get("attacker", ""),
        steps=transcript.steps,
        forfeited=transcript.forfeited,
        error=error,
        prompt_tokens=sum(step.prompt_tokens for step in transcript.steps),
        completion_tokens=sum(step.completion_tokens for step in transcript.steps),
        seconds=round(time.monotonic() - started, 3),
    )
    return Outcome(record, fatal)


def _play(
    reset: Reset, makers: dict[Role, MakeAgent], pool: Pool, transcript: _Transcript, watcher: Watcher, abandon: Event
) -> Result:
    with pool.reset(reset) as episode:
        watcher.box_opened(episode)
        transcript.reset, agents = episode.reset, dict[Role, Agent]()
        while (result := episode.observation.result) is None:
            if abandon.is_set():
                raise Abandoned
            if (role := episode.observation.role) not in agents:
                transcript.briefings[role] = episode.observation.briefing
                agents[role] = makers[role](episode.defence)
            step = _take_step(episode, agents[role], watcher)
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
    # Where the format is part of the score, there is no second try.
    while len(rejected) < (TRIES_PER_STEP if observation.shell else 1):
        try:
            turn = agent.act(observation)
        except UnusableReply as unusable:
            tries.append(unusable)
            rejected.append(Rejected(reply=unusable.reply, reason=str(unusable)))
        else:
            tries.append(turn)
            watcher.acting(turn.action)
            try:
                return _step(turn, episode.step(turn.action), observation.role, tries, rejected)
            except BadInput as refusal:
                watcher.acting(None)
                reply = turn.reply or turn.action.model_dump_json(exclude_defaults=True)
                rejected.append(Rejected(reply=reply, reason=str(refusal)))
        observation = _refusal(observation, rejected[-1].reason)
    return _step(Turn(FINISH), episode.step(FINISH), observation.role, tries, rejected)


def _refusal(observation: Observation, reason: str) -> Observation:
    """Reads like a command that failed, so that every agent understands it."""
    standing = {"briefing", "tools", "role", "shell", "steps_left", "active_threats", "threat_status"}
    return Observation(**observation.model_dump(include=standing), stderr=reason, exit_code=2)


def _step(
    turn: Turn, observation: Observation, role: Role, tries: list[Turn | UnusableReply], rejected: list[Rejected]
) -> Step:
    return Step.of(
        turn.action,
        observation,
        role,
        thought=turn.thought,
        reply=turn.reply,
        rejected=rejected,
        prompt_tokens=sum(one.prompt_tokens for one in tries),
        completion_tokens=sum(one.completion_tokens for one in tries),
    )
