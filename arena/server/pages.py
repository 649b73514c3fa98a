"""The pages for people, and the files and documents that they load."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from arena.server.http import ExplainedRoute
from arena.server.key import Key
from arena.server.settings import Settings, listed
from arena.server.threads import in_thread
from arena.tracks.registry import task_list
from arena.viewer.documents import encode, find_document
from arena.viewer.library import Library
from arena.web.rendering import STATIC, content_policy, render_page, served
from threats.genomes import EVOLVED

SELF = "'self'"
FOR_ANYONE = ("web", "docs", "locked")


def add_pages(app: FastAPI, library: Library, key: Key, settings: Settings) -> None:
    router = APIRouter(route_class=ExplainedRoute, include_in_schema=False)

    def page(request: Request, name: str, status: int = 200, **facts: object) -> HTMLResponse:
        nonce = secrets.token_urlsafe()
        # In a frame, another site could trick a visitor into typing here.
        ancestors = " ".join(listed(settings.framed_by) if name in FOR_ANYONE else ()) or "'none'"
        policy = f"{content_policy(nonce, SELF)}; frame-ancestors {ancestors}"
        facts["linked"] = FOR_ANYONE if settings.public and not key.opens(request) else None
        return HTMLResponse(render_page(name, served, nonce, **facts), status, {"Content-Security-Policy": policy})

    def brings_key(request: Request) -> bool:
        return "key" in request.query_params and key.opens(request)

    @router.get("/")
    async def home() -> RedirectResponse:
        return RedirectResponse("/web")

    @router.get("/web")
    async def web(request: Request) -> Response:
        if brings_key(request):
            return key.kept(request)
        tasks = [task for task in task_list() if not (settings.public and task["id"] == EVOLVED)]
        return page(request, "web", tasks=tasks, limit_s=settings.public and settings.episode_limit_s)

    @router.get("/dashboard")
    @router.get("/benchmarks")
    @router.get("/demo")
    async def by_path(request: Request) -> Response:
        if not key.opens(request):
            return page(request, "locked", 403)
        return key.kept(request) if brings_key(request) else page(request, request.url.path.rpartition("/")[2])

    @router.get("/benchmarks/document", dependencies=[Depends(key.require)])
    async def document(name: Annotated[list[str], Query()]) -> Response:
        content = await in_thread(lambda: encode(find_document(library, name)))
        return Response(content, media_type="application/json")

    @router.get("/docs")
    async def docs(request: Request) -> HTMLResponse:
        return page(request, "docs", api=app.openapi(), address=str(request.base_url).removesuffix("/"))

    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
