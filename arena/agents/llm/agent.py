"""One model playing one episode."""

import json
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from arena.agents.base import BadReply, Refusal, Turn, total_usage
from arena.agents.llm import replies
from arena.agents.llm.chat import Chat, Completion, Form, ToolCall
from arena.agents.llm.errors import ContextOverflow, ProviderDown, ProviderError
from arena.agents.llm.history import CHARS_PER_TOKEN, History, size_of
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.prompts import render
from arena.agents.llm.schema import reply_schema
from arena.errors import BadInput
from arena.tools import offered_tools
from arena.wire import Observation, Tool

SHORTEST_REPLY_TOKENS = 250
LONGEST_REASON = 500
CONTEXT_STEP = 256  # Contexts are multiples of this.

Move = Turn | BadReply


class LLMAgent:
    """Each call of a reply is a move of its own. The model is asked again when all of them have their results."""

    def __init__(self, chat: Chat, options: LLMOptions, hide: Callable[[str], str] = str) -> None:
        """`hide` takes keys out of the text that is recorded."""
        self._chat, self._options, self._hide = chat, options, hide
        self._reply_tokens = options.reply_tokens
        self._history: History | None = None
        self._waiting: deque[Move] = deque()
        self._last: Move | None = None
        self._has_news = True
        self._reflection = ""
        self._spent: list[Completion] = []  # Since the last move.

    def act(self, observation: Observation) -> Move:
        options, form = self._options, self._form(observation)
        if self._history is None:
            room = options.context_tokens - options.reply_tokens * (1 + options.reflect) - _tool_tokens(form)
            self._history = History(observation, room, reasoning=options.reasoning, native=options.native_tools)
        if self._last:
            self._history.add_outcome(self._last.action if isinstance(self._last, Turn) else None, observation)
            self._has_news |= isinstance(self._last, Turn)
        if not self._waiting:
            self._waiting.extend(self._ask(self._history, form, observation.tools))
        self._last = self._waiting.popleft()
        return self._for_the_record(self._last)

    def _form(self, observation: Observation) -> Form:
        options, tools, shell = self._options, observation.tools, observation.shell
        if options.native_tools:
            return Form(tools=offered_tools(observation))
        return Form(reply_schema(tools, thought=options.reasoning, shell=shell) if options.json_schema else None)

    def _ask(self, history: History, form: Form, tools: list[Tool]) -> list[Move]:
        if self._options.reflect and self._has_news:
            asking = render("reflect", earlier=self._reflection)
            summary = self._complete(history, asking, replace(form, schema=None, may_call=False))
            if summary.refusal:
                return [Refusal(summary.refusal, reply=summary.reply)]
            self._reflection = replies.final_answer(summary.text).strip() or self._reflection
        self._has_news = False
        plan = render("reflected", reflection=self._reflection) if self._reflection else ""
        said = self._complete(history, plan, form)
        if said.refusal:
            return [Refusal(said.refusal, reply=said.reply)]
        first, *others = self._moves(said, history, tools)
        if isinstance(first, Turn):
            first = replace(first, thought=f"{self._reflection}\n{first.thought}".strip())
        return [replace(first, reply=said.reply), *others]

    def _moves(self, said: Completion, history: History, tools: list[Tool]) -> list[Move]:
        answer = replies.final_answer(said.text).strip()
        # Of a reply that was cut off, even a whole object may be a draft, in thinking that the template opened.
        problem = replies.CUT_OFF if said.cut_off else said.malformed and f"{replies.MALFORMED}: {said.malformed}"
        if said.calls and not problem:
            history.add_reply(said)
            return [_move_of_call(call, tools, "" if later else answer) for later, call in enumerate(said.calls)]
        # Thinking goes back only to a provider that calls tools, where some insist on it.
        history.add_reply(Completion(answer, extra=said.extra if self._options.native_tools else {}))
        if problem or self._options.native_tools:
            return [BadReply(problem or replies.NO_CALL)]
        try:
            return [_move_of_object(fields, tools) for fields in replies.objects_in(said.text)]
        except BadInput as unusable:
            return [BadReply(str(unusable))]

    def _complete(self, history: History, aside: str, form: Form) -> Completion:
        """`aside` is said at the end of this prompt only."""
        while True:
            messages = history.messages()
            if aside:  # In the same message, because many chat templates want the roles to take turns.
                messages[-1]["content"] += f"\n\n{aside}"
            size = size_of(messages)
            try:
                said = self._chat.complete(messages, replace(form, max_tokens=self._reply_tokens))
            except ProviderError as error:
                if isinstance(error, ContextOverflow) and self._make_room(history, size // CHARS_PER_TOKEN):
                    continue
                if self._last is None:  # Rejecting the opening prompt means rejecting every episode.
                    raise ProviderDown(str(error)) from None
                raise
            self._spent.append(said)
            history.calibrate(size, said.prompt_tokens - _tool_tokens(form))
            if not (self._filled_the_context(said) and history.shrink()):
                return said

    def _filled_the_context(self, said: Completion) -> bool:
        """A local server then stops the reply short of its limit, at a round total. That is no fault of the model."""
        is_round = (said.prompt_tokens + said.completion_tokens + 2) % CONTEXT_STEP <= 4
        return said.cut_off and is_round and 0 < said.completion_tokens < min(self._reply_tokens, said.prompt_tokens)

    def _make_room(self, history: History, prompt_tokens: int) -> bool:
        """Halve the larger of the prompt and the room for a reply. A limit that the user set stays."""
        may_lower = self._options.max_tokens is None and self._reply_tokens >= 2 * SHORTEST_REPLY_TOKENS
        if (prompt_tokens >= self._reply_tokens or not may_lower) and history.shrink():
            return True
        if may_lower:
            self._reply_tokens //= 2
        return may_lower

    def _for_the_record(self, move: Move) -> Move:
        spent, self._spent = self._spent, []
        model = spent[-1].model if spent else None
        move = replace(move, reply=self._hide(move.reply), model=model, **total_usage(spent))
        if isinstance(move, Turn):
            return replace(move, thought=self._hide(move.thought))
        return replace(move, reason=self._hide(move.reason)[:LONGEST_REASON])


def _move_of_call(call: ToolCall, tools: list[Tool], thought: str) -> Move:
    try:
        action = replies.action_of_call(call.name, replies.arguments_in(call.arguments), tools)
    except BadInput as problem:
        return BadReply(str(problem), reply=str(call))
    return Turn(action, thought, reply=str(call))


def _move_of_object(fields: dict[str, Any], tools: list[Tool]) -> Move:
    reply = json.dumps(fields)
    try:
        action, thought = replies.action_in(fields)
        replies.refuse_tool_as_command(action, tools)
    except BadInput as problem:
        return BadReply(str(problem), reply=reply)
    return Turn(action, thought, reply=reply)


def _tool_tokens(form: Form) -> int:
    return sum(len(tool.model_dump_json()) for tool in form.tools) // CHARS_PER_TOKEN
