"""A terminal agent's command line. It is split into words once, and no shell ever reads it or the prompt."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.errors import BadInput

EXAMPLE = "--agent-command 'my-cli {prompt}'"
PLACEHOLDER = re.compile(r"(?<!\$)\{([a-zA-Z_-]+)\}")
NAMES = ("prompt", "mcp_config", "mcp_url")
# Inside a longer word, such as the script of `sh -c`, the prompt could be read as code.
PROMPT_ALONE = re.compile(r"(--?[\w-]+=)?\{prompt\}")
OPERATOR = re.compile(r"\|\|?|&&?|;|[0-9&]?(>>?|<)[^<>\s]*")


@dataclass(frozen=True)
class AgentCommand:
    words: tuple[str, ...]

    @classmethod
    def parse(cls, line: str) -> Self:
        """The agent starts in an empty folder, so the paths that the user meant are made absolute here."""
        try:
            words = [os.path.expanduser(word) for word in shlex.split(line)]  # noqa: PTH111
        except ValueError as error:
            raise BadInput(f"Cannot read --agent-command: {error}. Write it as in {EXAMPLE}.") from None
        if not words:
            raise BadInput(f"--agent-command is empty. Write it as in {EXAMPLE}.")
        for word in words:
            _check(word)
        if (program := shutil.which(words[0])) is None:
            fix = "To set a variable, begin with env." if "=" in words[0] else "Install it, or give its path."
            raise BadInput(f"--agent-command starts {words[0][:80]!r}, which is no program here. {fix}")
        return cls((str(Path(program).absolute()), *map(_from_anywhere, words[1:])))

    @property
    def name(self) -> str:
        """Of `python my_agent.py`, the script's."""
        scripts = (word for word in self.words[1:2] if os.path.isfile(word))  # noqa: PTH113
        return Path(next(scripts, self.words[0])).name

    @property
    def takes_prompt(self) -> bool:
        return any("{prompt}" in word for word in self.words)

    def filled(self, values: Mapping[str, str]) -> list[str]:
        return [PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word) for word in self.words]


def _check(word: str) -> None:
    if OPERATOR.fullmatch(word):
        raise BadInput(f"No shell reads --agent-command, so {word[:40]!r} would be an argument. Put it in a script.")
    if "{prompt}" in word and not PROMPT_ALONE.fullmatch(word):
        raise BadInput(
            "{prompt} must be an argument of its own, so that it stays text. "
            """To use a shell, write: sh -c 'my-cli "$1"' sh {prompt}"""
        )
    if (found := PLACEHOLDER.fullmatch(word)) and found[1] not in NAMES:
        raise BadInput(f"--agent-command has no {word[:40]}. Choose from {', '.join(f'{{{name}}}' for name in NAMES)}.")


def _from_anywhere(word: str) -> str:
    """A bare word such as `run` stays as it is, even if a file has that name, and so does `.`."""
    option, path = found.groups() if (found := re.fullmatch(r"(--[\w-]+=)(.+)", word)) else ("", word)
    is_meant = path != "." and ("/" in path or "." in path) and os.path.exists(path)  # noqa: PTH110
    return f"{option}{Path(path).absolute()}" if is_meant else word
