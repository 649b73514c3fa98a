"""Decides who may speak to the server at all, before any route sees the request."""

import base64
import secrets
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.server.settings import Settings, listed

NEEDS_TOKEN = (
    "serving beyond loopback gives the network a shell in your boxes; "
    "set ARENA_TOKEN to a secret, or ARENA_ALLOW_NO_TOKEN=1 if something else guards the port, "
    "or let strangers in within limits with --public"
)


class Auth:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._names = {"localhost", *listed(settings.allowed_hosts.lower())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        reached_at = _address(scope["server"][0]) if scope.get("server") else None
        # `serve` refuses such a bind, but the app may be run by another ASGI server.
        if reached_at and not reached_at.is_loopback and self._settings.loopback_only:
            return JSONResponse({"detail": NEEDS_TOKEN}, 403)
        # A web page can point a name of its own at 127.0.0.1, and then its Origin looks like ours.
        if not self._is_ours(host, reached_at):
            return JSONResponse({"detail": "unknown Host; add this name to ARENA_ALLOWED_HOSTS on the server"}, 403)
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            return JSONResponse({"detail": "foreign Origin; only this server's own pages may call it"}, 403)
        # Health checks carry no secrets.
        if scope["path"] != "/health" and not self._has_token(headers.get("authorization", "")):
            detail = "send the server's ARENA_TOKEN as `Authorization: Bearer TOKEN`, or as the password"
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="Threat Arena"'})
        return None

    def _is_ours(self, host: str, reached_at: IPv4Address | IPv6Address | None) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if address := _address(name):
            return address.is_loopback or address.is_unspecified or address == reached_at or name in self._names
        return name in self._names

    def _has_token(self, authorization: str) -> bool:
        token = self._settings.token
        return not token or secrets.compare_digest(_offered(authorization), token.get_secret_value().encode())


def _offered(authorization: str) -> bytes:
    """Browsers and `openenv validate` cannot set a header, but both can send a password."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
