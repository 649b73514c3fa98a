"""Scripted replies, and the manual's examples for Inspect."""

import json
import re
import shlex
import sys
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

import pytest
from inspect_ai.log import read_eval_log

from arena.tracks.oracle import Oracle
from arena.wire import FINISH
from tests.docs.blocks import blocks
from tests.llm.provider import Raw

MODEL = "openai-api/local/llama3.1"
SECTION = "docs/agents.md#inspect-ai"
COMMANDS = "".join(blocks(SECTION, "sh"))


def documented(word):
    """The manual's one command that holds `word`, without the program's name."""
    (line,) = [line for line in re.findall(r"^inspect (eval .*)", COMMANDS, re.MULTILINE) if word in line]
    return shlex.split(line)


def inspect_here(provider, arguments, status=0):
    """The command, without the seconds that it takes to import. Inspect keeps a client for each address it is given."""
    words = ["inspect", *arguments, "--model-base-url", provider.url, "--max-retries", "0"]
    with patch.multiple(sys, argv=words, excepthook=sys.excepthook), pytest.raises(SystemExit) as ended:
        entry_points(group="console_scripts")["inspect"].load()()
    assert ended.value.code == status


def only_log():
    (path,) = Path("logs").glob("*.eval")
    return read_eval_log(path)


def reply(*calls, text=None, ending=None, **usage):
    """Each call is a name and its arguments. Unlike the arena's client, OpenAI's wants every field of a completion."""
    made = [
        {
            "id": f"call{number}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for number, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": made or None}
    body = {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": "llama3.1",
        "choices": [{"index": 0, "message": message, "finish_reason": ending or ("tool_calls" if made else "stop")}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110} | usage,
    }
    return Raw(200, json.dumps(body))


def shell(command, **more):
    return "run_command", {"command": command, **more}


def oracle_calls(reset):
    """Without the shell commands that only read, which are slow and change no score."""
    oracle, calls = Oracle(reset, skips=lambda step: not (step.tool or step.fixes)), []
    while (action := oracle.act(None).action) is not FINISH:
        calls.append((action.tool, action.args) if action.tool else shell(action.command))
    return calls
