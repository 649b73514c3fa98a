"""What a person types: a bash command, or a tool's name and its JSON args."""

import json
import re
from collections.abc import Container

import tree_sitter_bash
from tree_sitter import Language, Parser

from arena.errors import BadInput
from arena.wire import FINISH, Action

_BASH = Language(tree_sitter_bash.language())
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_][\w.-]*)""")
_LONGEST_PARSED = 5_000  # Anything longer was pasted whole, and tree-sitter's error recovery is quadratic.


def is_unfinished(text: str, tools: Container[str]) -> bool:
    """Whether the next line belongs to it, where no bash reads the lines."""
    # A real syntax error looks unfinished too, so an empty line sends it. In a heredoc, that line is data.
    if len(text) > _LONGEST_PARSED or (text.endswith("\n") and not _in_heredoc(text)):
        return False
    name, args = _split(text)
    if name in tools:
        return args.count("{") > args.count("}")
    continued = (len(text) - len(text.rstrip("\\"))) % 2 == 1
    return continued or Parser(_BASH).parse(f"{text}\n".encode(errors="replace")).root_node.has_error


def action_of(text: str, tools: Container[str]) -> Action:
    name, args = _split(text)
    if name in tools:
        try:
            return Action.parse({"tool": name, "args": json.loads(args or "{}")})
        except (ValueError, RecursionError):
            advice = "Put each name and text in double quotes, with a comma between two fields."
            raise BadInput(f"After {name} comes nothing, or one JSON object. {advice}") from None
    return FINISH if text.strip() == "exit" else Action.parse({"command": text.removesuffix("\n")})


def _in_heredoc(text: str) -> bool:
    return any(
        opening[1] not in map(str.strip, text[opening.end() :].split("\n")) for opening in _HEREDOC.finditer(text)
    )


def _split(text: str) -> tuple[str, str]:
    name, _, rest = text.strip().partition(" ")
    return name, rest
