"""Whether a task's episodes fit the context. One that does not is cut off, and would be trained on as a loss."""

import math
from collections.abc import Sequence
from typing import Any

from arena.errors import BadInput, BoxError
from arena.pool import Pool
from arena.runs.loop import play_episode
from arena.tracks.adaptive import Evolved
from arena.tracks.oracle import Oracle
from arena.tracks.registry import adaptive_task
from arena.training.export import conversation_of
from arena.wire import FRESH_SEEDS, Reset

SEEDS = range(FRESH_SEEDS, FRESH_SEEDS + 2)
ROOM_TO_WANDER = 1.2  # A learner takes more steps than the reference solution.


def longest_reference(tasks: Sequence[Reset], tokenizer: Any, pool: Pool, *, reasoning: bool) -> tuple[int, str]:
    """The tokens that the longest task needs, and its name."""
    needs = []
    for task in tasks:
        for seed in SEEDS:
            for case in Evolved().samples(seed) if adaptive_task(task) else [task.updated(seed=seed)]:
                record = play_episode(case.updated(agent="oracle", max_steps=task.max_steps), Oracle, pool).record
                if record.error:
                    raise BoxError(f"{record.task} cannot be played. Run `arena doctor`. {record.error}")
                talk = conversation_of(record, reasoning=reasoning, native=True)
                tokens = tokenizer.apply_chat_template(talk["messages"], tools=talk["tools"])["input_ids"]
                needs.append((math.ceil(ROOM_TO_WANDER * len(tokens)), record.task))
    return max(needs)


def require_room(what: str, tokens: int, context_tokens: int, model_tokens: int) -> None:
    if tokens > model_tokens:
        raise BadInput(
            f"{what} needs {tokens:,} tokens, and this model takes only {model_tokens:,}. "
            "Choose a --model with a longer context, or shorter tasks."
        )
    if tokens > context_tokens:
        raise BadInput(
            f"{what} needs {tokens:,} tokens, and --context-tokens is {context_tokens:,}. "
            "Raise --context-tokens, or choose shorter tasks."
        )
