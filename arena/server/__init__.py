"""Episodes over the network: OpenEnv's protocol on `/ws`, and plain HTTP that keeps state."""

from arena.server.app import create_app
from arena.server.run import serve, serve_in_background
from arena.server.settings import Settings

__all__ = ["Settings", "create_app", "serve", "serve_in_background"]
