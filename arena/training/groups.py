"""All that TRL's `GRPOTrainer` needs to train on real episodes: a dataset, environments and a reward."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from statistics import fmean
from typing import Any, Self

from datasets import Dataset
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from arena.agents.llm.history import History
from arena.agents.llm.replies import parse_reply
from arena.errors import BadInput, BoxError
from arena.pool import Pool, local_pool
from arena.rounds.defence import opening_of
from arena.runs.loop import TRIES_PER_EPISODE
from arena.runs.tool_play import ToolPlay
from arena.tools import offered_tools
from arena.training.environment import Environment, environment_with
from arena.training.rollout import Rollout
from arena.training.schedule import Schedule
from arena.wire import Reset, Tool
from grader.triage import BAD_FORMAT, MISSED

# Triage pays a malformed reply more than most wrong ones, so an unsure model would learn to break the format.
MALFORMED = MISSED + BAD_FORMAT
GROUPS_REMEMBERED = 4_096


class Groups:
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
        self._open: list[ToolPlay] = []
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
            name: partial(environment_with(tools), self._start, self._longest) for name, tools in _tool_sets().items()
        }

    def reward(
        self,
        completions: list[list[dict[str, Any]]],
        case: list[str],
        group: list[int],
        trainer_state: Any,
        environments: list[Environment] | None = None,
        **_: object,
    ) -> list[float]:
        """The sum of each episode's step rewards. It ends every episode of the batch."""
        if environments:
            plays = [environment.play for environment in environments]
        else:
            plays = [self._answer(one, reply["content"]) for one, [reply] in zip(case, completions, strict=True)]
        results = [play.settle() for play in plays]
        self.close()
        if all(result.score is None for result in results):
            raise BoxError(f"Every episode of a step failed. Run `arena doctor`. {plays[0].steps[-1].stderr}")
        step = trainer_state.global_step
        rollouts = [
            Rollout.of(play.episode.reset, play.steps, result, left_open=play.left_open, step=step, group=number)
            for play, result, number in zip(plays, results, group, strict=True)
        ]
        self._hear(rollouts)
        return [_reward_in(rollouts, rollout) for rollout in rollouts]

    def close(self) -> None:
        while self._open:
            self._open.pop().episode.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _draw_row(self, group: int) -> dict[str, Any]:
        reset = self._schedule.draw(group)
        opening = opening_of(reset)
        system, briefing = History(opening, 0, reasoning=self._reasoning, native=opening.shell).messages()
        row = {"group": group, "case": reset.model_dump_json(exclude_unset=True)}
        if not opening.shell:
            return row | {"prompt": [system, briefing]}
        [name] = (name for name, tools in _tool_sets().items() if tools == offered_tools(opening))
        return row | {"prompt": [system, briefing | {"content": ""}], "environment": name}

    def _start(self, case: str) -> ToolPlay:
        retrying = Retrying(
            retry=retry_if_exception_type(BoxError), stop=stop_after_attempt(TRIES_PER_EPISODE), reraise=True
        )
        self._open.append(ToolPlay(retrying(self._pool.reset, Reset.model_validate_json(case))))
        return self._open[-1]

    def _answer(self, case: str, reply: str) -> ToolPlay:
        play = self._start(case)
        try:
            play.step(parse_reply(reply, cut_off=True)[0])  # Never repaired, or the model would not learn the format.
        except BadInput as problem:
            play.refuse(str(problem))
        return play


@cache
def _tool_sets() -> dict[str, list[Tool]]:
    """One task stands for each set. TRL wants them all before it reads the dataset."""
    tasks = ("T01", "hunt-easy", "soc-phishing", "supply-chain")
    return {task: offered_tools(opening_of(Reset(task_id=task))) for task in tasks}


def _reward_in(batch: list[Rollout], rollout: Rollout) -> float:
    if rollout.score is None:  # The arena failed. The mean of the rest of the group teaches nothing.
        return fmean([each.reward for each in batch if each.group == rollout.group and each.score is not None] or [0])
    return MALFORMED if rollout.parts.get("format") else rollout.reward
