"""Train and test AI security defenders on live, private Linux boxes.

Each public name is imported when it is first used, so that the command line and a box's supervisor start quickly.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.agents.base import Agent as Agent
    from arena.agents.base import Turn as Turn
    from arena.client import ArenaClient as ArenaClient
    from arena.client import DockerProvider as DockerProvider
    from arena.episode import Diverged as Diverged
    from arena.episode import Episode as Episode
    from arena.errors import ArenaError as ArenaError
    from arena.evaluation import run as run
    from arena.pool import local_pool as local_pool
    from arena.pool.group import AsyncEpisode as AsyncEpisode
    from arena.pool.group import open_group as open_group
    from arena.runs.reader import read_episodes as read_episodes
    from arena.scenarios import read_scenario as read_scenario
    from arena.tracks import Track as Track
    from arena.wire import Action as Action
    from arena.wire import Observation as Observation
    from arena.wire import Reset as Reset
    from arena.wire import Result as Result

_MODULES = {
    "agents.base": ("Agent", "Turn"),
    "client": ("ArenaClient", "DockerProvider"),
    "episode": ("Diverged", "Episode"),
    "errors": ("ArenaError",),
    "evaluation": ("run",),
    "pool": ("local_pool",),
    "pool.group": ("AsyncEpisode", "open_group"),
    "runs.reader": ("read_episodes",),
    "scenarios": ("read_scenario",),
    "tracks": ("Track",),
    "wire": ("Action", "Observation", "Reset", "Result"),
}
__all__ = [name for names in _MODULES.values() for name in names]

# The packages that come with this one, each with a file that a user's namesake will not have.
_SIBLINGS = {"grader": "casework.py", "threats": "catalogue.py", "validator": "verdict.py"}


def _check_siblings() -> None:
    """Python looks beside the user's script first, and would fail later with a message that names no cause."""
    for name, mark in _SIBLINGS.items():
        origin = spec.origin if (spec := find_spec(name)) else None
        if origin and not Path(origin).with_name(mark).exists():
            raise ImportError(f"{origin} hides the arena's own package {name}. Rename yours, such as to my_{name}.")


_check_siblings()


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"arena.{module}"), name)
    raise AttributeError(f"module 'arena' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
