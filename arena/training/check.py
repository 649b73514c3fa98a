"""SFT plays no episode, so the model plays a few before and after, for the evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.agents.hf.lineage import Lineage
from arena.agents.hf.packed import BATCH
from arena.agents.llm.options import LLMOptions
from arena.errors import ArenaError
from arena.pool import Pool
from arena.runs.plan import Plan, Series
from arena.runs.players import open_player
from arena.runs.reader import read_episodes
from arena.runs.runner import open_run
from arena.training.rollout import Rollout
from arena.wire import FRESH_SEEDS, Reset


@dataclass(frozen=True)
class Check:
    tasks: Sequence[Reset]
    episodes: int  # Rounded up, to as many of each task.
    max_tokens: int
    pool: Pool

    @property
    def plan(self) -> Plan:
        """On train seeds that GRPO never draws, and that hardly any export holds."""
        seeds = range(FRESH_SEEDS, FRESH_SEEDS + math.ceil(self.episodes / len(self.tasks)))
        return Plan({task.task: Series(task, [seeds]) for task in self.tasks})

    def play(self, model: str, lineage: Lineage, step: int, path: Path) -> list[Rollout]:
        options = LLMOptions(
            model,
            temperature=0,
            max_tokens=self.max_tokens,
            reasoning=lineage.reasoning,
            native_tools=lineage.native_tools,
        )
        path.unlink(missing_ok=True)
        with open_player("hf", options) as player, open_run(self.plan, player, path, self.pool) as run:
            run.play(jobs=BATCH)
        records = list(read_episodes(path))
        if all(record.error for record in records):
            raise ArenaError(f"The model is trained, but no episode could be played with it. {records[0].error}")
        return [Rollout.of(record, step) for record in records if record.steps]
