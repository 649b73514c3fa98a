"""Parse a skeleton with bashlex."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bashlex

from validator.parsing.tree import Block, Command, Function, Loop, Node, assemble

# bashlex's parses share an end-of-file token, which its error recovery writes to.
_LOCK = threading.Lock()


def parse(skeleton: str) -> Block | None:
    try:
        with _LOCK:
            # bashlex parses one line at a time. The braces make the whole text one command, and -1 leaves words alone.
            text = f"{{ {skeleton}\n}}"
            group = bashlex.parsesingle(text, expansionlimit=-1)
        return _block(group.list) if group.kind == "compound" and group.pos[1] == len(text) else None
    except Exception:  # it fails with ParsingError, NotImplementedError, AssertionError, TypeError and more
        return None


def _index(word: Any) -> int:
    return int(word.word.value[1:])


def _block(nodes: list[Any]) -> Block:
    return assemble(item for node in nodes for item in _flatten(node))


def _flatten(node: Any) -> Iterator[Node | str]:
    match node.kind:
        case "command":
            yield Command(tuple(map(_index, node.parts)))
        case "list" | "pipeline":
            for part in node.parts:
                yield from _flatten(part)
        case "operator":
            yield node.op
        case "pipe":
            yield node.pipe
        case "compound":
            first = node.list[0]
            if first.kind == "reservedword":
                yield replace(_block(node.list), subshell=first.word == "(")
            else:
                yield from _flatten(first)
            yield from (f">w{_index(redirect.output)}" for redirect in node.redirects)
        case "if":
            yield _block(node.parts)
        case "while" | "until":
            yield Loop(_block(node.parts))
        case "for":
            variable, *items = (_index(part) for part in node.parts if part.kind == "word")
            yield Loop(_block(node.parts), variable, tuple(items))
        case "function":
            yield Function(_index(node.name), _block([node.body]))
