"""An `arena serve` of the benchmark's own, and clients that do little but keep time."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import httpx
import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from arena.errors import ArenaError
from arena.wire import Action, Reset

ARENA = [sys.executable, "-P", "-m", "arena"]
TIMEOUT_S = 300


class Client:
    def __init__(self, connection: ClientConnection) -> None:
        self._socket = connection
        self.seconds = 0.0  # From the latest request to its answer.

    def reset(self, reset: Reset) -> dict[str, Any]:
        return self._ask("reset", reset.model_dump())

    def step(self, action: Action) -> dict[str, Any]:
        return self._ask("step", action.model_dump(exclude_defaults=True))

    def close(self) -> None:
        """Return once the box is gone, so that its end is not timed as part of something else."""
        with contextlib.suppress(ConnectionClosed):
            self._socket.send('{"type": "close"}')
            for _ in self._socket:
                pass

    def _ask(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        started = time.perf_counter()
        self._socket.send(json.dumps({"type": kind, "data": data}))
        answer = json.loads(self._socket.recv(TIMEOUT_S))
        self.seconds = time.perf_counter() - started
        if answer["type"] != "observation":
            raise ArenaError(f"The benchmark's {kind} failed: {answer['data']['message']}")
        return dict(answer["data"]["observation"])


class Served:
    def __init__(self, http: httpx.Client, started: float) -> None:
        self._http, self.started = http, started

    @contextlib.contextmanager
    def client(self) -> Iterator[Client]:
        url = str(self._http.base_url.copy_with(scheme="ws", path="/ws"))
        headers = {"Authorization": self._http.headers["Authorization"]}
        with (
            connect(url, additional_headers=headers, proxy=None, ping_interval=None, max_size=None) as connection,
            contextlib.closing(Client(connection)) as client,
        ):
            yield client

    def make_ahead(self, reset: Reset) -> None:
        answer = self._http.post("/ahead", json={"resets": [reset.model_dump()]})
        if not answer.is_success:
            raise ArenaError(f"The benchmark could not make a box ahead: {answer.json()['detail']}")


@contextlib.contextmanager
def serve(backend: str, max_episodes: int) -> Iterator[Served]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*ARENA, "serve", f"--port={port}", f"--max-episodes={max_episodes}", f"--backend={backend}"]
    token = secrets.token_hex(16)  # It takes the place of any in the environment or in `.env`.
    environment = os.environ | {"ARENA_TOKEN": token, "ARENA_IDLE_LIMIT_S": "3600"}
    headers = {"Authorization": f"Bearer {token}"}
    with (
        tempfile.TemporaryDirectory() as runs,
        subprocess.Popen([*command, f"--out={runs}"], env=environment) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=TIMEOUT_S, trust_env=False) as http,
    ):
        try:
            while not _answers(http):
                if server.poll() is not None:
                    raise ArenaError("The benchmark's server did not start. Its reason is above.")
                time.sleep(0.1)
            yield Served(http, psutil.Process(server.pid).create_time())
        finally:
            server.terminate()


def _answers(http: httpx.Client) -> bool:
    with contextlib.suppress(httpx.TransportError):
        return http.get("/health").is_success
    return False
