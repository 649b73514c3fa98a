"""A worker for each of this machine's cores: this process, and further ones."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

from arena.backends.choice import BackendChoice, choose_backend
from arena.backends.environment import python_path
from arena.cores import usable_cores
from arena.pool.pool import Pool
from arena.pool.worker import Worker, WorkerLost

_lock = threading.Lock()


def local_pool(backend: str | BackendChoice | None = None) -> Pool:
    """The pool that everything in this process shares. It ends with the process, so do not close it."""
    with _lock:
        return _pool_for(os.getpid(), choose_backend(backend))


@cache
def _pool_for(_pid: int, backend: BackendChoice) -> Pool:
    return Pool([Worker, *[WorkerProcess] * (usable_cores() - 1)], backend)


class WorkerProcess:
    """Each call under way has a connection to itself, so a long command holds up no other episode."""

    def __init__(self) -> None:
        self._socket, far_end = socket.socketpair()
        self._handing_over = threading.Lock()
        self._idle: deque[Connection] = deque()
        with far_end:
            # The multiprocessing module would import the user's script again.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.pool.worker_main"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | python_path(),
                start_new_session=True,  # Ctrl-C is for the caller.
            )
        self.pid = self._process.pid

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            connection = self._connection()
            connection.send((method, *arguments))
            result, failure = connection.recv()
        except (OSError, EOFError):
            raise WorkerLost(f"The worker with pid {self.pid} has died, and its boxes with it.") from None
        self._idle.append(connection)
        if failure:
            raise failure
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._socket.close()

    def _connection(self) -> Connection:
        with contextlib.suppress(IndexError):
            return self._idle.pop()
        near_end, far_end = socket.socketpair()
        with near_end, far_end, self._handing_over:
            socket.send_fds(self._socket, [b"."], [far_end.fileno()])
            if not self._socket.recv(1):  # macOS loses a socket that its sender closes before it has arrived.
                raise EOFError
            return Connection(near_end.detach())
