"""Opening a sample's episode, and letting the model play it by the rules of `arena run`."""

from dataclasses import replace

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ModelOutput,
    StopReason,
    execute_tools,
    get_model,
    trim_messages,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo

from arena.agents.base import BadReply, Refusal
from arena.agents.llm import replies
from arena.agents.llm.agent import LONGEST_REASON
from arena.agents.llm.errors import ProviderError
from arena.agents.llm.faults import MALFORMED, Fault, fault_in_error
from arena.agents.llm.history import History
from arena.agents.llm.options import LLMOptions
from arena.errors import ArenaError
from arena.inspect_ai.logs import reply_in
from arena.inspect_ai.session import episode_of, in_thread, start_episode
from arena.inspect_ai.tools import checked_tools, offered, unchecked_tool
from arena.runs.tool_play import answer

TRIES_WHEN_BROKEN_OFF = 3
STOP_REASONS: dict[Fault, StopReason] = {
    Fault.REFUSAL: "content_filter",
    Fault.TOO_LONG: "model_length",
    Fault.MALFORMED: "stop",
}


@solver
def open_episode() -> Solver:
    """The task's setup, which also runs before a solver of the user's own."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode = await start_episode(state)
        history = History(episode.observation, LLMOptions.context_tokens, reasoning=False, native=True)
        system, briefing = (message["content"] for message in history.messages())
        state.tools = checked_tools(state)
        state.messages = [ChatMessageSystem(content=system), ChatMessageUser(content=briefing, source="input")]
        return state

    return solve


@solver
def play_episode() -> Solver:
    """Inspect's own loop would stop at the first reply with no call, and would answer wrong calls itself."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode, tools, prompt = episode_of(state), offered(state), list(state.messages)
        while not episode.observation.done:
            output = await _generate(prompt, tools)
            if output.stop_reason == "model_length":
                prompt = await _shortened(prompt)
                continue
            state.output = output
            state.messages.append(output.message)
            answers = await _answer(state, output)
            state.messages.extend(answers)
            prompt += [output.message, *answers]
        return state

    return solve


async def _generate(prompt: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
    """Inspect raises some refusals and malformed calls as errors, and passes on replies that broke off."""
    for _ in range(TRIES_WHEN_BROKEN_OFF):
        try:
            output = await get_model().generate(prompt, tools)
        except Exception as error:
            cause = error.__cause__ if hasattr(error, "provider_message") else error  # Its own text holds the prompt.
            words = f"{cause} {getattr(cause, 'body', '')}"
            fault = fault_in_error(getattr(error, "status_code", None) or 0, words)
            if fault not in STOP_REASONS:
                raise
            return ModelOutput.from_content(get_model().name, f"({cause})", STOP_REASONS[fault], error=str(cause))
        if output.choices and (output.stop_reason != "unknown" or _refusal(output)):
            return output
        if MALFORMED.search(output.completion):
            return output.model_copy(update={"error": output.completion})
    raise ProviderError(f"The provider broke off {TRIES_WHEN_BROKEN_OFF} replies in a row, so none was run.")


def _refusal(output: ModelOutput) -> str | None:
    parts = [] if isinstance(output.message.content, str) else output.message.content
    if output.stop_reason == "content_filter" or any(part.type == "text" and part.refusal for part in parts):
        return output.completion or "The provider's filter stopped the reply."
    return None


def _unusable(output: ModelOutput) -> BadReply | None:
    if refusal := _refusal(output):
        return Refusal(refusal)
    if output.error:
        return BadReply(f"{replies.MALFORMED}: {output.error[:LONGEST_REASON]}")
    if output.stop_reason == "max_tokens":
        return BadReply(replies.CUT_OFF)
    return None if output.message.tool_calls else BadReply(replies.NO_CALL)


async def _answer(state: TaskState, output: ModelOutput) -> list[ChatMessage]:
    """Each call is a step, in order. Providers want an answer to every one."""

    async def turn_down(reply: BadReply) -> str:
        return await in_thread(lambda: answer(episode_of(state), reply))

    calls = output.message.tool_calls or []
    if unusable := _unusable(output):
        text = await turn_down(replace(unusable, reply=reply_in(output)))
        return [_told(call, text) for call in calls] or [ChatMessageUser(content=text)]
    answers: list[ChatMessage] = []
    for call in calls:
        if call.parse_error:
            answers.append(_told(call, await turn_down(BadReply(replies.NO_OBJECT))))
        else:
            # Through Inspect, so that the call is in its transcript and meets the user's approval policy.
            asking = output.message.model_copy(update={"tool_calls": [call]})
            told, _ = await execute_tools([*state.messages[:-1], asking], [unchecked_tool(state, call.function)])
            answers += told
    return answers


def _told(call: ToolCall, text: str) -> ChatMessageTool:
    return ChatMessageTool(content=text, tool_call_id=call.id, function=call.function)


async def _shortened(prompt: list[ChatMessage]) -> list[ChatMessage]:
    """Without its older turns. The log keeps them."""
    shorter = await trim_messages(prompt, preserve=0.5)
    if len(shorter) == len(prompt):
        raise ArenaError("The model's context is too small for the briefing and the tools.")
    return shorter
