"""One model playing one episode."""

from dataclasses import replace
from typing import Any

from arena.agents.base import BadReply, Turn
from arena.agents.llm.chat import Chat, Completion, Form
from arena.agents.llm.errors import ContextOverflow, ProviderDown, ProviderError
from arena.agents.llm.history import CHARS_PER_TOKEN, History
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.prompts import render
from arena.agents.llm.replies import THINKING, parse_native, parse_reply, refuse_tool_as_command, reply_schema
from arena.errors import BadInput
from arena.tools import offered_tools
from arena.wire import Action, Observation


class LLMAgent:
    def __init__(self, chat: Chat, options: LLMOptions) -> None:
        self._chat = chat
        self._options = options
        self._history: History | None = None
        self._reply: str | None = None
        self._action: Action | None = None
        self._reflection = ""

    def act(self, observation: Observation) -> Turn | BadReply:
        options, tools, native = self._options, observation.tools, self._options.native_tools
        form = self._form(observation)
        if self._history is None:
            room = options.context_tokens - options.max_tokens * (1 + options.reflect)
            room -= sum(len(tool.model_dump_json()) for tool in form.tools) // CHARS_PER_TOKEN
            self._history = History(observation, room, reasoning=options.reasoning, native=native)
        if self._reply is not None:
            self._history.add(self._reply, self._action, observation)
        completions = []
        if options.reflect and (self._reply is None or self._action):  # An unusable reply brings no new evidence.
            asking = render("reflect", earlier=self._reflection)
            completions.append(self._complete(self._history, asking, replace(form, schema=None, may_call=False)))
            self._reflection = THINKING.sub("", completions[0].text).strip() or self._reflection
        plan = render("reflected", reflection=self._reflection) if self._reflection else ""
        completions.append(completion := self._complete(self._history, plan, form))
        self._reply, self._action = completion.reply, None
        said: dict[str, Any] = {
            "reply": completion.reply,
            "prompt_tokens": sum(each.prompt_tokens for each in completions),
            "completion_tokens": sum(each.completion_tokens for each in completions),
        }
        try:
            action, thought = (
                parse_native(completion, tools) if native else parse_reply(completion.text, cut_off=completion.cut_off)
            )
            refuse_tool_as_command(action, tools)
        except BadInput as problem:
            return BadReply(str(problem), **said)
        self._reply, self._action = completion.text, action
        return Turn(action, f"{self._reflection}\n{thought}".strip(), **said)

    def _form(self, observation: Observation) -> Form:
        options, tools, shell = self._options, observation.tools, observation.shell
        if options.native_tools:
            return Form(tools=offered_tools(observation))
        return Form(reply_schema(tools, thought=options.reasoning, shell=shell) if options.json_schema else None)

    def _complete(self, history: History, aside: str, form: Form) -> Completion:
        """`aside` is said at the end of this prompt only."""
        while True:
            *earlier, last = history.messages()
            if aside:  # In the same message, because many chat templates want the roles to take turns.
                last["content"] += f"\n\n{aside}"
            try:
                return self._chat.complete([*earlier, last], form)
            except ProviderError as error:
                if isinstance(error, ContextOverflow) and history.shrink():
                    continue
                if self._reply is None:  # Refusing the opening prompt means refusing every episode.
                    raise ProviderDown(str(error)) from None
                raise
