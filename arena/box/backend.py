"""The interface that each back end implements."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.errors import BoxError
from threats.machine import Machine

Progress = Callable[[str], None]


def announce(stage: str) -> None:
    """The progress of a build that nobody asked for ahead, so that no reset takes minutes without a word."""
    print(f"Building the box image, once: {stage}", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Prerequisite:
    name: str
    ok: bool
    detail: str
    fix: str


class Link(Protocol):
    """The connection to one supervisor. Its box lives exactly as long as this does."""

    slowdown: int  # The supervisor's limits on time are so many times as long.

    def send(self, data: bytes, timeout_s: float) -> None:
        """`timeout_s` also bounds the wait for the answer."""

    def send_aside(self, data: bytes) -> None:
        """Send Ctrl-C or a packet, even while another thread waits for an answer."""

    def read_line(self) -> bytes: ...

    def why_lost(self) -> BoxError:
        """`BoxWrecked` if something in the box has ended the supervisor. Otherwise the machine is at fault."""

    def why_silent(self) -> BoxError:
        """The same, for a supervisor that has not answered in time."""

    def close(self) -> None: ...


class Backend(Protocol):
    name: str

    def prerequisites(self) -> list[Prerequisite]: ...

    def prepare(self, progress: Progress = ..., layers: Sequence[str] = ...) -> str:
        """Build the image and `layers` if need be, telling `progress` of each stage, and return the image's version."""

    def enforcement(self) -> dict[str, str]:
        """For each resource limit, a description of how this machine enforces it."""

    def connect(self, machine: Machine) -> Link:
        """Start the supervisor of a new box."""


def shortfall(prerequisites: Iterable[Prerequisite]) -> str:
    return "\n".join(f"  {each.name}: {each.detail}\n    {each.fix}" for each in prerequisites if not each.ok)
