"""Prompts of one track start alike: in triage, for half of their tokens. A batch need compute that only once."""

from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

UNLEARNED = -100  # As a label.


def cache_start(model: Any, start: torch.Tensor, copies: int) -> DynamicCache:
    """The model's cache after the tokens of `start`, for each row of a batch."""
    cache = DynamicCache(config=model.config)
    model(input_ids=start[None], cache=cache, use_cache=True, logits_to_keep=1)
    cache.batch_repeat_interleave(copies)
    return cache


def shared_length(model: Any, rows: list[list[int]]) -> int:
    """0 for a model with windowed or recurrent layers, which would count any padding after the shared start."""
    if len(rows) < 2 or any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
        return 0
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False)))


def share_start_in_training(model: Any, args: tuple[Any, ...], inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A forward pre-hook that changes neither loss nor gradients. Its outputs begin where the rows part."""
    if "labels" not in inputs:
        return args, inputs
    ids, labels = inputs["input_ids"], inputs["labels"]
    # The token before the first label stays, because it predicts that label. So does any padding.
    stays = (labels != UNLEARNED).any(0).roll(-1) | (inputs["attention_mask"] == 0).any(0)
    if shared := shared_length(model, ids[:, : stays.int().argmax()].tolist()):
        cache = cache_start(model, ids[0, :shared], len(ids))
        return args, inputs | {"input_ids": ids[:, shared:], "labels": labels[:, shared:], "cache": cache}
    return args, inputs
