"""Rule-based agents are written as generators, which yield a turn and are sent what came of it."""

import re
import shlex
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

from arena.agents.base import Turn
from arena.errors import BadInput
from arena.wire import FINISH, Action, Observation

T = TypeVar("T")
Script = Generator[Turn, Observation, T]

FILES_PER_READ = 6


class Scripted:
    def __init__(self, script: Callable[[Observation], Script[None]]) -> None:
        """`script` is given the first observation. When it ends, the agent finishes."""
        self._begin = script
        self._script: Script[None] | None = None

    def act(self, observation: Observation) -> Turn:
        try:
            if self._script:
                return self._script.send(observation)
            self._script = self._begin(observation)
            return next(self._script)
        except StopIteration:
            return Turn(FINISH)


def run(command: str, thought: str = "") -> Script[list[str]]:
    """The lines that it prints."""
    observation = yield Turn(Action(command=command), thought)
    return observation.stdout.splitlines()


def call(tool: str, /, **args: object) -> Script[str]:
    """What the tool prints."""
    observation = yield Turn(Action(tool=tool, args=args))
    return observation.stdout


def has_tool(observation: Observation, name: str) -> bool:
    return any(tool.name == name for tool in observation.tools)


def require_tool(observation: Observation, name: str, track: str) -> None:
    if not has_tool(observation, name):
        raise BadInput(f"This agent plays only {track} tasks. Choose them with --task-ids; `arena tasks` lists them.")


def run_together(commands: Iterable[str], thought: str = "") -> Script[None]:
    """In one step, so that the box's clock does not move between them."""
    if command := "; ".join(dict.fromkeys(commands)):
        yield from run(command, thought)


def read_files(paths: Sequence[str], thought: str = "") -> Script[dict[str, str]]:
    texts: dict[str, str] = {}
    batches = [paths[start : start + FILES_PER_READ] for start in range(0, len(paths), FILES_PER_READ)]
    while batches:
        batch = batches.pop(0)
        observation = yield Turn(Action(command=f"tail -v -n +1 {shlex.join(batch)}"), thought)
        if observation.truncated and len(batch) > 1:
            batches += [batch[::2], batch[1::2]]
        else:
            sections = re.split(r"^==> (.*) <==\n", observation.stdout, flags=re.MULTILINE)
            texts |= dict(zip(sections[1::2], sections[2::2], strict=True))
    return texts


def report(findings: Iterable[str]) -> Script[None]:
    """Finish. The host is clean if nothing was found."""
    found = list(dict.fromkeys(findings))
    args = {"verdict": "compromised" if found else "clean", "findings": found}
    yield Turn(Action(tool="finish", args=args), "I report what I found.")
