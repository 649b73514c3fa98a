"""Causal attention that is quick on a CPU."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

FOR_TRAINING = "arena_blocks"
BLOCK = 96  # Queries whose scores fit a core's cache.
FEWEST_IN_BLOCKS = 24  # Each new shape of a product has a kernel compiled, which fewer queries would not repay.
MOST_KEPT = 3072  # Training keeps every score for the backward pass, and their number grows with the square of this.


def attend(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scaling: float | None) -> torch.Tensor:
    """Each is [batch, heads, tokens, size]. The queries are those of the last tokens."""
    rows, heads, count, size = query.shape
    if count >= FEWEST_IN_BLOCKS and _suits_blocks(key):
        return in_blocks(query, key, value, scaling)
    # The heads that share a key are taken as more of its queries, so that it is read once.
    mask = _causal_mask(heads // key.shape[1], count, key.shape[2], key.dtype, key.device) if count > 1 else None
    grouped = query.reshape(rows, key.shape[1], -1, size)
    return scaled_dot_product_attention(grouped, key, value, mask, scale=scaling).reshape(rows, heads, count, -1)


def _causal_mask(heads: int, queries: int, keys: int, kind: torch.dtype, device: torch.device) -> torch.Tensor:
    return torch.full((queries, keys), -torch.inf, dtype=kind, device=device).triu_(keys - queries + 1).repeat(heads, 1)


def in_blocks(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scaling: float | None) -> torch.Tensor:
    """By plain products, which use a CPU's bfloat16 instructions. Torch's fused kernel takes twice as long."""
    rows, heads, count, size = query.shape
    future = torch.full((BLOCK, BLOCK), -torch.inf, dtype=key.dtype).triu(1)
    end, outputs = key.shape[2] - count, []
    for block in (query * (scaling or size**-0.5)).split(BLOCK, dim=2):
        length = block.shape[2]
        end += length
        scores = block.reshape(rows, key.shape[1], -1, size) @ key[:, :, :end].mT
        # Adding a constant changes no gradient, so the backward pass need not know of it.
        scores.detach().view(rows, heads, length, end)[..., -length:] += future[:length, :length]
        outputs.append((scores.softmax(-1) @ value[:, :, :end]).view(rows, heads, length, -1))
    return torch.cat(outputs, dim=2)


def _suits_blocks(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_cpu and tensor.dtype == torch.bfloat16)


def _in_training(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None, **more: Any
) -> Any:
    is_plain = mask is None and not more.get("dropout") and query.shape[2] == key.shape[2] <= MOST_KEPT
    if is_plain and _suits_blocks(value):
        query, key = query.to(value.dtype), key.to(value.dtype).contiguous()
        return in_blocks(query, key, value.contiguous(), more.get("scaling")).transpose(1, 2), None
    return sdpa_attention_forward(module, query, key, value, mask, **more)


AttentionInterface.register(FOR_TRAINING, _in_training)
AttentionMaskInterface.register(FOR_TRAINING, sdpa_mask)


def is_replaceable(model: Any) -> bool:
    """Whether the model asks no more of attention than torch's own gives, and takes another in its place."""
    return bool(model.config._attn_implementation == "sdpa" and model.is_backend_compatible())
