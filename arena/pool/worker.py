"""What a way of reaching a `Host` provides."""

from typing import Any, Protocol

from arena.errors import BoxError


class WorkerLost(BoxError):
    """A worker's process or machine is gone, and its boxes with it."""


class Worker(Protocol):
    def call(self, verb: str, *arguments: object) -> Any:
        """`Host.call`, from any thread. Raises what the host raised, or `WorkerLost`."""

    def stop(self) -> None:
        """End it and its boxes."""
