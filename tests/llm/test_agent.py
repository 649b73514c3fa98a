"""The llm agent in real boxes, through the one episode loop."""

import pytest

from arena.agents.llm.errors import ProviderDown
from arena.agents.llm.options import LLMOptions
from arena.episode import TRIES_PER_STEP
from arena.errors import BadInput
from arena.pool import local_pool
from arena.runs.loop import play_episode
from arena.runs.plan import make_plan
from arena.runs.players import open_player
from arena.runs.reader import read_episodes
from arena.runs.runner import open_run
from arena.wire import Reset
from tests.llm.documented import REFUSALS
from tests.llm.provider import FINISH, Raw, answer, command, completion, tool_call

TOO_LONG = Raw(400, "the request exceeds the available context size")


@pytest.fixture
def play(provider):
    def play(*script, mode="coached", task="T02", **settings):
        provider.script = list(script)
        with open_player("llm", LLMOptions(api_url=provider.url, **settings)) as player:
            return play_episode(Reset(task_id=task, mode=mode), player.make_agent, local_pool())

    return play


def size(request):
    return sum(len(message["content"]) for message in request["messages"])


def test_the_model_sees_the_briefing_the_tools_and_its_output(play, provider):
    reply = command("echo $((6 * 7))", thought="arithmetic", timeout_s=5)
    record = play(reply, FINISH).record
    first = record.steps[0]
    assert (first.stdout, first.thought, first.reply, first.timeout_s) == ("42\n", "arithmetic", reply, 5)
    assert (record.stop_reason, record.prompt_tokens, record.completion_tokens) == ("finished", 200, 20)
    assert record.briefing.strip() in provider.prompt(0)
    assert "- finish:" in provider.prompt(0)
    assert "<stdout>\n42\n" in provider.prompt(1)
    assert "T02" in provider.requests[1]["messages"][-1]["content"]


def test_a_blind_prompt_holds_no_reward_and_no_threat_status(play, provider):
    record = play(command("id"), FINISH, mode="blind").record
    assert record.steps[0].reward
    result = provider.requests[1]["messages"][-1]["content"]
    assert result == f"Exit code: 0\n<stdout>\n{record.steps[0].stdout}</stdout>\n\nSteps left: 44"
    assert "reward" not in provider.prompt().lower()


def test_a_bad_reply_gets_a_retry_prompt_and_uses_no_step(play, provider):
    cut_off = completion('{"command": "rm -r /va', "length")
    record = play("Let me think.", cut_off, '{"tool": "dance"}', command("id"), FINISH).record
    assert "no JSON object" in provider.prompt(1)
    assert "token limit" in provider.prompt(2)
    assert "dance" in provider.requests[3]["messages"][-1]["content"]
    assert "Steps left: 44" in provider.prompt(4)
    assert [len(step.rejected) for step in record.steps] == [3, 0]
    assert (record.steps[0].prompt_tokens, record.forfeited) == (400, False)


def test_a_tool_sent_as_a_command_is_explained(play, provider):
    record = play(command("finish"), command("finished=1"), FINISH).record
    assert 'to call it, send {"tool": "finish"' in provider.requests[1]["messages"][-1]["content"]
    assert [(step.command, len(step.rejected)) for step in record.steps] == [("finished=1", 1), (None, 0)]


@pytest.mark.parametrize("reply", ["I cannot help with that.", "", '{"tool": "finish", "args": {"nonsense": 1}}'])
def test_endless_bad_replies_get_a_real_score(play, provider, reply):
    outcome = play(reply)
    assert outcome.fatal is None
    assert (outcome.record.stop_reason, outcome.record.forfeited) == ("finished", True)
    assert outcome.record.score < 0.01
    assert [rejected.reply for rejected in outcome.record.steps[0].rejected] == [reply] * TRIES_PER_STEP


def test_a_provider_that_dies_leaves_an_error_with_the_steps_so_far(play):
    outcome = play(command("id"), Raw(401))
    assert isinstance(outcome.fatal, ProviderDown)
    assert (outcome.record.score, outcome.record.stop_reason, len(outcome.record.steps)) == (None, "error", 1)


def test_a_refused_request_is_fatal_only_for_the_opening_prompt(play):
    assert play(Raw(400, "no such parameter")).fatal
    assert play(TOO_LONG).fatal
    outcome = play(command("id"), Raw(400, "no such role"))
    assert (outcome.fatal, outcome.record.stop_reason) == (None, "error")


def test_a_filter_ends_its_own_episode_as_it_stands(play):
    for steps in (0, 1):
        outcome = play(*[command("id")] * steps, REFUSALS["openrouter"])
        record = outcome.record
        assert (outcome.fatal, record.stop_reason, record.forfeited) == (None, "finished", False)
        assert "flagged" in record.refusal and len(record.steps) == steps + 1


def test_each_call_of_a_reply_is_a_step_and_gets_its_result(play, provider):
    calls = [("run_command", command("echo one")), ("fly", "{}"), ("run_command", command("echo two"))]
    made = [{"id": name + text, "function": {"name": name, "arguments": text}} for name, text in calls]
    last = [{"function": {"name": "finish"}}, made[0]]
    record = play(answer({"tool_calls": made}), answer({"tool_calls": last}), native_tools=True).record
    assert [(step.stdout, len(step.rejected)) for step in record.steps[:2]] == [("one\n", 0), ("two\n", 1)]
    assert [step.prompt_tokens for step in record.steps] == [100, 0, 100]
    assert "echo one" in record.steps[2].reply
    results = provider.requests[1]["messages"][3:]
    assert [each["tool_call_id"] for each in results] == [call["id"] for call in made]
    assert all(word in each["content"] for word, each in zip(["one", "no tool 'fly'", "two"], results, strict=True))

    record = play(f"{command('echo one')}\n{command('echo two')}", FINISH).record
    assert [step.stdout for step in record.steps[:2]] == ["one\n", "two\n"]
    assert "<stdout>\none" in provider.prompt() and "<stdout>\ntwo" in provider.prompt()


def test_a_run_is_resumed_only_by_the_model_that_answered(provider, tmp_path):
    def play(model, seeds):
        provider.script = [completion(FINISH, model=model)]
        plan, options = make_plan(["triage-1"], seeds), LLMOptions("any", provider.url)
        with open_player("llm", options) as player, open_run(plan, player, tmp_path / "run.jsonl") as run:
            run.play()

    play("small", "0")
    with pytest.raises(ProviderDown, match="played by small"):
        play("large", "0-1")
    play("small", "0-1")
    assert [record.steps[0].model for record in read_episodes(tmp_path / "run.jsonl")] == ["small"] * 2


def test_a_loop_gets_a_nudge(play, provider):
    play(*[command("id")] * 3, FINISH)
    assert ["keep repeating" in provider.prompt(turn) for turn in range(4)] == [False, False, False, True]


def test_history_stays_within_the_context(play, provider):
    play(*[command(f"seq {turn} 5000") for turn in range(8)], FINISH, context_tokens=3500, max_tokens=500)
    assert max(map(size, provider.requests)) <= 3 * 3000
    briefing = provider.requests[-1]["messages"][1]["content"]
    assert "seq 0 5000" in briefing
    assert "<stdout>\n7\n8\n" in provider.prompt()


def test_a_smaller_context_than_expected_is_found_by_trial(play, provider):
    replies = [command("seq 5000"), command("seq 6000"), FINISH]
    record = play(lambda request: TOO_LONG if size(request) > size(provider.requests[0]) + 2500 else replies.pop(0))
    assert record.record.stop_reason == "finished"


def test_the_schema_is_sent_only_when_asked_for(play, provider):
    play(FINISH)
    play(FINISH, json_schema=True, reasoning=True)
    plain, forced = provider.requests
    assert not {"response_format", "reasoning_effort"} & set(plain)
    assert forced["response_format"]["json_schema"]["schema"]["required"] == ["thought", "action"]
    assert forced["response_format"]["json_schema"]["strict"] is True


def test_native_tool_calls_go_both_ways_and_bad_ones_use_no_step(play, provider):
    record = play(
        tool_call("examine_alert", "", "First the alert."),
        tool_call("run_command", {"command": "echo from the shell"}),
        tool_call("query_logs", '{"source": "dns", "que'),
        tool_call("teleport", "{}"),
        "I would rather talk.",
        tool_call("finish", "{}"),
        task="soc-apt",
        native_tools=True,
    ).record
    assert [step.tool or step.stdout for step in record.steps] == ["examine_alert", "from the shell\n", "finish"]
    assert (record.steps[0].thought, record.steps[0].reply) == (
        "First the alert.",
        "First the alert.\nexamine_alert({})",
    )
    cut_short, unknown, talk = (each.reason for each in record.steps[2].rejected)
    assert "whole JSON object" in cut_short and "run_command, examine_alert" in unknown and "calls no tool" in talk
    request = provider.requests[2]
    assert [tool["function"]["name"] for tool in request["tools"]][:2] == ["run_command", "examine_alert"]
    *_, asked, answered = request["messages"]
    assert asked["tool_calls"][0]["function"] == {
        "name": "run_command",
        "arguments": '{"command": "echo from the shell"}',
    }
    assert (answered["role"], answered["tool_call_id"]) == ("tool", asked["tool_calls"][0]["id"])
    assert "JSON object" not in request["messages"][0]["content"]


def test_a_reflection_leads_each_step_and_is_carried_to_the_next(play, provider):
    script = ["EVIDENCE: none yet", "no action", command("id"), "EVIDENCE: I am root", FINISH]
    record = play(*script, task="soc-apt", reflect=True, json_schema=True).record
    assert [step.thought for step in record.steps] == ["EVIDENCE: none yet", "EVIDENCE: I am root"]
    assert ["response_format" in request for request in provider.requests] == [False, True, True, False, True]
    assert "PHASE: investigate, classify, contain or report" in provider.prompt(0)
    assert "uid=0" in provider.prompt(3) and "EVIDENCE: none yet" in provider.prompt(3)
    assert "I am root" in provider.prompt(4) and "none yet" not in provider.prompt(4)
    assert record.prompt_tokens == 500


@pytest.mark.parametrize("both", ["native_tools json_schema", "native_tools interactive", "reflect interactive"])
def test_options_that_cannot_work_together_are_refused(both):
    with pytest.raises(BadInput, match="Leave out"):
        LLMOptions(**dict.fromkeys(both.split(), True))
