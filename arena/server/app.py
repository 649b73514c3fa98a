"""Puts the routes together, behind the check of who may call them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import Depends, FastAPI
from starlette.routing import Route

import validator
from arena.backends.choice import BackendChoice
from arena.errors import BadInput
from arena.live.board import Board
from arena.pool import local_pool
from arena.runs.runner import RUNS
from arena.server.about import PACKAGE, about_routes
from arena.server.ahead import Ahead
from arena.server.auth import Auth
from arena.server.callers import Callers
from arena.server.dashboard import dashboard_routes
from arena.server.directory import Directory
from arena.server.evolution import evolution_routes
from arena.server.http import http_routes
from arena.server.key import Key
from arena.server.lessons import lesson_routes
from arena.server.mcp import transports
from arena.server.pages import add_pages
from arena.server.public import Public
from arena.server.recorder import Recorder
from arena.server.settings import Settings
from arena.server.slots import Slots
from arena.server.terminal import terminal_routes
from arena.server.throttle import Throttle
from arena.server.websocket import websocket_routes
from arena.viewer.library import USUAL_FOLDERS, Library

# `openenv validate` reads the API's version as that of the OpenEnv standard which it follows.
OPENENV_HTTP_VERSION = "1.0.0"


def create_app(
    max_episodes: int | None = None,
    settings: Settings | None = None,
    *,
    board: Board | None = None,
    runs: Sequence[Path] = USUAL_FOLDERS,
    out: Path = RUNS,
    backend: str | BackendChoice | None = None,
) -> FastAPI:
    """Make the ASGI app. Without `settings` or `max_episodes`, they come from the environment.

    Episodes are saved in the folder `out`. `/benchmarks` shows that, and the files and folders in `runs`.
    `/dashboard` also shows what else is put on `board`. Those pages need `settings.pages_key`.
    """
    settings = settings or Settings.from_environment()
    max_episodes = settings.max_episodes if max_episodes is None else max_episodes
    if max_episodes < 1:
        raise BadInput(f"a server needs room for at least 1 episode, not {max_episodes}")
    validator.check("true")  # Loads the parsers now, so that the first step does not wait for them.
    board, pool = board or Board(), local_pool(backend)
    ahead = Ahead(pool, max_episodes)
    public = Public(settings) if settings.public else None
    slots = Slots(max_episodes, settings.idle_limit_s, board, ahead, Recorder(Path(out), pool), public)
    mcp, key = transports.HttpTransport(slots), Key(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with slots.in_service(), mcp.in_service():
            yield

    app = FastAPI(
        title="Threat Arena",
        summary=PACKAGE["Summary"],
        description="OpenEnv clients play on the WebSocket at `/ws`. The routes below do the same over plain HTTP.",
        version=OPENENV_HTTP_VERSION,
        docs_url=None,  # The framework's own page loads its scripts from another site.
        redoc_url=None,
        lifespan=lifespan,
    )
    app.include_router(websocket_routes(slots))
    callers = Callers(Directory(slots, settings.claim_limit_s), public=settings.public)
    app.include_router(http_routes(callers, ahead, public=settings.public))
    app.include_router(evolution_routes(), dependencies=[Depends(key.require)] if public else [])
    app.include_router(about_routes(slots))
    visitors = Directory(slots)
    app.include_router(terminal_routes(visitors, settings.away_limit_s))
    app.include_router(lesson_routes(visitors, slots, ahead))
    app.include_router(dashboard_routes(board, slots, key))
    app.router.routes.append(Route(transports.PATH, mcp))
    add_pages(app, Library([*runs, Path(out)]), key, settings)
    if public:
        app.add_middleware(Throttle)
    app.add_middleware(Auth, settings=settings)
    app.state.stopping = slots.stopping
    return app
