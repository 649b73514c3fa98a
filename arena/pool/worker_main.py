"""A worker process. It answers on each connection that arrives on standard input, until that closes."""

import contextlib
import gc
import socket
import traceback
from multiprocessing.connection import Connection
from threading import Thread

from arena.backends import choice
from arena.errors import ArenaError
from arena.pool.worker import Worker


def serve() -> None:
    worker, caller = Worker(), socket.socket(fileno=0)
    choice.quiet.set()
    gc.freeze()  # Or each full collection would walk all that has been imported, and stall every episode.
    with contextlib.suppress(OSError, ValueError):
        while True:
            [connection] = socket.recv_fds(caller, 1, 1)[1]
            caller.sendall(b".")
            Thread(target=_answer, args=[worker, Connection(connection)], daemon=True).start()


def _answer(worker: Worker, connection: Connection) -> None:
    with contextlib.suppress(OSError, EOFError), connection:
        while True:
            question = connection.recv()
            try:
                answer: tuple[object, Exception | None] = worker.call(*question), None
            except ArenaError as failure:
                answer = None, failure
            except Exception:  # Not every exception can be pickled, and none keeps its traceback.
                answer = None, RuntimeError(traceback.format_exc())
            connection.send(answer)


if __name__ == "__main__":
    serve()
