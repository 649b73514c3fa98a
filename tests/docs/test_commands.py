"""The shell blocks. Each runs from top to bottom in a folder of its own."""

import json
import re
import shlex
import shutil
import socket
import subprocess

import pytest

from tests.docs import cli
from tests.docs.blocks import ROOT
from tests.docs.pages import each_block
from tests.docs.reader import aimed_at, give_files, needs_server

ONLY_PARSED = (
    "^arena (audit|bench) ",  # Minutes at their smallest.
    "^arena serve ",  # Never ends.
    "^arena (export|train) | --agent hf ",  # Run by tests/training.
    " --(ray|backend docker|image|runtime) ",  # Prerequisite a cluster or an engine.
    " --interactive ",  # Waits for a person.
)
# They change the machine, start a server or run the tests. Only the paths that they name are checked.
NOT_RUN = (
    "sudo ",
    "echo kernel.",
    "--security-opt ",
    "llama-server ",
    "docker ",
    "scripts/push_space ",
    "scripts/install ",
    "scripts/test ",
    "-m tests.",
)


@each_block("sh", lambda code: "curl " not in code)
def test_commands(code, provider, tiny_runs):
    give_files(code)
    for words in filter(None, map(cli.words_of, code.replace("\\\n", " ").splitlines())):
        line = f"{' '.join(words)} "
        if line.startswith(NOT_RUN):
            assert [path for path in paths_in(words) if not (ROOT / path).exists()] == []
        elif words[0] == "cp":
            subprocess.run(words, check=True)
        elif words[0] not in cli.PROGRAMS:
            pytest.fail(f"{line}is no command of ours. Have this test run it, or add it to NOT_RUN.")
        elif any(re.search(pattern, line) for pattern in ONLY_PARSED):
            cli.parse(words)
        elif words[1] == "mcp":
            assert "threat-arena" in cli.greet_mcp(words[1:])
        else:
            assert cli.run(on_loopback(words, provider)), shlex.join(words)


@each_block("sh", lambda code: "curl " in code)
def test_curl(code, server):
    if missing := [name for name in ("curl", "jq") if name in code and not shutil.which(name)]:
        pytest.skip(f"needs {' and '.join(missing)}")
    assert all(needs_server(line) for line in code.splitlines() if "curl " in line)
    # By itself, curl takes a refusal for a success.
    strict = 'curl() { command curl --fail-with-body --noproxy "*" --write-out "\\n" "$@"; }\n'
    script = strict + aimed_at(server, code)
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [json.loads(line) for line in done.stdout.splitlines()]


def paths_in(words):
    scripts = [word for word in words if word.startswith(("scripts/", "tests/"))]
    return scripts + [f"{word.replace('.', '/')}.py" for word in words if word.startswith("tests.")]


def on_loopback(words, provider):
    """The last value of an option counts, and --api-url wins over every other way to name a provider."""
    options, words = cli.parse(words), list(words)
    if words[0] == "inference.py" or "llm" in (options.get("agent"), options.get("attacker")):
        words += ["--api-url", provider.url]
    if options.get("attacker_api_url"):
        words += ["--attacker-api-url", provider.url]
    if options.get("port"):
        with socket.create_server(("127.0.0.1", 0)) as free:
            words += ["--port", str(free.getsockname()[1])]
    return words
