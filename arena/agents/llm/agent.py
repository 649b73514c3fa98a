"""One model playing one episode."""

from arena.agents.base import ProviderError, Turn
from arena.agents.llm.chat import Chat, Completion
from arena.agents.llm.errors import ContextOverflow, ProviderDown, UnusableReply
from arena.agents.llm.history import History
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.replies import parse_reply, refuse_tool_as_command, reply_schema
from arena.errors import BadInput
from arena.wire import Action, Observation, Tool


class LLMAgent:
    """After `UnusableReply`, call `act` again with the reason as the observation's `stderr`."""

    def __init__(self, chat: Chat, options: LLMOptions) -> None:
        self._chat = chat
        self._options = options
        self._history: History | None = None
        self._reply: str | None = None
        self._action: Action | None = None

    def act(self, observation: Observation) -> Turn:
        options = self._options
        if self._history is None:
            room = options.context_tokens - options.max_tokens
            self._history = History(observation, room, reasoning=options.reasoning)
        if self._reply is not None:
            self._history.add(self._reply, self._action, observation)
        completion = self._complete(self._history, observation.tools)
        self._reply, self._action = completion.text, None
        tokens = completion.prompt_tokens, completion.completion_tokens
        try:
            action, thought = parse_reply(completion.text, cut_off=completion.cut_off)
            refuse_tool_as_command(action, observation.tools)
        except BadInput as problem:
            raise UnusableReply(str(problem), completion.text, *tokens) from None
        self._action = action
        return Turn(action, thought, completion.text, *tokens)

    def _complete(self, history: History, tools: list[Tool]) -> Completion:
        schema = reply_schema(tools, thought=self._options.reasoning) if self._options.json_schema else None
        while True:
            try:
                return self._chat.complete(history.messages(), schema)
            except ProviderError as error:
                if isinstance(error, ContextOverflow) and history.shrink():
                    continue
                if self._reply is None:  # Refusing the opening prompt means refusing every episode.
                    raise ProviderDown(str(error)) from None
                raise
