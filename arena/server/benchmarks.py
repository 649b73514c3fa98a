"""The route behind `/benchmarks` and `/demo`."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from arena.server.http import ExplainedRoute
from arena.server.threads import in_thread
from arena.viewer.documents import encode, find_document
from arena.viewer.library import Library


def benchmark_routes(library: Library) -> APIRouter:
    router = APIRouter(route_class=ExplainedRoute, include_in_schema=False)

    @router.get("/benchmarks/document")
    async def document(name: Annotated[list[str], Query()]) -> Response:
        content = await in_thread(lambda: encode(find_document(library, name)))
        return Response(content, media_type="application/json")

    return router
