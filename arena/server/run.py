"""Listens on a port and runs the app there."""

import errno
import gc
import socket
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from ipaddress import ip_address
from typing import Any, cast

import uvicorn
from fastapi import FastAPI

from arena.errors import BadInput, SetupError
from arena.server.app import create_app
from arena.server.auth import NEEDS_TOKEN
from arena.server.deadline import DeadlineProtocol
from arena.server.key import Key
from arena.server.messages import MAX_REQUEST_BYTES
from arena.server.settings import Settings, listed

# Well over the request limit, because a larger frame ends the connection where a smaller one gets an answer.
MAX_FRAME_BYTES = 16 * MAX_REQUEST_BYTES


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cast(FastAPI, self.config.app).state.stopping()  # Uvicorn closes the connections before it tells the app.
        await super().shutdown(sockets)


def serve(
    host: str, port: int, max_episodes: int | None = None, settings: Settings | None = None, **options: Any
) -> None:
    """Serve until interrupted. `options` are those of `create_app`."""
    settings = settings or Settings.from_environment()
    with _listen(host, port, settings) as listener:
        server = _server(host, max_episodes, settings, options)
        print(f"Serving on {_url(listener)}. Ctrl-C stops it.", file=sys.stderr)
        page = f"{_url(listener)}/web".replace("//0.0.0.0:", "//127.0.0.1:")  # Browsers refuse the first.
        # A host may show its log to strangers, and a key that was given outlasts this process.
        hides_key = settings.public and "pages_key" in settings.model_fields_set
        link = f"{page}?key=ARENA_PAGES_KEY" if hides_key else Key(settings).link(page)
        print(f"Your link to the pages, which no agent should see: {link}", file=sys.stderr)
        # What is loaded by now stays. Walking it at each collection took most of the time to read the runs' indexes.
        gc.freeze()
        server.run([listener])


@contextmanager
def serve_in_background(
    host: str,
    port: int,
    max_episodes: int | None = None,
    settings: Settings | None = None,
    **options: Any,
) -> Iterator[str]:
    """Serve from another thread, and give the base URL. Port 0 takes any free port."""
    settings = settings or Settings.from_environment()
    with _listen(host, port, settings) as listener, ThreadPoolExecutor(1, thread_name_prefix="server") as thread:
        server = _server(host, max_episodes, settings, options)
        running = thread.submit(server.run, [listener])
        try:
            while not server.started and not wait([running], timeout=0.01).done:
                pass
            if running.done():
                raise SetupError("the server stopped as it started; its log says why") from running.exception()
            yield _url(listener)
        finally:
            server.should_exit = True


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _server(host: str, max_episodes: int | None, settings: Settings, options: dict[str, Any]) -> uvicorn.Server:
    settings = settings.model_copy(update={"allowed_hosts": f"{settings.allowed_hosts},{host}"})
    config = uvicorn.Config(
        create_app(max_episodes, settings, **options),
        log_level="warning",
        http=DeadlineProtocol,
        ws_max_size=MAX_REQUEST_BYTES if settings.public else MAX_FRAME_BYTES,
        # Unless it is told, uvicorn believes any caller on loopback, which may be a tunnel that passes headers on.
        forwarded_allow_ips=listed(settings.trusted_proxies) if settings.trusted_proxies or settings.public else None,
        # A trainer that generates on its event loop answers no pings meanwhile. The idle limit finds dead peers.
        ws_ping_timeout=None,
        ws_per_message_deflate=False,  # It costs each step time, and each open episode memory.
        timeout_graceful_shutdown=2,
    )
    return _Server(config)


def _listen(host: str, port: int, settings: Settings) -> socket.socket:
    """Bind here, because uvicorn reports a failure to bind by ending the process."""
    if not 0 <= port <= 65535:
        raise BadInput(f"there is no port {port}; choose one from 1 to 65535 with --port")
    try:
        # Prefer IPv4, so that `localhost` means 127.0.0.1.
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if settings.loopback_only and not ip_address(address[0]).is_loopback:
            raise BadInput(NEEDS_TOKEN)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SetupError(f"port {port} is taken; stop what is using it, or choose another with --port") from None
        raise SetupError(f"cannot listen on {host}:{port} ({error}); choose another --host or --port") from None
    # Connections inherit this. Without it, each HTTP reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
