"""Prompts of one track start alike: in triage, for half of their tokens. Training need compute that only once."""

from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

IGNORE_INDEX = -100  # The label of a token that is not learnt.


def cache_start(model: Any, start: torch.Tensor, copies: int) -> DynamicCache:
    """The model's cache after the tokens of `start`, for each row of a batch."""
    cache = DynamicCache(config=model.config)
    model(input_ids=start[None], cache=cache, use_cache=True, logits_to_keep=1)
    cache.batch_repeat_interleave(copies)
    return cache


def attends_to_all(model: Any) -> bool:
    """Whether no layer is windowed or recurrent."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)


def shared_length(model: Any, rows: list[list[int]]) -> int:
    """0 for a model with windowed or recurrent layers, which would count any padding after the shared start."""
    return common_length(rows) if len(rows) > 1 and attends_to_all(model) else 0


def common_length(rows: list[list[int]]) -> int:
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False)))


def share_start(model: Any, inputs: dict[str, Any]) -> dict[str, Any]:
    """A training batch that begins where its rows part. Neither its loss nor its gradients change."""
    ids, labels = inputs["input_ids"], inputs["labels"]
    # The token before the first label stays, because it predicts that label. So does any padding.
    stays = (labels != IGNORE_INDEX).any(0).roll(-1) | (inputs["attention_mask"] == 0).any(0)
    if shared := shared_length(model, ids[:, : stays.int().argmax()].tolist()):
        cache = cache_start(model, ids[0, :shared], len(ids))
        return inputs | {"input_ids": ids[:, shared:], "labels": labels[:, shared:], "cache": cache}
    return dict(inputs)


def share_start_in_training(model: Any, args: tuple[Any, ...], inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The same, as a forward pre-hook."""
    return args, share_start(model, inputs) if "labels" in inputs else inputs
