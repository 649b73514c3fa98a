import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.agents.llm.replies import objects_in, parse_reply
from arena.agents.llm.schema import reply_schema
from arena.episode import Episode
from arena.errors import BadInput
from arena.records import Step
from arena.tracks.registry import opening_of
from arena.wire import Action, Reset, Tool


@pytest.mark.parametrize(
    ("reply", "command"),
    [
        ('{"command": "ps aux"}', "ps aux"),
        ('Sure!\n```json\n{"command": "ps aux"}\n```\nThat lists processes.', "ps aux"),
        ('<think>Maybe {"command": "rm x"}?</think>{"command": "ls"}', "ls"),
        ('Maybe {"command": "rm x"}?</think>{"command": "ls"}', "ls"),
        ('[THINK]{"command": "rm x"}?[/THINK]{"command": "ls"}', "ls"),
        ('<Thinking>{"command": "rm x"}</Thinking>\n{"command": "ls"}', "ls"),
        ('<|channel|>analysis<|message|>{"command": "rm x"}<|end|><|channel|>final<|message|>{"command": "ls"}', "ls"),
        ('I will send {"command": "ls"}:\n```json\n{"command": "ls"}\n```', "ls"),
        ('{"command": "grep \'</think>\' f"}', "grep '</think>' f"),
        ('{pid: 1} is odd. {"command": "ls"}', "ls"),
        ('Unlike awk {x: y {"command": "ls"}', "ls"),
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
        'Well. <thinking>Perhaps {"command": "rm x"}',
        '[THINK]Perhaps {"command": "rm x"}',
        'I could send {"command": "rm x"}, but better is {"command": "ls"}',
        "{'command': 'rm x'} or rather {'command': 'ls'}",
        '{"command": "rm x"} No, {"command": "l',
        '{"command": "rm -r /var',
        """{"command": "awk '{print $1}' /var""",
        '{"tool": "finish", "args": {"findings": ["a"',
        '{"a":' * 2000,
        '{"a":' * 2000 + '{"command": "ls',
    ],
    ids=lambda reply: reply[:40],
)
def test_refuses_a_reply_without_one_action(reply):
    with pytest.raises(BadInput):
        parse_reply(reply)


@pytest.mark.parametrize("form", ["{}\n{}", "[{}, {}]", "```json\n{}\n```\n```json\n{}\n```"])
def test_objects_with_no_prose_between_them_are_each_an_action(form):
    actions = [{"command": "ls"}, {"tool": "note", "args": {"command": "id"}}]
    assert objects_in(form.format(*map(json.dumps, actions))) == actions


def test_never_mends_a_command_that_was_cut_off():
    with pytest.raises(BadInput):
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
        "properties": {"verdict": {"$ref": "#/$defs/Verdict"}, "default": {"type": "string", "default": ""}},
        "$defs": {"Verdict": {"enum": ["clean", "compromised"]}},
    }
    schema = reply_schema([Tool(name="finish", description="", parameters=parameters)], thought=True)

    def valid(action):
        return jsonschema.Draft202012Validator(schema).is_valid({"thought": "", "action": action})

    finish = {"tool": "finish", "args": {"verdict": "clean", "default": None}}
    assert valid({"command": "ls"}) and valid(finish)
    assert not valid({"tool": "finish", "args": {"verdict": "fine", "default": None}})
    assert not valid({"tool": "dance", "args": {}})
    assert not valid({})
    reply = json.dumps({"thought": "Not {'command': 'rm x'}", "action": finish})
    assert parse_reply(reply) == (Action(tool="finish", args={"verdict": "clean"}), "Not {'command': 'rm x'}")


def test_every_tools_schema_keeps_the_rules_of_strict_mode_and_of_grammars():
    def check(part):
        assert not {"default", "maxLength", "maxItems", "allOf", "oneOf", "prefixItems"} & set(part)
        assert {"type", "anyOf", "$ref"} & set(part)
        if part.get("type") == "object":
            assert part["additionalProperties"] is False and part["required"] == list(part["properties"])
        inner = [*part.get("properties", {}).values(), *part.get("$defs", {}).values(), *part.get("anyOf", [])]
        for each in [*inner, part["items"]] if "items" in part else inner:
            check(each)

    for task in ("T01", "hunt-hard", "soc-apt", "supply-chain", "triage-1"):
        check(schema := reply_schema(opening_of(Reset(task_id=task)).tools, thought=False))
        assert "anyOf" not in schema
    for task in ("selfplay-triage", "selfplay-hunt"):
        with Episode(Reset(task_id=task)) as episode:
            check(reply_schema(episode.observation.tools, thought=False, shell=False))
