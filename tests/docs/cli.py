"""The real command line, in this process."""

import json
import shlex
from unittest.mock import patch

from typer.main import get_command
from typer.testing import CliRunner

from arena.cli import app, inference
from arena.server.mcp import transports

PROGRAMS = {"arena": app, "inference.py": inference}
LAUNCHERS = ("scripts/with_docker", ".venv/bin/python")


def words_of(line):
    """Without its comment, and without whatever only starts the program."""
    words = shlex.split(line, comments=True)
    while words and words[0] in LAUNCHERS:
        del words[0]
    return ["arena", *words[1:]] if words[:1] == ["scripts/arena"] else words


def find_command(words):
    """The command that `words` name, and the words after its name."""
    command, rest = get_command(PROGRAMS[words[0]]), words[1:]
    while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
        assert rest[0] in command.commands, f"{shlex.join(words)}: there is no command {rest[0]}"
        command, rest = command.commands[rest[0]], rest[1:]
    return command, rest


def parse(words):
    """Its options by name. An unknown flag or a bad value raises."""
    command, rest = find_command(words)
    return command.make_context(words[0], rest).params


def run(words, typed=""):
    """The end of its input ends `arena play`, as Ctrl-D does."""
    done = CliRunner().invoke(PROGRAMS[words[0]], words[1:], input=typed, catch_exceptions=False)
    assert done.exit_code == 0, f"{shlex.join(words)}\n{done.output}"
    return done.stdout


def greet_mcp(args):
    """What the MCP server answers to a client's first message. It reads the real standard input, not the runner's."""
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "docs", "version": "1"}}
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    with patch.object(transports, "_read_line", side_effect=[hello.encode(), b""]):
        return run(["arena", *args])
