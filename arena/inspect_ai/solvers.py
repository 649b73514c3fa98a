"""Opening a sample's episode, and letting the model play it by the rules of `arena run`."""

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ModelOutput,
    execute_tools,
    get_model,
    trim_messages,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall

from arena.agents.base import BadReply
from arena.agents.llm.history import History
from arena.agents.llm.options import LLMOptions
from arena.errors import ArenaError
from arena.inspect_ai.session import episode_of, in_thread, start_episode
from arena.inspect_ai.tools import checked_tools, offered, unchecked_tool
from arena.runs.tool_play import answer

ONE_CALL = "This call was not run. Only the first call of a reply is."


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
            output = await get_model().generate(prompt, tools)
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


async def _answer(state: TaskState, output: ModelOutput) -> list[ChatMessage]:
    async def refuse(reason: str) -> str:
        return await in_thread(lambda: answer(episode_of(state), BadReply(reason)))

    if not output.message.tool_calls:
        cut_off = output.stop_reason == "max_tokens"
        reason = "the reply reached its token limit; be brief" if cut_off else "the reply calls no tool"
        return [ChatMessageUser(content=await refuse(reason))]
    call, *others = output.message.tool_calls
    answers: list[ChatMessage]
    if call.parse_error:
        answers = [_told(call, await refuse("the call's arguments are not one whole JSON object"))]
    else:
        # Through Inspect, so that the call is in its transcript and meets the user's approval policy.
        asking = output.message.model_copy(update={"tool_calls": [call]})
        answers, _ = await execute_tools([*state.messages[:-1], asking], [unchecked_tool(state, call.function)])
    return [*answers, *(_told(other, ONE_CALL) for other in others)]  # Providers want an answer to every call.


def _told(call: ToolCall, text: str) -> ChatMessageTool:
    return ChatMessageTool(content=text, tool_call_id=call.id, function=call.function)


async def _shortened(prompt: list[ChatMessage]) -> list[ChatMessage]:
    """Without its older turns. The log keeps them."""
    shorter = await trim_messages(prompt, preserve=0.5)
    if len(shorter) == len(prompt):
        raise ArenaError("The model's context is too small for the briefing and the tools.")
    return shorter
