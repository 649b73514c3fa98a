"""All that TRL's `GRPOTrainer` needs to train on real episodes: a dataset, environments and a reward."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from statistics import fmean
from typing import Any

from datasets import Dataset
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from arena.agents.base import BadReply
from arena.agents.llm.history import History
from arena.agents.llm.replies import parse_reply
from arena.episode import Episode
from arena.errors import BadInput, BoxError
from arena.pool import Pool, local_pool
from arena.runs.loop import TRIES_PER_EPISODE
from arena.tools import offered_tools
from arena.tracks.adaptive import Evolved
from arena.tracks.registry import adaptive_task, opening_of
from arena.training.environment import Environment, environment_with
from arena.training.rollout import Rollout
from arena.training.schedule import Schedule
from arena.wire import Reset, Tool
from grader.triage import BAD_FORMAT, MISSED

# Triage pays a malformed reply more than most wrong ones, so an unsure model would learn to break the format.
MALFORMED = MISSED + BAD_FORMAT
GROUPS_REMEMBERED = 4_096


class Groups(AbstractContextManager["Groups"]):
    """Use it in a `with` block, because TRL never closes an environment."""

    def __init__(
        self,
        schedule: Schedule,
        max_completion_length: int,
        *,
        reasoning: bool = False,
        pool: Pool | None = None,
        hear: Callable[[list[Rollout]], None] = lambda rollouts: None,
    ) -> None:
        self._schedule, self._reasoning, self._pool, self._hear = schedule, reasoning, pool or local_pool(), hear
        self._longest = max_completion_length  # The trainer's.
        self._open: list[Episode] = []
        self._row = lru_cache(GROUPS_REMEMBERED)(self._draw_row)  # TRL reads it once for each of the group.

    @property
    def dataset(self) -> Dataset:
        """A row is drawn when it is first read, so that a curriculum can follow the model."""

        def columns(batch: dict[str, list[int]]) -> dict[str, list[Any]]:
            rows = [self._row(group) for group in batch["group"]]
            return {name: [row[name] for row in rows] for name in rows[0]}

        dataset = Dataset.from_dict({"group": range(self._schedule.groups)})
        dataset.set_transform(columns)
        return dataset

    @property
    def environment_factory(self) -> dict[str, Callable[[], Environment]] | None:
        """None for triage, where the reply itself is the answer."""
        if not self._schedule.needs_boxes:
            return None
        return {
            name: partial(environment_with(tools), self._start, self._longest)
            for name, tools in self._tool_sets.items()
        }

    def reward(
        self,
        completions: list[list[dict[str, Any]]],
        case: list[str],
        group: list[int],
        trainer_state: Any,
        environments: list[Environment] | None = None,
        *,
        completion_ids: list[list[int]],
        **_: object,
    ) -> list[float]:
        """What each episode was worth, with its step bonuses breaking ties. It ends every episode of the batch."""
        if environments:
            episodes = [environment.episode for environment in environments]
        else:
            replies = zip(case, completions, completion_ids, strict=True)
            episodes = [self._answer(one, reply["content"], len(tokens)) for one, [reply], tokens in replies]
        failed = [episode.settle().score is None for episode in episodes]
        self.close()
        if all(failed):
            raise BoxError(f"Every episode of a step failed. Run `arena doctor`. {episodes[0].observation.stderr}")
        step = trainer_state.global_step
        rollouts = [Rollout.of(episode.record(), step, number) for episode, number in zip(episodes, group, strict=True)]
        self._hear(rollouts)
        return [_reward_in(rollouts, rollout) for rollout in rollouts]

    def close(self) -> None:
        while self._open:
            self._open.pop().close()

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _tool_sets(self) -> dict[str, list[Tool]]:
        """TRL wants them all before it reads the dataset. An evolved case may be a hunt or a SOC incident."""
        tasks = [task for task in self._schedule.tasks if not adaptive_task(task)]
        tasks += Evolved().samples(0) if len(tasks) < len(self._schedule.tasks) else []
        return {str(number): offered_tools(opening_of(task)) for number, task in enumerate(tasks)}

    def _draw_row(self, group: int) -> dict[str, Any]:
        reset = self._schedule.draw(group)
        opening = opening_of(reset)
        system, briefing = History(opening, 0, reasoning=self._reasoning, native=opening.shell).messages()
        row = {"group": group, "case": reset.model_dump_json()}
        if not opening.shell:
            return row | {"prompt": [system, briefing]}
        name = next(name for name, tools in self._tool_sets.items() if tools == offered_tools(opening))
        return row | {"prompt": [system, briefing | {"content": ""}], "environment": name}

    def _start(self, case: str) -> Episode:
        retrying = Retrying(
            retry=retry_if_exception_type(BoxError), stop=stop_after_attempt(TRIES_PER_EPISODE), reraise=True
        )
        self._open.append(retrying(self._pool.reset, Reset.model_validate_json(case)))
        return self._open[-1]

    def _answer(self, case: str, reply: str, tokens: int) -> Episode:
        episode = self._start(case)
        try:
            if tokens >= self._longest:  # What it holds may be only a draft.
                raise BadInput("the reply reached its token limit")
            episode.step(parse_reply(reply, cut_off=True)[0])  # A repair would keep the model from learning the format.
        except BadInput as problem:
            episode.step(BadReply(str(problem)))
        return episode


def _reward_in(batch: list[Rollout], rollout: Rollout) -> float:
    group = [each for each in batch if each.group == rollout.group and each.score is not None]
    if rollout.score is None:  # The arena failed. The mean of the rest of the group teaches nothing.
        return fmean([_shaped(each, group) for each in group] or [0])
    return _shaped(rollout, group)


def _worth(rollout: Rollout) -> float:
    return MALFORMED if rollout.parts.get("format") else round(rollout.reward, 6)


def _shaped(rollout: Rollout, group: list[Rollout]) -> float:
    """The step bonuses count for as much as they can without changing the order of the group's outcomes."""
    gap = min((b - a for a, b in pairwise(sorted(set(map(_worth, group))))), default=math.inf)
    spread = max(each.shaping for each in group) - min(each.shaping for each in group)
    return _worth(rollout) + rollout.shaping * (min(1, gap / spread / 2) if spread else 0)
