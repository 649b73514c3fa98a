"""Reading a person's next action."""

import json
import readline  # noqa: F401  (importing it gives input() line editing and history)
from collections.abc import Container

import tree_sitter_bash
from tree_sitter import Language, Parser

from arena.agents.base import FINISH
from arena.cli.console import out
from arena.errors import BadInput
from arena.wire import Action, Observation

BASH = Parser(Language(tree_sitter_bash.language()))


def read_action(observation: Observation) -> Action:
    """A bash command, or a tool's name and its JSON args, over as many lines as it takes."""
    tools = {tool.name for tool in observation.tools}
    text = ""
    while not text.strip():
        try:
            text = _read_lines(f"[{observation.steps_left} steps left] # ", tools)
        except KeyboardInterrupt:
            out.print("\nType finish, or press Ctrl-D, to end the episode.", style="dim")
        except EOFError:
            out.print()
            return FINISH
    name, args = _split(text)
    if name in tools:
        try:
            return Action.parse({"tool": name, "args": json.loads(args or "{}")})
        except ValueError as error:
            raise BadInput(f"After {name} comes nothing, or one JSON object ({error}).") from None
    return FINISH if name == "exit" else Action.parse({"command": text})


def _read_lines(prompt: str, tools: Container[str]) -> str:
    text = input(prompt)
    while _is_open(text, tools):
        try:
            line = input("> ")
        except EOFError:
            break
        # A real syntax error looks unfinished too, so an empty line sends it. In a heredoc, that line is data.
        if not line and "<<" not in text:
            break
        text += f"\n{line}"
    return text


def _is_open(text: str, tools: Container[str]) -> bool:
    name, args = _split(text)
    if name in tools:
        return args.count("{") > args.count("}")
    continued = (len(text) - len(text.rstrip("\\"))) % 2 == 1
    return continued or BASH.parse(f"{text}\n".encode(errors="replace")).root_node.has_error


def _split(text: str) -> tuple[str, str]:
    name, _, rest = text.strip().partition(" ")
    return name, rest
