"""An episode's conversation, kept within the model's context."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, cast

from arena.agents.llm.chat import Completion, Message, ToolCall
from arena.agents.llm.prompts import clip, render
from arena.agents.llm.replies import arguments_in
from arena.errors import BadInput
from arena.tools import RunCommand
from arena.wire import Action, Observation

# Shell output is denser than prose. Where the guess is too hopeful, `calibrate` and `shrink` correct it.
CHARS_PER_TOKEN = 3
LONGEST_OUTPUT = 12_000
SHORTEST_OUTPUT = 100
SMALLEST_BUDGET = 1_000
LOOP_WINDOW = 6
LOOP_REPEATS = 3
FORGOTTEN_SHOWN = 10


@dataclass(frozen=True)
class _Outcome:
    action: Action | None
    observation: Observation
    looping: bool


@dataclass(frozen=True)
class _Exchange:
    said: Completion
    outcomes: list[_Outcome] = field(default_factory=list)  # One for each call, or for a reply with none.


class History:
    def __init__(self, opening: Observation, tokens: int, *, reasoning: bool, native: bool = False) -> None:
        self._native = native
        self._opening = opening
        self._system = render(
            "system" if opening.shell else "one_call", tools=opening.tools, reasoning=reasoning, native=native
        )
        self._tokens = tokens
        self._budget = self._ceiling = max(tokens * CHARS_PER_TOKEN, SMALLEST_BUDGET)
        self._exchanges: list[_Exchange] = []
        self._actions: list[Action | None] = []
        self._forgotten = 0

    def add(self, reply: str, action: Action | None, observation: Observation) -> None:
        """A whole turn that no provider gave."""
        self.add_reply(Completion(reply, calls=[_as_call(action)] if action and self._native else []))
        self.add_outcome(action, observation)

    def add_reply(self, said: Completion) -> None:
        self._exchanges.append(_Exchange(said))

    def add_outcome(self, action: Action | None, observation: Observation) -> None:
        """Of the reply's next call. Without an action, the observation's `stderr` says what was wrong."""
        self._actions.append(action)
        looping = self._actions[-LOOP_WINDOW:].count(action) >= LOOP_REPEATS
        self._exchanges[-1].outcomes.append(_Outcome(action, observation, looping))

    def messages(self) -> list[Message]:
        """The instructions, the briefing and as many of the latest exchanges as fit."""
        while size_of(messages := self._render()) > self._budget and (kept := len(self._exchanges) - self._forgotten):
            # A third at a time, so that the provider's prompt cache stays valid for the next several turns.
            self._forgotten += max(1, kept // 3)
        return messages

    def calibrate(self, size: int, tokens: int) -> None:
        """The provider counted this many tokens in a prompt of this size."""
        if tokens > 0:
            self._budget = max(min(self._ceiling, self._tokens * size // tokens), SMALLEST_BUDGET)

    def shrink(self) -> bool:
        """Halve the prompt after the provider found it too long. False when nothing more can go."""
        if not self._exchanges or self._budget == SMALLEST_BUDGET:
            return False
        self._budget = self._ceiling = max(min(self._budget, size_of(self.messages())) // 2, SMALLEST_BUDGET)
        return True

    def _render(self) -> list[Message]:
        dropped, kept = self._exchanges[: self._forgotten], self._exchanges[self._forgotten :]
        forgotten = [outcome.action for exchange in dropped for outcome in exchange.outcomes if outcome.action]
        briefing = render("briefing", observation=self._opening, forgotten=forgotten[-FORGOTTEN_SHOWN:])
        if dropped and not kept:  # A reply cannot be sent back in part, so one that is too long leaves its results.
            briefing += "\n\n" + render("latest", results=self._results(dropped[-1]), limit=self._budget // 2)
        messages = [Message(role="system", content=self._system), Message(role="user", content=briefing)]
        calls = sum(len(exchange.said.calls) for exchange in dropped)
        for exchange in kept:
            messages += self._with_calls(exchange, calls) if exchange.said.calls else self._as_text(exchange)
            calls += len(exchange.said.calls)
        return messages

    def _limit(self, outputs: int = 1) -> int:
        return max(SHORTEST_OUTPUT, min(LONGEST_OUTPUT, self._budget // (2 + outputs)))

    def _results(self, exchange: _Exchange) -> list[str]:
        limit = self._limit(len(exchange.outcomes))
        return [
            render("result", observation=each.observation, looping=each.looping, limit=limit)
            if each.action
            else render("retry", reason=each.observation.stderr, native=self._native)
            for each in exchange.outcomes
        ]

    def _as_text(self, exchange: _Exchange) -> list[Message]:
        said = clip(exchange.said.text.strip(), self._limit()) or "(no reply)"  # Some providers refuse an empty one.
        return [
            cast(Message, exchange.said.extra | {"role": "assistant", "content": said}),
            Message(role="user", content="\n\n".join(self._results(exchange))),
        ]

    def _with_calls(self, exchange: _Exchange, earlier_calls: int) -> list[Message]:
        said = exchange.said
        calls = [_echo(call, number) for number, call in enumerate(said.calls, earlier_calls)]
        return [
            cast(Message, said.extra | {"role": "assistant", "content": said.text.strip(), "tool_calls": calls}),
            *(
                Message(role="tool", content=result, tool_call_id=call["id"])
                for call, result in zip(calls, self._results(exchange), strict=True)
            ),
        ]


def _as_call(action: Action) -> ToolCall:
    arguments = action.args if action.tool else action.model_dump(exclude_defaults=True)
    return ToolCall(action.tool or RunCommand.tool_name(), json.dumps(arguments))


def _echo(call: ToolCall, number: int) -> dict[str, Any]:
    """As the provider gave it. But providers refuse a history with a name or arguments that they cannot parse."""
    try:
        arguments_in(call.arguments)
        json.loads(arguments := call.arguments)
    except (BadInput, ValueError):
        arguments = "{}"
    function = {"name": re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "_", "arguments": arguments}
    call_id = call.extra.get("id") or f"call{number:05}"  # Mistral takes only nine letters and digits.
    return call.extra | {"id": call_id, "type": "function", "function": function}


def size_of(messages: list[Message]) -> int:
    return sum(len(str(part)) for message in messages for name, part in message.items() if name != "role")
