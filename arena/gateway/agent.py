"""A terminal agent as a run's player. It runs on this machine with the user's rights, once for each episode."""

import asyncio
import json
import logging
import math
import os
import re
import secrets
import shlex
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from threading import Event

from arena.agents.llm.hiding import hide, is_word
from arena.agents.llm.options import LLMOptions
from arena.episode import Episode
from arena.errors import ArenaError, BadInput, SetupError
from arena.gateway.command import AgentCommand
from arena.gateway.process import AgentProcess
from arena.gateway.prompt import SERVER_NAME, prompt_for
from arena.gateway.server import offering
from arena.runs.loop import Driver, Interrupted
from arena.runs.players import OWN_AGENT, Player

DEFAULT_TIMEOUT_S = 3600.0
POLL_S = 0.05
LAST_WORDS_S = 3  # After the episode's end, for the agent to read its last answer and write its own logs.
QUOTED_CHARS = 1_000
SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)

log = logging.getLogger(__name__)


def terminal_player(line: str, name: str | None, timeout_s: float | None, options: LLMOptions | None) -> Player:
    if options not in (None, LLMOptions()):
        raise BadInput("A terminal agent chooses its own model. Put the model options inside --agent-command.")
    timeout_s = DEFAULT_TIMEOUT_S if timeout_s is None else timeout_s
    if not 0 < timeout_s < math.inf:
        raise BadInput(f"--agent-timeout is a number of seconds above 0, not {timeout_s:g}.")
    command = AgentCommand.parse(line)
    agent = TerminalAgent(command, timeout_s)
    settings = {"agent_command": _without_keys(line, command), "agent_timeout": timeout_s}
    return Player(name or command.name, lambda reset: agent, settings=settings, policy=OWN_AGENT)


class TerminalAgent(Driver):
    def __init__(self, command: AgentCommand, timeout_s: float) -> None:
        self._command, self._timeout_s = command, timeout_s
        self._has_played = False

    def play(self, episode: Episode, stop: Event) -> None:
        """Once it has taken a step, it is scored however it ends. Otherwise it could void a bad episode."""
        steps = len(episode.transcript.steps)
        status, output = asyncio.run(self._run(episode, stop))
        has_acted = len(episode.transcript.steps) > steps
        self._has_played |= has_acted
        if episode.closed:
            return
        said = _without_keys(output, self._command).strip()[-QUOTED_CHARS:]
        ending = f" Its output ends: {said}" if said else ""
        why = "The agent exited before the end." if status == 0 else f"The agent's {self._timeout_s:g} s ran out."
        if status:
            how = f"exit status {status}" if status > 0 else f"signal {-status}, {signal.strsignal(-status)}"
            why = f"The agent crashed, with {how}."
            if not has_acted:  # Until it has taken any step, the next episode would most likely go the same way.
                raise (ArenaError if self._has_played else SetupError)(why + ending)
        if status != 0 or not has_acted:
            log.warning("%s %s seed %d is scored as it stands.%s", why, episode.reset.task, episode.reset.seed, ending)
        episode.settle()
        episode.transcript.steps[-1].thought = why + ending

    async def _run(self, episode: Episode, stop: Event) -> tuple[int | None, str]:
        """Its exit status, or None if it had to be ended, and its output."""
        path = f"/{secrets.token_hex(16)}/mcp"  # Other users of this machine can reach the port.
        with (
            tempfile.TemporaryDirectory(prefix="arena-agent-", ignore_cleanup_errors=True) as folder,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
            async with offering(episode, listener, path):
                process = self._start(Path(folder), url, prompt_for(episode.observation))
                try:
                    await _until(lambda: process.status is not None or episode.closed, self._timeout_s, stop)
                    if episode.closed:
                        await _until(lambda: process.status is not None, LAST_WORDS_S, stop)
                    status = process.status
                finally:
                    process.end()
        return status, process.output

    def _start(self, folder: Path, url: str, prompt: str) -> AgentProcess:
        programs, work, config, typed = (folder / name for name in ("bin", "work", "mcp.json", "input"))
        programs.mkdir()
        work.mkdir()
        (programs / "box.py").write_bytes(Path(__file__).with_name("box.py").read_bytes())
        # Many agents keep their own variables from the commands that they run.
        box = shlex.join([sys.executable, "-I", "-S", str(programs / "box.py")])
        (programs / "box").write_text(f'#!/bin/sh\nexport ARENA_MCP_URL={url}\nexec {box} "$@"\n')
        (programs / "box").chmod(0o700)
        config.write_text(json.dumps({"mcpServers": {SERVER_NAME: {"type": "http", "url": url}}}))
        typed.write_bytes(b"" if self._command.takes_prompt else prompt.encode())
        words = self._command.filled({"prompt": prompt.replace("\0", " "), "mcp_config": str(config), "mcp_url": url})
        search = os.pathsep.join([str(programs), os.environ.get("PATH", os.defpath)])
        environment = os.environ | {"PATH": search, "PWD": str(work), "ARENA_MCP_URL": url}
        try:
            with typed.open("rb") as stdin:
                return AgentProcess(words, work, environment, stdin)
        except OSError as error:
            raise SetupError(f"Cannot start {words[0]}: {error.strerror}. A script needs a #! line.") from None


async def _until(holds: Callable[[], bool], limit_s: float, stop: Event) -> None:
    deadline = time.monotonic() + limit_s
    while not holds() and time.monotonic() < deadline:
        if stop.is_set():
            raise Interrupted
        await asyncio.sleep(POLL_S)


def _without_keys(text: str, command: AgentCommand) -> str:
    """Those in the environment, and those that the command gives as NAME=value or as --name value."""
    given = [*os.environ.items(), *(word.partition("=")[::2] for word in command.words)]
    given += [(name, value) for name, value in pairwise(command.words) if re.fullmatch(r"--[\w-]+", name)]
    return hide(text, (value for name, value in given if SECRET_NAME.search(name) and not is_word(value)))
