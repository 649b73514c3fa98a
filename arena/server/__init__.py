"""Episodes over the network: OpenEnv's protocol on `/ws`, and plain HTTP that keeps state.

Each name is imported when it is first used. The gateway uses parts of this package, but neither OpenEnv nor FastAPI.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.server.app import create_app
    from arena.server.run import serve, serve_in_background
    from arena.server.settings import Settings

__all__ = ["Settings", "create_app", "serve", "serve_in_background"]

_MODULES = {"Settings": "settings", "create_app": "app", "serve": "run", "serve_in_background": "run"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
