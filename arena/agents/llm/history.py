"""An episode's conversation, kept within the model's context."""

import json
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.chat import Message
from arena.agents.llm.prompts import clip, render
from arena.tools import RunCommand
from arena.wire import Action, Observation

# Shell output is denser than prose. Where the guess is too hopeful, the provider objects and `shrink` corrects it.
CHARS_PER_TOKEN = 3
LONGEST_OUTPUT = 12_000
SMALLEST_BUDGET = 1_000
LOOP_WINDOW = 6
LOOP_REPEATS = 3
FORGOTTEN_SHOWN = 10


@dataclass(frozen=True)
class _Exchange:
    reply: str
    action: Action | None
    observation: Observation
    looping: bool


class History:
    def __init__(self, opening: Observation, tokens: int, *, reasoning: bool, native: bool = False) -> None:
        self._native = native
        self._opening = opening
        self._system = render(
            "system" if opening.shell else "one_call", tools=opening.tools, reasoning=reasoning, native=native
        )
        self._budget = max(tokens * CHARS_PER_TOKEN, SMALLEST_BUDGET)
        self._exchanges: list[_Exchange] = []
        self._forgotten = 0

    def add(self, reply: str, action: Action | None, observation: Observation) -> None:
        """A reply and its outcome. Without an action, the observation's `stderr` says what was wrong with it."""
        recent = [exchange.action for exchange in self._exchanges[1 - LOOP_WINDOW :]]
        self._exchanges.append(_Exchange(reply, action, observation, recent.count(action) + 1 >= LOOP_REPEATS))

    def messages(self) -> list[Message]:
        """The instructions, the briefing and as many of the latest exchanges as fit."""
        while _size(messages := self._render()) > self._budget and (kept := self._kept()) > 1:
            # A third at a time, so that the provider's prompt cache stays valid for the next several turns.
            self._forgotten += max(1, kept // 3)
        return messages

    def shrink(self) -> bool:
        """Halve the prompt after the provider found it too long. False when nothing more can go."""
        smaller = min(self._budget, _size(self.messages())) // 2
        if not self._exchanges or self._budget == SMALLEST_BUDGET:
            return False
        self._budget = max(smaller, SMALLEST_BUDGET)
        return True

    def _kept(self) -> int:
        return len(self._exchanges) - self._forgotten

    def _render(self) -> list[Message]:
        limit = min(LONGEST_OUTPUT, self._budget // 3)
        forgotten = [exchange.action for exchange in self._exchanges[: self._forgotten] if exchange.action]
        briefing = render("briefing", observation=self._opening, forgotten=forgotten[-FORGOTTEN_SHOWN:])
        messages = [Message(role="system", content=self._system), Message(role="user", content=briefing)]
        for number, exchange in enumerate(self._exchanges[self._forgotten :], self._forgotten):
            said = clip(exchange.reply.strip(), limit)
            if exchange.action:
                outcome = render("result", observation=exchange.observation, looping=exchange.looping, limit=limit)
            else:
                outcome = render("retry", reason=exchange.observation.stderr, native=self._native)
            if self._native and exchange.action:
                call_id = f"call{number:05}"  # Mistral takes only nine letters and digits.
                messages.append(
                    Message(role="assistant", content=said, tool_calls=[_tool_call(call_id, exchange.action)])
                )
                messages.append(Message(role="tool", content=outcome, tool_call_id=call_id))
            else:  # Some providers refuse an empty message.
                messages += [
                    Message(role="assistant", content=said or "(no reply)"),
                    Message(role="user", content=outcome),
                ]
        return messages


def _tool_call(call_id: str, action: Action) -> dict[str, Any]:
    arguments = action.args if action.tool else action.model_dump(exclude_defaults=True)
    function = {"name": action.tool or RunCommand.tool_name(), "arguments": json.dumps(arguments)}
    return {"id": call_id, "type": "function", "function": function}


def _size(messages: list[Message]) -> int:
    return sum(len(message["content"]) + len(str(message.get("tool_calls", ""))) for message in messages)
