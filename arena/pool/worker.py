"""A worker holds games for a pool, and runs whichever of their methods it is sent."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Protocol

import validator
from arena.backends.choice import BackendChoice
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.errors import BoxError
from arena.game import Game
from arena.tracks.registry import tracks
from arena.wire import Reset


class WorkerLost(BoxError):
    """A worker's process or machine is gone, and its boxes with it."""


class WorkerLink(Protocol):
    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Run a method of `Worker`, from any thread. Raises what that raised, or `WorkerLost`."""

    def stop(self) -> None:
        """End the worker and its boxes."""


def code_versions() -> dict[str, str]:
    return {"arena": version("threat-arena")} | {f"{name} track": each.version for name, each in tracks().items()}


class Worker:
    """It is also the link to itself, for the worker in the caller's own process."""

    def __init__(self) -> None:
        self._games: dict[int, Game] = {}

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        return method(self, *arguments)

    def stop(self) -> None:
        for key in list(self._games):
            self.apply(key, Game.close)

    def prepare(self, backend: BackendChoice) -> dict[str, str]:
        allow_many_open_files()
        validator.check("true")  # Loads the parsers now, so that the first step does not wait for them.
        return code_versions() | {"image": backend.usable().prepare()}

    def open(self, key: int, reset: Reset, backend: BackendChoice) -> None:
        self._games[key] = Game(reset, backend)

    def apply(self, key: int, method: Callable[..., Any], *arguments: object) -> Any:
        game = self._games.pop(key, None) if method is Game.close else self._games.get(key)
        if game is None:
            raise BoxError("The episode's boxes have been closed.")
        return method(game, *arguments)
