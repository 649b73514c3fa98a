import copy
import json

import pytest

from arena import Action, Episode
from arena.runs.reader import read_episodes
from arena.training.conversations import read_data
from tests.extras.training.support import arena, lines_of
from tests.llm.provider import tool_call


def play(tmp_path, *args, name="run"):
    arena("run", *args, "--out", path := tmp_path / f"{name}.jsonl")
    return path


def export(run, *args):
    arena("export", run, "--out", out := run.with_suffix(".chat"), *args)
    return lines_of(out)


def without_ids(message):
    """A provider chooses its own."""
    calls = [{"function": call["function"]} for call in message.get("tool_calls", ())]
    return {"role": message["role"], "content": message["content"], "tool_calls": calls}


def as_sent(message):
    """A provider takes a call's arguments as text."""
    sent = copy.deepcopy(without_ids(message))
    for call in sent["tool_calls"]:
        assert isinstance(call["function"]["arguments"], dict)
        call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
    return sent


@pytest.mark.parametrize(
    ("task", "style"),
    [("triage-3", []), ("triage-3", ["--reasoning"]), ("hunt-easy", ["--native-tools"]), ("soc-phishing", [])],
)
def test_a_conversation_is_word_for_word_what_a_model_with_the_same_actions_is_sent(tmp_path, provider, task, style):
    case = ["--task-ids", task, "--seeds", "3", "--blind"]
    [exported] = export(play(tmp_path, "--agent", "oracle", *case), *style)
    provider.script = [
        tool_call(**as_sent(each)["tool_calls"][0]["function"]) if "tool_calls" in each else each["content"]
        for each in exported["messages"]
        if each["role"] == "assistant"
    ]
    # Its own run is exported, since a box's clock and process times differ between two plays.
    model = ["--agent", "llm", "--api-url", provider.url, "--context-tokens", 10**6, *style]
    [again] = export(play(tmp_path, *model, *case, name="model"), *style)
    assert list(map(as_sent, again["messages"][:-1])) == list(map(without_ids, provider.requests[-1]["messages"]))
    assert again["messages"][-1] == exported["messages"][-1]
    assert again.get("tools") == provider.requests[-1].get("tools")
    assert again.keys() <= {"messages", "tools"}


def test_rewards_results_and_the_attackers_turn_change_nothing(tmp_path):
    run = play(tmp_path, "--agent", "oracle", "--task-ids", "T04", "selfplay-triage", "--seeds", "1", "--blind")
    header, *records = lines_of(run)
    for record in records:
        record["breakdown"]["missed"] = ["SECRET"]
        record["attacker_briefing"], record["score"] = "SECRET", 0.91234
        for step in record["steps"]:
            step |= {"reward": 0.91234, "active_threats": 91234, "thought": "SECRET"}
            if step["role"] == "attacker":
                step["args"]["narrative"] = "SECRET"
        record["steps"][-1]["stdout"] = "SECRET"
    (marked := tmp_path / "marked.jsonl").write_text("".join(json.dumps(line) + "\n" for line in [header, *records]))
    conversations = export(run)
    assert len(conversations) == 2
    assert export(marked) == conversations
    assert "craft_incident" not in str(conversations)


def test_only_episodes_that_scored_enough_are_kept(tmp_path):
    run = play(tmp_path, "--agent", "playbook", "--task-ids", "triage-4", "--seeds", "0-19")
    good = sum(record.score >= 0.9 for record in read_episodes(run))
    assert 0 < good < 20
    assert f": {good}. Left out {20 - good} that scored under" in arena("export", run, "--out", "good.jsonl")
    assert len(lines_of(tmp_path / "good.jsonl")) == good
    assert len(export(run, "--min-score", 0, "--unsolved")) == 20


@pytest.fixture(scope="module")
def coached(tmp_path_factory):
    return play(tmp_path_factory.mktemp("coached"), "--agent", "oracle", "--task-ids", "T04", "--seeds", "1")


def test_a_coached_episode_is_exported_as_one_that_works_blind(coached):
    [record], [exported] = read_episodes(coached), export(coached)
    assert record.stop_reason == "clean"
    with Episode(record.reset.updated(mode="blind")) as episode:
        assert episode.observation.briefing in exported["messages"][1]["content"]
        for reply in exported["messages"][2::2]:
            result = episode.step(Action.parse(json.loads(reply["content"]))).result
    assert (result.solved, result.stop_reason) == (True, "finished")


@pytest.mark.parametrize(
    ("header", "episode", "step", "reason"),
    [
        ({}, {}, {"command": "rm -rf /", "security_violation": "No."}, "a refused command"),
        ({}, {"solved": False, "score": 0.94}, {}, "not solved"),
        ({}, {"breakdown": {"damaged": ["auth.log"]}}, {}, "or damage"),
        ({}, {"breakdown": {"hints": 1}}, {}, "took a hint"),
        ({}, {}, {"interactive": True}, "used the keyboard"),
        ({}, {"stop_reason": "max_steps"}, {}, "did not play to the end"),
        ({}, {"refusal": "No."}, {"forced": True}, "did not play to the end"),
        ({}, {}, {"command": "echo " + "x" * 20_000}, "too long"),
        ({"agent": "llm"}, {}, {"thought": "It says that T04 is active."}, "may rest on coaching"),
    ],
)
def test_what_is_not_worth_copying_is_left_out(coached, tmp_path, header, episode, step, reason):
    first, record = lines_of(coached)
    record["steps"][0] |= step
    (tmp_path / "edited.jsonl").write_text(f"{json.dumps(first | header)}\n{json.dumps(record | episode)}\n")
    assert reason in arena("export", "edited.jsonl", "--reasoning", "--out", "data.jsonl", status=2)


def test_every_command_counts_a_duplicated_line_once(tmp_path):
    case = ["--agent", "oracle", "--task-ids", "triage-1"]
    run = play(tmp_path, *case, "--seeds", "0-1")
    run.write_bytes(run.read_bytes() + run.read_bytes().splitlines(keepends=True)[1])
    assert "All 3/3" in arena("run", *case, "--seeds", "0-2", "--out", run)
    assert "Episodes scored: 3" in arena("report", run)
    assert "3 of 3 episodes confirmed" in arena("replay", run)
    (tmp_path / "copy.jsonl").write_bytes(run.read_bytes())
    assert ": 3. Left out 5 that repeat" in arena("export", run, "copy.jsonl", "--out", "data.jsonl")


def test_test_seeds_are_kept_only_on_request(tmp_path):
    run = play(tmp_path, "--agent", "oracle", "--task-ids", "triage-1", "--seeds", "1000000000", "2000000000")
    assert "--test-seeds" in arena("export", run, "--out", "data.jsonl", status=2)
    assert list(tmp_path.glob("data*")) == []
    assert len(export(run, "--test-seeds")) == 2


def test_no_file_is_overwritten(tmp_path):
    run = play(tmp_path, "--agent", "oracle", "--task-ids", "triage-1")
    before = run.read_bytes()
    assert "already there" in arena("export", run, "--out", run, status=2)
    assert run.read_bytes() == before


def test_conversations_read_the_same_as_windows_saves_them(tmp_path):
    export(run := play(tmp_path, "--agent", "oracle", "--task-ids", "triage-1"))
    triage_data = run.with_suffix(".chat")
    (saved := tmp_path / "saved.jsonl").write_bytes(
        b"\xef\xbb\xbf" + triage_data.read_bytes().replace(b"\n", b"\r\n\r\n")
    )
    assert read_data(saved) == read_data(triage_data)
