"""A person carries each prompt to a chat window, and the reply back."""

import sys
from typing import Protocol

from arena.agents.llm.chat import Completion, Form, Message
from arena.agents.llm.errors import ProviderDown
from arena.agents.llm.replies import NO_PROSE, parse_reply
from arena.errors import BadInput
from arena.text import printable


class Carry(Protocol):
    def __call__(self, prompt: str, *, opening: bool) -> str:
        """Show a prompt, and wait for the reply. An opening one belongs in a new chat."""


class RelayChat:
    def __init__(self, model: str | None, carry: Carry) -> None:
        self._carry = carry
        self.model = model or "interactive"

    def close(self) -> None:
        """Nothing is held open."""

    def complete(self, messages: list[Message], form: Form) -> Completion:
        # The chat window remembers the conversation, so only its start is shown in full.
        opening = messages[-2]["role"] == "system"
        prompt = "\n\n".join(message["content"] for message in (messages if opening else messages[-1:]))
        return Completion(self._carry(prompt, opening=opening))


def carry_by_terminal(prompt: str, *, opening: bool) -> str:
    # On stderr, because stdout holds only the log lines.
    print(f"\n----- Copy this into {'a new' if opening else 'the same'} chat -----", file=sys.stderr)
    print(printable(prompt), file=sys.stderr)
    print("----- Paste the reply. If nothing happens, add a line with one dot -----", file=sys.stderr)
    reply = ""
    while (line := sys.stdin.buffer.readline().decode(errors="replace")).strip() != ".":
        if not line and not reply.strip():
            raise ProviderDown("The input ended before a reply was pasted.")
        reply += line
        if not line or _is_complete(reply):
            break
    return reply.strip()


def _is_complete(reply: str) -> bool:
    """After prose an object may be a draft, with the answer still to come."""
    try:
        parse_reply(reply, cut_off=True)
    except BadInput:
        return False
    return bool(NO_PROSE.fullmatch(reply.partition("{")[0]))
