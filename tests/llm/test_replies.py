import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.agents.llm.replies import parse_reply, reply_schema
from arena.errors import BadInput
from arena.records import Step
from arena.tracks.host.tools import Finish
from arena.wire import Action, Tool


@pytest.mark.parametrize(
    ("reply", "command"),
    [
        ('{"command": "ps aux"}', "ps aux"),
        ('Sure!\n```json\n{"command": "ps aux"}\n```\nThat lists processes.', "ps aux"),
        ('<think>Maybe {"command": "rm x"}?</think>{"command": "ls"}', "ls"),
        ('Maybe {"command": "rm x"}?</think>{"command": "ls"}', "ls"),
        ('{"command": "ls"}\n{"command": "rm x"}', "ls"),
        ('The file holds {"a": 1}. {"command": "ls"}', "ls"),
        ("""Try awk '{print $1}': {"command": "awk '{print $2}' f",}""", "awk '{print $2}' f"),
        ("{'command': 'ls -la'}", "ls -la"),
        ('{command: "ls"}', "ls"),
        ('[{"command": "ls"}]', "ls"),
        ('{"action": {"command": "ls"}}', "ls"),
        ('{"command": "cat <<E\nhi\nE"}', "cat <<E\nhi\nE"),
        (r'{"command": "find / -exec ls {} \;"}', r"find / -exec ls {} \;"),
        ('{"command": "grep "a b" f"}', 'grep "a b" f'),
        ('{"command": "ls", "tool": null, "args": null, "confidence": 1}', "ls"),
        (r'{"command": "echo \ud800"}', "echo ?"),
    ],
)
def test_finds_the_command(reply, command):
    assert parse_reply(reply)[0] == Action(command=command)


def test_reads_tools_thoughts_and_timeouts():
    assert parse_reply('{"thought": "done", "tool": "finish", "args": {"verdict": "clean"}}') == (
        Action(tool="finish", args={"verdict": "clean"}),
        "done",
    )
    assert parse_reply('{"command": "sleep 40", "timeout_s": 60}')[0].timeout_s == 60


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "ps aux",
        '{"thought": "hm"}',
        '{"command": " "}',
        '{"command": ["ls"]}',
        '{"command": "ls", "tool": "finish"}',
        '<think>Perhaps {"command": "rm x"}',
        '{"a":' * 2000,
    ],
    ids=lambda reply: reply[:40],
)
def test_refuses_a_reply_without_one_action(reply):
    with pytest.raises(BadInput):
        parse_reply(reply)


def test_never_mends_a_command_that_was_cut_off():
    with pytest.raises(BadInput, match="token limit"):
        parse_reply('{"command": "rm -r /var', cut_off=True)
    assert parse_reply('{"command": "ls"} This lists the', cut_off=True)[0].command == "ls"


@settings(deadline=None)
@given(st.lists(st.sampled_from([*'{}[]":,\\\n', '"command"', '"tool"', '"args"', "\\ud800", "1e999"]) | st.text()))
def test_any_reply_is_refused_or_can_be_saved(pieces):
    try:
        action, thought = parse_reply("".join(pieces))
    except BadInput:
        return
    Step(**action.model_dump(), thought=thought).model_dump_json()


def test_the_schema_admits_commands_and_each_tool_with_its_args():
    parameters = {
        "properties": {"verdict": {"$ref": "#/$defs/Verdict"}},
        "$defs": {"Verdict": {"enum": ["clean", "compromised"]}},
    }
    schema = reply_schema([Tool(name="finish", description="", parameters=parameters)], thought=False)
    valid = jsonschema.Draft202012Validator(schema).is_valid
    assert valid({"command": "ls"})
    assert valid({"tool": "finish", "args": {"verdict": "clean"}})
    assert not valid({"tool": "finish", "args": {"verdict": "fine"}})
    assert not valid({"tool": "dance", "args": {}})
    assert not valid({})


def test_the_schema_has_no_size_limit_that_would_break_a_grammar():
    args = reply_schema([Finish.describe()], thought=False)["anyOf"][1]["properties"]["args"]
    findings = args["properties"]["findings"]
    assert findings["items"] == {"type": "string"}
    assert "maxItems" not in findings
