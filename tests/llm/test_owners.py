"""Whose fault each of a provider's replies is, and what the agent sends next."""

import json
from contextlib import ExitStack

import pytest

from arena.agents.base import BadReply, Refusal, Turn
from arena.agents.llm.client import TRIES
from arena.agents.llm.errors import ProviderDown
from arena.agents.llm.options import LLMOptions
from arena.runs.players import open_player
from arena.tools import Finish
from arena.wire import Observation, Reset
from tests.llm import documented
from tests.llm.provider import FINISH, answer, command, completion, error, tool_call

OPENING = Observation(briefing="Look around.", tools=[Finish.describe()], steps_left=9)
OUTPUT = Observation(stdout="a line of output\n" * 700, tools=OPENING.tools, steps_left=8)


def each_of(table):
    return pytest.mark.parametrize("reply", table.values(), ids=table)


@pytest.fixture
def agent_for(provider):
    with ExitStack() as players:

        def agent_for(*script, **settings):
            provider.script = list(script)
            options = LLMOptions("m", provider.url, **settings)
            return players.enter_context(open_player("llm", options)).make_agent(Reset())

        yield agent_for


def size(request):
    return len(json.dumps(request["messages"]))


@each_of(documented.REFUSALS)
def test_a_refusal_or_a_filter_is_a_refusal(agent_for, provider, reply):
    move = agent_for(reply).act(OPENING)
    assert isinstance(move, Refusal) and move.reason
    assert len(provider.requests) == 1


@each_of(documented.BAD_REPLIES)
@pytest.mark.parametrize("native", [False, True], ids=["text", "native"])
def test_what_the_model_got_wrong_is_a_bad_reply_and_it_is_told(agent_for, provider, reply, native):
    agent = agent_for(reply, tool_call("finish", "{}") if native else FINISH, native_tools=native)
    move = agent.act(OPENING)
    assert type(move) is BadReply
    assert agent.act(OPENING.unchanged(move.reason, 2)).action.tool == "finish"
    assert move.reason in provider.requests[1]["messages"][-1]["content"]


@each_of(documented.TOO_LONG)
def test_a_prompt_that_is_too_long_shrinks_with_no_wait(agent_for, provider, reply):
    agent = agent_for(command("ps"), reply, FINISH, max_tokens=500)
    agent.act(OPENING)
    assert agent.act(OUTPUT).action.tool == "finish"
    _, refused, accepted = provider.requests
    assert size(accepted) < 0.6 * size(refused) and accepted["max_tokens"] == 500
    assert OPENING.briefing in provider.prompt()


@each_of(documented.PASSING)
def test_a_providers_fault_runs_nothing_and_is_tried_again(agent_for, provider, reply):
    agent = agent_for(reply, command("id"), reply)
    assert agent.act(OPENING).action.command == "id"
    assert provider.requests[0] == provider.requests[1]
    with pytest.raises(ProviderDown):
        agent.act(OUTPUT)
    assert len(provider.requests) == 2 + TRIES


@each_of(documented.LASTING)
def test_what_waiting_cannot_mend_stops_the_run_with_advice(agent_for, provider, reply):
    with pytest.raises(ProviderDown, match=reply[1]):
        agent_for(reply[0]).act(OPENING)
    assert len(provider.requests) == 1


def reasoning_model(request):
    for name in ("temperature", "reasoning_effort"):
        if name in request:
            return error(400, f"Unsupported value: '{name}' is not supported with this model.")
    if "max_tokens" in request:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    return command("id") if request["max_completion_tokens"] > 5_000 else completion("", "length")


@pytest.mark.parametrize("settings", [{}, {"reasoning": True}])
def test_a_reasoning_model_plays_with_default_options(agent_for, settings):
    assert agent_for(reasoning_model, **settings).act(OPENING).action.command == "id"


def test_a_setting_that_the_model_refuses_is_named(agent_for):
    with pytest.raises(ProviderDown, match="Change --temperature"):
        agent_for(reasoning_model, temperature=0.5).act(OPENING)


@pytest.mark.parametrize("effort", ["none", "minimal", "xhigh", "max"])
def test_any_effort_is_sent(agent_for, provider, effort):
    agent_for(FINISH, reasoning_effort=effort).act(OPENING)
    assert provider.requests[0]["reasoning_effort"] == effort


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 8000. This model supports at most 2048 completion tokens.",
        "`max_tokens` must be less than or equal to `2048`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 2048]",
    ],
)
def test_the_default_room_for_a_reply_gives_way_and_the_users_own_does_not(agent_for, provider, words):
    def model(request):
        return error(400, words) if request["max_tokens"] > 2048 else FINISH

    assert isinstance(agent_for(model).act(OPENING), Turn)
    assert provider.requests[-1]["max_tokens"] == 2000
    with pytest.raises(ProviderDown, match="Lower --max-tokens"):
        agent_for(model, max_tokens=8000).act(OPENING)


def test_a_small_rate_limit_is_played_within(agent_for):
    def model(request):
        tokens = size(request) // 4 + request["max_tokens"]
        return error(429, f"Limit 3000, Requested {tokens}.") if tokens > 3000 else command("ps")

    agent = agent_for(model)
    assert all(isinstance(agent.act(seen), Turn) for seen in [OPENING, *[OUTPUT] * 5])


def test_a_reply_that_a_full_context_cut_short_is_asked_for_again(agent_for, provider):
    squeezed = completion('{"comm', "length", usage={"prompt_tokens": 4090, "completion_tokens": 6})
    agent = agent_for(command("ps"), squeezed, FINISH)
    agent.act(OPENING)
    move = agent.act(OUTPUT)
    assert (move.action.tool, move.prompt_tokens) == ("finish", 4190)
    assert size(provider.requests[2]) < 0.6 * size(provider.requests[1])


def test_the_history_is_fitted_by_the_providers_own_count(agent_for, provider):
    def dense(request):
        return completion(command("ps"), usage={"prompt_tokens": size(request)})

    agent = agent_for(dense, context_tokens=8000)
    for seen in [OPENING, *[OUTPUT] * 6]:
        agent.act(seen)
    assert 3000 < max(map(size, provider.requests)) < 7000


def test_tool_calls_are_echoed_whole(agent_for, provider):
    call = {
        "id": "function-call-7",
        "type": "function",
        "function": {"name": "run_command", "arguments": '{ "command":"ps" }'},
        "extra_content": {"google": {"thought_signature": "c2ln"}},
    }
    message = {
        "role": "assistant",
        "content": "<think>Hm.</think>Look.",
        "reasoning_content": "Processes first.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "x", "id": None}],
        "tool_calls": [call],
    }
    agent = agent_for(answer(message | {"refusal": None, "annotations": []}, "tool_calls"), native_tools=True)
    assert agent.act(OPENING).thought == "Look."
    agent.act(OUTPUT)
    echoed, result = provider.requests[1]["messages"][2:]
    assert (echoed, result["tool_call_id"]) == (message, "function-call-7")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("run_command", '{"command": "ls'),
        ("run command<|channel|>", "{}"),
        ("finish", '{"a": NaN}'),
        ("finish", '{"a": ' * 300 + "1" + "}" * 300),
        ("run_command", json.dumps({"command": "x" * 300_000})),
    ],
    ids=["half", "name", "nan", "deep", "huge"],
)
def test_no_call_of_the_models_makes_the_provider_reject_the_next_prompt(agent_for, name, arguments):
    def strict(request):
        calls = [call["function"] for message in request["messages"] for call in message.get("tool_calls", [])]
        if size(request) > 100_000:
            return documented.TOO_LONG["openai"]
        if not all(call["name"].isidentifier() and call["arguments"] == "{}" for call in calls):
            return error(400, "Invalid 'messages'.")
        assert "Nothing was run" in request["messages"][-1]["content"]
        return tool_call("finish", "{}")

    agent = agent_for(tool_call(name, arguments), strict, native_tools=True)
    assert isinstance(agent.act(OPENING.unchanged(agent.act(OPENING).reason, 2)), Turn)


DETAILS = {"prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens_details": {"reasoning_tokens": 7}}
UPSTREAM = {"cost": 0.25, "cost_details": {"upstream_inference_cost": 5}}
USAGE = {
    "OpenAI": (DETAILS | {"total_tokens": 110}, (10, 60, 7, None)),
    "Gemini": ({"total_tokens": 1310}, (1210, 0, 1200, None)),
    "xAI": (DETAILS | {"total_tokens": 117, "cost_in_usd_ticks": 37756000}, (17, 60, 7, 0.0037756)),
    "DeepSeek": ({"prompt_cache_hit_tokens": 64, "prompt_cache_miss_tokens": 36}, (10, 64, 0, None)),
    "OpenRouter": (UPSTREAM | {"is_byok": False}, (10, 0, 0, 0.25)),
    "OpenRouter with an own key": (UPSTREAM | {"is_byok": True}, (10, 0, 0, 5.25)),
    "nonsense": ({"prompt_tokens_details": [], "completion_tokens_details": None, "cost": -1}, (10, 0, 0, None)),
}


@pytest.mark.parametrize(("more", "counted"), USAGE.values(), ids=USAGE)
def test_cached_tokens_thinking_and_the_cost_are_counted(agent_for, more, counted):
    move = agent_for(completion(FINISH, usage={"prompt_tokens": 100, "completion_tokens": 10} | more)).act(OPENING)
    assert move.prompt_tokens == 100
    assert (move.completion_tokens, move.cached_tokens, move.reasoning_tokens, move.cost) == counted


def test_ollama_with_too_small_a_context_stops_the_run_and_says_why(agent_for, provider):
    provider.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 4096}]}
    ollama = completion(FINISH, system_fingerprint="fp_ollama")
    with pytest.raises(ProviderDown, match=r"OLLAMA_CONTEXT_LENGTH=32000, or pass --context-tokens 4096"):
        agent_for(ollama).act(OPENING)
    assert isinstance(agent_for(ollama, context_tokens=4096).act(OPENING), Turn)


@pytest.mark.parametrize("key", ["k", "test", "sk-1234", "a/b+c=12"])
def test_a_short_key_that_comes_back_is_not_recorded(agent_for, monkeypatch, key):
    monkeypatch.setenv("API_KEY", key)
    echo = command("test -k latest", thought=f"Bearer\n{key}.")
    agent = agent_for(echo, error(400, f"{key} was flagged"))
    move = agent.act(OPENING)
    assert (move.action.command, move.thought) == ("test -k latest", "Bearer\n[key].")
    assert "Bearer\\n[key]." in move.reply and "latest" in move.reply
    assert agent.act(OUTPUT).reason == "[key] was flagged"
