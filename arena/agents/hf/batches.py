"""Gathers the prompts of episodes under way into batches, which a model answers far faster than one by one."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

BATCH = 16
GATHERING_S = 0.05  # Ends when no prompt has come for this long.

Tokens = list[int]


class Batches:
    """It has no thread of its own. Each caller in turn answers a batch, until its own prompt has been in one."""

    def __init__(self, generate: Callable[[list[Tokens]], list[Tokens]]) -> None:
        self._generate = generate
        self._waiting: list[tuple[Tokens, Future[Tokens]]] = []
        self._changed = threading.Condition()
        self._busy = False

    def answer(self, prompt: Tokens) -> Tokens:
        reply: Future[Tokens] = Future()
        with self._changed:
            self._waiting.append((prompt, reply))
        while True:
            with self._changed:
                self._changed.wait_for(lambda: reply.done() or not self._busy)
                if reply.done():
                    return reply.result()
                self._busy = True
            try:
                self._answer_one_batch()
            finally:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()

    def _answer_one_batch(self) -> None:
        seen = 0
        while seen < (seen := len(self._waiting)):
            time.sleep(GATHERING_S)
        with self._changed:
            # The oldest, and those nearest to it in length, since all are padded to the longest.
            oldest = len(self._waiting[0][0])
            batch = sorted(self._waiting, key=lambda each: abs(len(each[0]) - oldest))[:BATCH]
            self._waiting = [each for each in self._waiting if each not in batch]
        try:
            for (_, reply), tokens in zip(batch, self._generate([prompt for prompt, _ in batch]), strict=True):
                reply.set_result(tokens)
        except Exception as failure:
            for _, reply in batch:
                reply.set_exception(failure)
