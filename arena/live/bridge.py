"""Carries an interactive run's prompts to the dashboard, and a person's replies back."""

import secrets
from dataclasses import dataclass
from queue import SimpleQueue

from arena.errors import BadInput


@dataclass(frozen=True)
class Question:
    id: str  # So that a reply meant for an earlier prompt, or sent twice, is not taken for this one's.
    prompt: str
    opening: bool


class Bridge:
    def __init__(self) -> None:
        self.question: Question | None = None
        self._replies: SimpleQueue[str] = SimpleQueue()

    def carry(self, prompt: str, *, opening: bool) -> str:
        """Wait for the reply."""
        self.question = Question(secrets.token_hex(8), prompt, opening)
        try:
            return self._replies.get()
        except BaseException:
            self.question = None
            raise

    def answer(self, question_id: str, reply: str) -> None:
        if self.question is None or self.question.id != question_id:
            raise BadInput("that prompt is no longer waiting for a reply; answer the one that the dashboard shows")
        self.question = None
        self._replies.put(reply.strip())
