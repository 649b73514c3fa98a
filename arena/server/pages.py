"""The pages for people, and the files and documents that they load."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from arena.server.http import ExplainedRoute
from arena.server.key import Key
from arena.server.threads import in_thread
from arena.tracks.registry import task_list
from arena.viewer.documents import encode, find_document
from arena.viewer.library import Library
from arena.web.rendering import STATIC, content_policy, render_page, served


def add_pages(app: FastAPI, library: Library, key: Key) -> None:
    router = APIRouter(route_class=ExplainedRoute, include_in_schema=False)

    def brings_key(request: Request) -> bool:
        return "key" in request.query_params and key.opens(request)

    @router.get("/")
    async def home() -> RedirectResponse:
        return RedirectResponse("/web")

    @router.get("/web")
    async def web(request: Request) -> Response:
        return key.kept(request) if brings_key(request) else _page("web", tasks=task_list())

    @router.get("/dashboard")
    @router.get("/benchmarks")
    @router.get("/demo")
    async def by_path(request: Request) -> Response:
        if not key.opens(request):
            return _page("locked", 403)
        return key.kept(request) if brings_key(request) else _page(request.url.path.rpartition("/")[2])

    @router.get("/benchmarks/document", dependencies=[Depends(key.require)])
    async def document(name: Annotated[list[str], Query()]) -> Response:
        content = await in_thread(lambda: encode(find_document(library, name)))
        return Response(content, media_type="application/json")

    @router.get("/docs")
    async def docs(request: Request) -> HTMLResponse:
        return _page("docs", api=app.openapi(), address=str(request.base_url).removesuffix("/"))

    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))


def _page(name: str, status: int = 200, **facts: object) -> HTMLResponse:
    nonce = secrets.token_urlsafe()
    # In a frame, another site could trick a visitor into typing here.
    policy = content_policy(nonce, "'self'") + "; frame-ancestors 'none'"
    return HTMLResponse(render_page(name, served, nonce, **facts), status, {"Content-Security-Policy": policy})
