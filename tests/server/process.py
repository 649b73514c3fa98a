"""`arena serve` in a process of its own."""

import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.cli.programs import ARENA
from tests.waiting import eventually


@contextmanager
def served(*options):
    """Gives the process and an HTTP client."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def answers():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return http.get("/health").is_success

    with (
        subprocess.Popen([*ARENA, "serve", f"--port={port}", *options]) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http,
    ):
        try:
            eventually(answers)
            yield process, http
        finally:
            process.kill()
