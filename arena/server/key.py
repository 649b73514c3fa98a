"""The key to the pages that show answers and transcripts. Agents under test may have the token, but never this."""

import secrets
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import RedirectResponse
from starlette.requests import HTTPConnection

from arena.server.failures import NeedsKey
from arena.server.settings import Settings


class Key:
    def __init__(self, settings: Settings) -> None:
        self._secret = settings.pages_key.get_secret_value()

    def link(self, url: str) -> str:
        return f"{url}?{urlencode({'key': self._secret})}"

    def opens(self, connection: HTTPConnection) -> bool:
        offered = connection.query_params.get("key") or connection.cookies.get(_cookie(connection), "")
        return secrets.compare_digest(offered.encode(), self._secret.encode())

    async def require(self, request: Request) -> None:
        if not self.opens(request):
            raise NeedsKey("this needs the key; open the link that the server printed, or add its ?key=... here")

    def kept(self, request: Request) -> RedirectResponse:
        """Moves the key from the address into a cookie, so that links which are passed on do not hold it."""
        address = request.url.remove_query_params("key")
        response = RedirectResponse(f"{address.path}?{address.query}".removesuffix("?"))
        response.set_cookie(_cookie(request), self._secret, httponly=True, samesite="lax", secure=address.is_secure)
        return response


def _cookie(connection: HTTPConnection) -> str:
    """A browser shares cookies among a host's ports."""
    return f"arena-key-{connection.headers['host'].rpartition(':')[2].strip('[]')}"
