"""Workers on a Ray cluster, one actor for each CPU. This needs the `ray` extra."""

import logging
import math
import platform
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from arena.backends.choice import BackendChoice
from arena.errors import ArenaError, BadInput, SetupError
from arena.extras import missing_extra
from arena.pool.pool import Pool
from arena.pool.worker import Worker, WorkerLost

try:
    import ray
    from ray.exceptions import AuthenticationError, GetTimeoutError, RayError, RayTaskError
except ImportError:
    raise missing_extra("ray") from None

PLACEMENT_TIMEOUT_S = 120.0
LEAVING_TIMEOUT_S = 30.0
HEAD_TIMEOUT_S = 30.0  # After 60 s without its head, Ray ends this process with no word from us.
HEAD_LOST = "The Ray cluster's head node is lost. Start the cluster again, and then resume."
CHECK_EVERY_S = 1.0
CALLS_PER_WORKER = 1024  # Under way at once. Further ones wait their turn.


@contextmanager
def ray_pool(
    address: str = "auto", workers: int | None = None, backend: str | BackendChoice | None = None
) -> Iterator[Pool]:
    """A started pool. It takes every CPU that is free, or `workers` of them at most.

    If this process is connected to Ray already, that connection is used, and stays.
    """
    if workers is not None and workers < 1:
        raise BadInput(f"A pool needs at least 1 worker, not {workers}.")
    with ExitStack() as stack:
        if not ray.is_initialized():
            _connect(address)
            stack.callback(ray.shutdown)
        free = int(ray.available_resources().get("CPU", 0))
        if not free:
            raise SetupError("The Ray cluster has no free CPU. Add a node, or wait for its jobs to end.")
        actors = _Actors()
        stack.callback(actors.stop)
        head = ray.get_runtime_context().gcs_address
        threading.Thread(target=actors.watch, args=[head], name="watching", daemon=True).start()
        pool = stack.enter_context(Pool([partial(RayWorker, actors)] * min(free, workers or free), backend))
        pool.start_all()
        yield pool


def _connect(address: str) -> None:
    # With no address or with "local", Ray would start a cluster of its own here.
    if address.strip() in ("", "local"):
        raise BadInput("Give the address of a running Ray cluster, such as 10.0.0.5:6379, or auto for this machine's.")
    try:
        ray.init(address.strip(), logging_level=logging.ERROR)
    except AuthenticationError as error:  # Ray's message names the fix.
        raise SetupError(f"Ray's token for {address} is missing or wrong. {error}") from None
    except (OSError, ValueError, RuntimeError, RayError) as error:
        raise SetupError(f"No Ray cluster answers at {address}. Check it with `ray status`. ({error})") from None


class _Actor:
    def __init__(self) -> None:
        self._worker = Worker()

    def node(self) -> str:
        return platform.node()

    def call(self, method: Callable[..., Any], *arguments: object) -> tuple[object, ArenaError | None]:
        """Ray would wrap a raised error in a traceback, and these are written for the user."""
        try:
            return self._worker.call(method, *arguments), None
        except ArenaError as failure:
            return None, failure


_ACTOR: Any = ray.remote(_Actor).options(num_cpus=1, max_concurrency=CALLS_PER_WORKER, scheduling_strategy="SPREAD")


class _Actors:
    """A pool's actors. It counts the threads that wait for them, as Ray ends the process if one outlasts shutdown."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._actors: list[Any] = []
        self._waiting = 0
        self._stopped = self._headless = False

    def watch(self, head: str) -> None:
        """Ray's own calls would only wait for a head that is gone."""
        host, _, port = head.rpartition(":")
        heard_at = None  # Through `ray://` the head is never within reach, and Ray's client reports its loss.
        while not (self._stopped or self._headless):
            with suppress(OSError), socket.create_connection((host.strip("[]"), int(port)), CHECK_EVERY_S * 5):
                heard_at = time.monotonic()
            self._headless = heard_at is not None and time.monotonic() - heard_at > HEAD_TIMEOUT_S
            time.sleep(CHECK_EVERY_S)

    def get(self, ask: Callable[[], Any], timeout_s: float = math.inf) -> Any:
        deadline = time.monotonic() + timeout_s
        with self.waiting():
            answer = ask()
            while not self._headless:
                try:
                    return ray.get(answer, timeout=CHECK_EVERY_S)
                except GetTimeoutError:
                    if time.monotonic() > deadline:
                        raise
        raise WorkerLost(HEAD_LOST)

    def spawn(self) -> Any:
        if self._headless:
            raise SetupError(HEAD_LOST)
        with self._changed, self.waiting():
            self._actors.append(_ACTOR.remote())
            return self._actors[-1]

    def kill(self, actor: Any) -> None:
        with self._changed:
            if any(each is actor for each in self._actors):
                self._actors = [each for each in self._actors if each is not actor]
                if ray.is_initialized() and not self._headless:
                    ray.kill(actor)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        with self._changed:
            if self._stopped:  # With no connection left, Ray would start a cluster of its own.
                raise WorkerLost("The pool has been closed, and its boxes with it.")
            self._waiting += 1
        try:
            yield
        finally:
            with self._changed:
                self._waiting -= 1
                self._changed.notify_all()

    def stop(self) -> None:
        """This includes an actor that was spawned to replace a lost one, and has no CPU yet."""
        with self._changed:
            self._stopped = True
            for actor in self._actors:
                self.kill(actor)
            self._changed.wait_for(lambda: not self._waiting, LEAVING_TIMEOUT_S)


class RayWorker:
    def __init__(self, actors: _Actors) -> None:
        self._actors, self._actor = actors, actors.spawn()
        try:
            self._node = actors.get(self._actor.node.remote, PLACEMENT_TIMEOUT_S)
        except WorkerLost as loss:  # No other worker could start either.
            raise SetupError(str(loss)) from None
        except GetTimeoutError:
            self.stop()
            raise SetupError(f"The Ray cluster had no free CPU for {PLACEMENT_TIMEOUT_S:g} s. Add a node.") from None
        except RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise SetupError(f"Ray could not start a worker. Is threat-arena on every node? ({cause})") from None

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            result, failure = self._actors.get(lambda: self._actor.call.remote(method, *arguments))
        except RayTaskError:
            raise
        except RayError:
            raise WorkerLost(f"A worker on {self._node} is lost, and its boxes with it.") from None
        if isinstance(failure, SetupError):
            raise SetupError(f"On {self._node}: {failure}")
        if failure:
            raise failure
        return result

    def stop(self) -> None:
        self._actors.kill(self._actor)
