"""Reading a person's next action."""

import readline  # noqa: F401  (importing it gives input() line editing and history)
from collections.abc import Container

from arena.console import out
from arena.typed import action_of, is_unfinished
from arena.wire import FINISH, Action, Observation


def read_action(observation: Observation) -> Action:
    """Over as many lines as it takes."""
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
    return action_of(text, tools)


def _read_lines(prompt: str, tools: Container[str]) -> str:
    text = input(prompt)
    while is_unfinished(text, tools):
        try:
            text += f"\n{input('> ')}"
        except EOFError:
            break
    return text
