"""The pages for people, and the files that they load."""

import secrets

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from arena.tracks.registry import task_list
from arena.web.rendering import STATIC, content_policy, render_page, served


def add_pages(app: FastAPI, idle_limit_s: float) -> None:
    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("/web")

    @app.get("/web", include_in_schema=False)
    async def web() -> HTMLResponse:
        return _page("web", tasks=task_list(), idle_limit_s=idle_limit_s)

    @app.get("/dashboard", include_in_schema=False)
    async def dashboard() -> HTMLResponse:
        return _page("dashboard")

    @app.get("/benchmarks", include_in_schema=False)
    async def benchmarks() -> HTMLResponse:
        return _page("benchmarks")

    @app.get("/demo", include_in_schema=False)
    async def demo() -> HTMLResponse:
        return _page("demo")

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> HTMLResponse:
        return _page("docs", api=app.openapi(), address=str(request.base_url).removesuffix("/"))

    app.mount("/static", StaticFiles(directory=STATIC))


def _page(name: str, **facts: object) -> HTMLResponse:
    nonce = secrets.token_urlsafe()
    # In a frame, another site could trick a visitor into typing here.
    policy = content_policy(nonce, "'self'") + "; frame-ancestors 'none'"
    return HTMLResponse(render_page(name, served, nonce, **facts), headers={"Content-Security-Policy": policy})
