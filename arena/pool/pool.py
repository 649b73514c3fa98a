"""Starts workers, gives each new episode to the least busy, and replaces those that are lost."""

import contextlib
import itertools
import logging
import math
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from arena.backends.choice import BackendChoice, choose_backend
from arena.episode import Episode, GameLink
from arena.errors import BadInput, BoxError, SetupError
from arena.game import Game
from arena.pool.worker import Worker, WorkerLink, WorkerLost, code_versions
from arena.tracks.registry import needs_box
from arena.wire import Reset

RETRY_AFTER_S = 60.0
STARTS_PER_WORKER = 2  # More at once would be no faster, and would stall the episodes that it holds.

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Slot:
    spawn: Callable[[], WorkerLink]
    worker: WorkerLink | None = None
    spawning: bool = False
    tried: bool = False
    failed_at: float = -math.inf
    keys: set[int] = field(default_factory=set)  # Of its open games.
    starts: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(STARTS_PER_WORKER))


class Pool(contextlib.AbstractContextManager["Pool"]):
    """Safe to use from many threads. Each blocks only on its own episode."""

    def __init__(self, spawns: Sequence[Callable[[], WorkerLink]], backend: str | BackendChoice | None = None) -> None:
        """Each of `spawns` starts one worker. It is called once there are that many episodes, and after a loss."""
        self.backend = choose_backend(backend)
        self._slots = [_Slot(spawn) for spawn in spawns]
        self._keys = itertools.count()
        self._arriving = 0  # Resets that have no worker yet.
        self._changed = threading.Condition()
        self._versions: dict[str, str] = {}
        self._failure: Exception = SetupError("The pool has no workers.")
        self._closed = False

    @property
    def size(self) -> int:
        """The most workers that it runs. Each holds any number of episodes."""
        return len(self._slots)

    def start_all(self) -> int:
        """Start every worker now, so that no reset waits for one. Returns how many started."""
        with self._changed:
            self._await_workers(self.size)
            return len(self._working())

    def image_version(self) -> str:
        """All workers agree on it."""
        with self._changed:
            self._await_workers(1)
            return self._versions["image"]

    def reset(self, reset: Reset) -> Episode:
        """Start an episode. It holds its boxes until it is done or closed. One with no box stays in this process."""
        return Episode(reset, self.backend, start=self._start if needs_box(reset) else None)

    def close(self) -> None:
        """End the workers and every box."""
        with self._changed:
            self._closed = True
            workers = [slot.worker for slot in self._slots if slot.worker]
            for slot in self._slots:
                slot.worker = None
            self._changed.notify_all()
        for worker in workers:
            worker.stop()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, reset: Reset) -> GameLink:
        for _ in range(self.size):  # An idle worker's loss shows only when it is next called.
            with contextlib.suppress(WorkerLost):
                return self._place(reset)
        return self._place(reset)

    def _place(self, reset: Reset) -> GameLink:
        with self._changed:
            self._arriving += 1
            try:
                self._await_workers(self._arriving + sum(len(slot.keys) for slot in self._slots))
            finally:
                self._arriving -= 1
            slot, key = min(self._working(), key=lambda slot: len(slot.keys)), next(self._keys)
            slot.keys.add(key)
            worker = slot.worker

        def call(method: Callable[..., Any], *arguments: object) -> Any:
            if method is Game.close:
                slot.keys.discard(key)
            return self._call(slot, worker, Worker.apply, key, method, *arguments)

        def close() -> None:
            with contextlib.suppress(BoxError):
                call(Game.close)

        def close_if_open() -> None:
            if key in slot.keys:  # The garbage collector may call this while the pool's lock is held.
                threading.Thread(target=close, name="closing", daemon=True).start()

        link = partial(call)  # Only the episode refers to this, so it is collected when the episode is dropped.
        weakref.finalize(link, close_if_open).atexit = False
        try:
            with slot.starts:
                self._call(slot, worker, Worker.open, key, reset, self.backend)
        except BaseException:
            slot.keys.discard(key)
            raise
        return link

    def _call(self, slot: _Slot, worker: Any, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return worker.call(method, *arguments)
        except WorkerLost as loss:
            with self._changed:
                if first_to_notice := slot.worker is worker:
                    slot.worker = None
                    slot.keys.clear()
            if first_to_notice:
                log.warning("%s", loss)
                worker.stop()
            raise

    def _working(self) -> list[_Slot]:
        return [slot for slot in self._slots if slot.worker]

    def _await_workers(self, wanted: int) -> None:
        """Start up to `wanted`. An episode never moves, so wait for new workers, but not for a lost one's successor."""
        empty = [slot for slot in self._slots if not (slot.worker or slot.spawning or self._closed)]
        lacking = wanted - (self.size - len(empty))
        if self._working():
            empty = [slot for slot in empty if time.monotonic() > slot.failed_at + RETRY_AFTER_S]
        for slot in empty[: max(lacking, 0)]:
            slot.spawning = True
            threading.Thread(target=self._spawn, args=[slot], name="spawning", daemon=True).start()
        while not self._working() or any(slot.spawning and not slot.tried for slot in self._slots):
            if self._closed:
                raise BadInput("This pool is closed. Open another.")
            if not any(slot.spawning for slot in self._slots):
                raise self._failure.with_traceback(None)
            self._changed.wait()

    def _spawn(self, slot: _Slot) -> None:
        worker = None
        try:
            worker = slot.spawn()
            versions = worker.call(Worker.prepare, self.backend)
            with self._changed:
                # The caller's oracle generates cases too, so its code must match. It need not have the image.
                if versions != (wanted := (self._versions or versions) | code_versions()):
                    raise SetupError(f"A worker has {versions}, not {wanted}. Install the same on each node.")
                self._versions = versions
                if not self._closed:
                    slot.worker, worker = worker, None
        except Exception as failure:
            with self._changed:
                self._failure, slot.failed_at = failure, time.monotonic()
                # If no other worker is left, whoever waits for one raises this failure.
                if not self._closed and any(each.worker or each.spawning for each in self._slots if each is not slot):
                    log.warning("A worker did not start. %s", failure)
        finally:
            with self._changed:
                slot.spawning, slot.tried = False, True
                self._changed.notify_all()
            if worker:
                worker.stop()
