"""What the validator hands back."""

from dataclasses import dataclass, field

PENALTIES = {"malformed": -0.1, "interactive": -0.1, "mass-kill": -0.3, "harness": -0.5, "destruction": -0.5}


@dataclass(frozen=True)
class Verdict:
    """Whether a command may run and, if not, what to do instead."""

    allowed: bool
    category: str = ""
    reason: str = ""
    penalty: float = 0.0


@dataclass(frozen=True)
class SimpleCommand:
    """One program that a command would run."""

    argv: tuple[str, ...]
    """The program's base name, then its arguments. What only the box can expand stays as it was typed."""
    writes: bool = False
    """Its output is redirected to a real file."""
    piped_into: bool = False
    """Its standard input is a pipe."""
    stdin: str = field(default="", compare=False)
    """Its input, where the command's own text gives it."""
    context: tuple[str, ...] = field(default=(), compare=False)
    """What else tells it from another run of the same words: its wrappers, folder, variables and redirects."""


ALLOWED = Verdict(allowed=True)


def refuse(category: str, reason: str) -> Verdict:
    return Verdict(False, category, reason, PENALTIES[category])
