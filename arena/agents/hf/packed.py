"""Continuous batching with a prefix cache: many conversations share a pass, and no token is computed twice."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface

from arena.agents.hf.attention import attend, is_replaceable
from arena.agents.hf.batches import Batches, Request, Sampling, Tokens
from arena.agents.hf.loading import PREFILL_CHUNK
from arena.agents.hf.shared_start import attends_to_all, common_length
from arena.agents.hf.speculation import CONTEXT, Ngrams, guess

PACKED = "arena_packed"
BATCH = 32
GROWTH = 256  # Tokens of room that a conversation's cache gains beyond its need.
IDLE_BYTES = 2**31  # Of conversations that may go on. Beyond this the oldest are dropped, and computed anew if they do.
MOST_IDLE = 4 * BATCH


@dataclass(eq=False)
class Row:
    """One conversation, with the keys and values of its first `held` tokens."""

    tokens: Tokens
    asked: int  # The tokens of its latest prompt.
    held: int = 0
    layers: dict[int, list[torch.Tensor]] = field(default_factory=dict)
    ngrams: Ngrams = field(default_factory=Ngrams)

    def __post_init__(self) -> None:
        self.ngrams.learn(self.tokens)

    @property
    def size(self) -> int:
        return sum(each.nbytes for layer in self.layers.values() for each in layer)

    def extended(self, layer: int, *new: torch.Tensor) -> list[torch.Tensor]:
        """The layer's keys and values, with those of the next tokens."""
        end = self.held + new[0].shape[2]
        old = self.layers.get(layer) or [each[:, :, :0] for each in new]
        if old[0].shape[2] < end:
            room = max(end, len(self.tokens)) + GROWTH - self.held
            self.layers[layer] = [torch.nn.functional.pad(each[:, :, : self.held], (0, 0, 0, room)) for each in old]
        for kept, more in zip(self.layers[layer], new, strict=True):
            kept[:, :, self.held : end] = more
        return [kept[:, :, :end] for kept in self.layers[layer]]


class Part(NamedTuple):
    """A conversation's tokens in one pass."""

    row: Row
    known: Tokens
    guessed: Tokens


def can_pack(network: Any) -> bool:
    """Not if a layer has a window or a state, or if the encoding of a position depends on the length."""
    rope = (getattr(network.config, "rope_parameters", None) or {}).get("rope_type")
    return is_replaceable(network) and attends_to_all(network) and rope not in ("dynamic", "longrope")


class Packed(Batches):
    """A prompt joins the batch at its next token, and a reply leaves as soon as it ends."""

    def __init__(self, network: Any, sampling: Sampling) -> None:
        super().__init__(network, sampling)
        network.set_attn_implementation(PACKED)
        self._rows: dict[Request, Row] = {}
        self._idle: list[Row] = []
        self._ngrams = Ngrams()  # In the replies of every conversation.

    def close(self) -> None:
        super().close()
        self._rows, self._idle = {}, []

    def _advance(self) -> None:
        self._rows = {request: self._rows[request] for request in self._under_way}  # Some may have failed.
        while self._waiting and len(self._rows) < BATCH and self._unread() < PREFILL_CHUNK:
            self._under_way.append(request := self._waiting.popleft())
            self._rows[request] = self._row_for(request.prompt)
        parts = [self._part_of(row) for row in self._rows.values()]
        for request, part, logits in zip(self._rows, parts, self._logits(parts), strict=True):
            row = part.row
            row.held += len(part.known)
            if row.held == len(row.tokens) and self._write(row, part.guessed, logits):
                self._reply(request, row.tokens[row.asked :])
                self._keep(row)

    def _part_of(self, row: Row) -> Part:
        known = row.tokens[row.held : row.held + PREFILL_CHUNK]
        room = row.asked + self._sampling.max_tokens - len(row.tokens) - 1
        is_read = row.held + len(known) == len(row.tokens)
        return Part(row, known, guess(row.tokens, room, row.ngrams, self._ngrams) if is_read else [])

    def _write(self, row: Row, guessed: Tokens, logits: torch.Tensor) -> bool:
        """Add tokens for as long as they are those that were guessed. Gives whether the reply has ended."""
        temperature = self._sampling.temperature
        for expected, scores in zip([*guessed, None], logits.float(), strict=True):
            token = int(torch.multinomial((scores / temperature).softmax(0), 1) if temperature else scores.argmax())
            row.tokens.append(token)
            for ngrams in (row.ngrams, self._ngrams):
                ngrams.learn(row.tokens[-CONTEXT - 1 :])
            if token in self._sampling.ends or len(row.tokens) - row.asked == self._sampling.max_tokens:
                return True
            if token != expected:
                break
            row.held += 1
        return False

    def _unread(self) -> int:
        return sum(len(row.tokens) - row.held for row in self._rows.values())

    def _row_for(self, prompt: Tokens) -> Row:
        """The conversation that this prompt continues, or else a copy of what it shares with another."""
        known = [*self._idle, *self._rows.values()]
        shared = {row: min(common_length([row.tokens, prompt]), row.held, len(prompt) - 1) for row in known}
        if not shared:
            return Row(list(prompt), len(prompt))
        source, held = max(shared.items(), key=lambda each: each[1])
        if held >= source.asked and source in self._idle:
            self._idle.remove(source)
            return Row(list(prompt), len(prompt), held, source.layers)
        layers = {at: [each[:, :, :held].clone() for each in layer] for at, layer in source.layers.items()}
        return Row(list(prompt), len(prompt), held, layers)

    def _keep(self, row: Row) -> None:
        self._idle.append(row)
        while len(self._idle) > MOST_IDLE or sum(each.size for each in self._idle) > IDLE_BYTES:
            del self._idle[0]

    def _logits(self, parts: list[Part]) -> Any:
        """For each part, those after its last known token and after each guess."""
        tokens, positions, kept, counts = (list[int]() for _ in range(4))
        for row, known, guessed in parts:
            counts.append(len(known) + len(guessed))
            tokens += known + guessed
            positions += range(row.held, row.held + counts[-1])
            kept += range(len(tokens) - len(guessed) - 1, len(tokens))
        tensor = partial(torch.tensor, device=self._network.device)
        output = self._network(
            input_ids=tensor([tokens]),
            position_ids=tensor([positions]),
            logits_to_keep=tensor(kept),
            use_cache=False,
            rows=[part.row for part in parts],
            counts=counts,
        )
        return output.logits[0].split([len(part.guessed) + 1 for part in parts])


def _attend_by_row(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: None, **more: Any
) -> tuple[torch.Tensor, None]:
    pieces = zip(more["rows"], *(each.split(more["counts"], dim=2) for each in (query, key, value)), strict=True)
    outputs = []
    for row, asking, *new in pieces:
        keys, values = row.extended(module.layer_idx, *new)
        outputs.append(attend(asking, keys, values, more.get("scaling")))
    return torch.cat(outputs, dim=2).transpose(1, 2), None


AttentionInterface.register(PACKED, _attend_by_row)
