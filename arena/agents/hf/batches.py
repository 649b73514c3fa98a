"""Gathers the prompts of episodes under way into batches, which a model answers far faster than one by one."""

import time
from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import torch

from arena.agents.hf.loading import PREFILL_CHUNK
from arena.errors import ArenaError

PADDED_BATCH = 16
GATHERING_S = 0.05  # Ends when no prompt has come for this long.

Tokens = list[int]


@dataclass(frozen=True)
class Sampling:
    temperature: float
    max_tokens: int
    ends: set[int]


@dataclass(eq=False)
class Request:
    prompt: Tokens
    reply: Future[Tokens] = field(default_factory=Future)


class Batches(ABC):
    """One thread runs the model for every caller."""

    def __init__(self, network: Any, sampling: Sampling) -> None:
        self._network, self._sampling = network, sampling
        self._waiting: deque[Request] = deque()
        self._under_way: list[Request] = []
        self._worker = ThreadPoolExecutor(1)
        self._closed = False

    def answer(self, prompt: Tokens) -> Tokens:
        """With its end mark, unless it reached the limit."""
        self._waiting.append(request := Request(prompt))
        try:
            self._worker.submit(self._answer_all)
        except RuntimeError:
            raise ArenaError("The run has ended.") from None
        return request.reply.result()

    def close(self) -> None:
        """Waits for the next token, because Python aborts if it exits while a thread is inside torch."""
        self._closed = True
        self._worker.shutdown()
        self._network = None  # At once: the next model may need its memory.

    def _answer_all(self) -> None:
        while self._waiting or self._under_way:
            try:
                if self._closed:
                    self._under_way += [self._waiting.popleft() for _ in range(len(self._waiting))]
                    raise ArenaError("The run has ended.")
                with torch.inference_mode():
                    self._advance()
            except Exception as failure:
                while self._under_way:
                    self._under_way.pop().reply.set_exception(failure)

    def _reply(self, request: Request, tokens: Tokens) -> None:
        self._under_way.remove(request)
        request.reply.set_result(tokens)

    @abstractmethod
    def _advance(self) -> None:
        """Move some requests from those that wait to those under way, and work on them."""


class Padded(Batches):
    """By the library's own `generate`, which suits any model, and reads each conversation anew on every turn."""

    def _advance(self) -> None:
        seen = 0
        while seen < (seen := len(self._waiting)):
            time.sleep(GATHERING_S)
        # The oldest, and those nearest to it in length, since all are padded to the longest.
        oldest = len(self._waiting[0].prompt)
        batch = sorted(self._waiting.copy(), key=lambda each: abs(len(each.prompt) - oldest))[:PADDED_BATCH]
        for request in batch:
            self._waiting.remove(request)
            self._under_way.append(request)
        for request, reply in zip(batch, self._generate([each.prompt for each in batch]), strict=True):
            end = next((at for at, token in enumerate(reply, 1) if token in self._sampling.ends), None)
            self._reply(request, reply[:end])

    def _generate(self, prompts: list[Tokens]) -> Any:
        width, temperature, ends = max(map(len, prompts)), self._sampling.temperature, list(self._sampling.ends)

        def padded(rows: list[Tokens], filler: int) -> torch.Tensor:
            return torch.tensor([[filler] * (width - len(row)) + row for row in rows], device=self._network.device)

        replies = self._network.generate(
            input_ids=padded(prompts, ends[0]),
            attention_mask=padded([[1] * len(prompt) for prompt in prompts], 0),
            prefill_chunk_size=PREFILL_CHUNK,
            max_new_tokens=self._sampling.max_tokens,
            eos_token_id=ends,
            pad_token_id=ends[0],
            stopping_criteria=[lambda ids, scores: torch.full([len(ids)], self._closed, device=ids.device)],
            **({"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {}),
        )
        return replies[:, width:].tolist()
