"""The syntax tree that both parsers' output is converted to. Its integers are indexes into `Script.tokens`."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Pipeline:
    stages: tuple["Node", ...]
    background: bool = False


@dataclass(frozen=True)
class Block:
    """Commands that may each run, in order: a list, a group, or every branch of an `if`."""

    body: tuple["Node", ...]
    redirects: tuple[int, ...] = ()
    subshell: bool = False


@dataclass(frozen=True)
class Loop:
    """A `for` has a variable and items. The condition of a `while` is the start of its body."""

    body: Block
    variable: int | None = None
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Case:
    patterns: tuple[int, ...]
    subject: int
    body: Block


@dataclass(frozen=True)
class Function:
    name: int
    body: "Node"


Node = Command | Pipeline | Block | Loop | Case | Function


def assemble(items: Iterable[Node | str]) -> Block:
    """Group a flat run of commands, operators and `>wN` redirects by bash's precedence."""
    pipelines: list[list[Node]] = []
    background = set()
    joined = False
    for item in items:
        if not isinstance(item, str):
            if not joined:
                pipelines.append([])
            pipelines[-1].append(item)
        elif item == "&":
            background.add(len(pipelines) - 1)
        elif item.startswith(">w") and pipelines:
            pipelines[-1][-1] = Block((pipelines[-1][-1],), redirects=(int(item[2:]),))
        joined = bool(pipelines) and item in ("|", "|&")
    return Block(
        tuple(
            Pipeline(tuple(stages), index in background) if len(stages) > 1 or index in background else stages[0]
            for index, stages in enumerate(pipelines)
        )
    )
