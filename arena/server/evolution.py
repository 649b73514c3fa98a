"""The curricula, over HTTP."""

from fastapi import APIRouter
from pydantic import Field

from arena.curriculum import store
from arena.curriculum.population import DEFAULT_NAME
from arena.curriculum.stats import Stats, read_stats, start_or_breed
from arena.server.http import Body, ExplainedRoute
from arena.server.messages import Problem
from arena.server.threads import in_thread
from arena.tracks.adaptive.breeding import Tracks
from arena.wire import CurriculumName, Request


class Evolve(Request):
    curriculum: CurriculumName = DEFAULT_NAME
    track: Tracks | None = Field(None, description="For a new curriculum. Default: both.")
    uniform: bool = Field(False, description="For a new curriculum: a control, which draws any genome alike.")


def evolution_routes() -> APIRouter:
    router = APIRouter(
        prefix="/env", route_class=ExplainedRoute, tags=["Curricula"], responses={"4XX": {"model": Problem}}
    )
    body = {"schema": Evolve.model_json_schema(), "example": {"curriculum": DEFAULT_NAME}}

    @router.post("/evolve", openapi_extra={"requestBody": {"content": {"application/json": body}}})
    async def evolve(fields: Body) -> Stats:
        """Breed the next generation now, or start a new curriculum."""
        asked = Evolve.parse(fields)
        return await in_thread(lambda: start_or_breed(asked.curriculum, asked.track, uniform=asked.uniform))

    @router.get("/evolution-stats")
    async def evolution_stats(curriculum: str = DEFAULT_NAME) -> Stats:
        """Ratings, success and diversity, now and over time."""
        return await in_thread(lambda: read_stats(curriculum))

    @router.get("/curricula")
    async def curricula() -> list[str]:
        """The names of those that exist."""
        return await in_thread(store.names)

    return router
