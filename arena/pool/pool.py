"""Starts workers, gives each new episode to the least busy, and replaces those that are lost."""

import itertools
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from arena.errors import BadInput, SetupError
from arena.pool.episode import PooledEpisode
from arena.pool.host import Host
from arena.pool.worker import Worker, WorkerLost
from arena.runs.versions import code_versions
from arena.scenarios import needs_box
from arena.wire import Reset

RETRY_AFTER_S = 60.0

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Seat:
    hire: Callable[[], Worker]
    worker: Worker | None = None
    hiring: bool = False
    tried: bool = False
    failed_at: float = -math.inf
    keys: set[int] = field(default_factory=set)  # Of its open episodes.


def _call_here(host: Host, verb: str, *arguments: object) -> Any:
    return host.call(verb, 0, *arguments)


class Pool:
    """Safe to use from many threads. Each blocks only on its own episode."""

    def __init__(self, hires: Sequence[Callable[[], Worker]]) -> None:
        """Each of `hires` starts one worker. It is called once there are that many episodes, and again after a loss."""
        self._seats = [_Seat(hire) for hire in hires]
        self._keys = itertools.count()
        self._arriving = 0  # Resets that have no seat yet.
        self._changed = threading.Condition()
        self._versions: dict[str, str] = {}
        self._failure: Exception = SetupError("The pool has no workers.")
        self._closed = False

    @property
    def size(self) -> int:
        """The most workers that it runs. Each holds any number of episodes."""
        return len(self._seats)

    def start_all(self) -> int:
        """Start every worker now, so that no reset waits for one. Returns how many started."""
        with self._changed:
            self._await_staff(self.size)
            return len(self._staffed())

    def versions(self) -> dict[str, str]:
        """What decides an outcome on the workers, which all agree."""
        with self._changed:
            self._await_staff(1)
            return self._versions

    def reset(self, reset: Reset) -> PooledEpisode:
        """Start an episode. It holds a box until it is done or closed."""
        if not needs_box(reset):  # Then it needs no worker or image either.
            return PooledEpisode(reset, partial(_call_here, Host()), lambda: None)
        for _ in range(self.size):
            try:
                return self._open(reset)
            except WorkerLost:
                continue
        return self._open(reset)

    def close(self) -> None:
        """End the workers and every box."""
        with self._changed:
            self._closed = True
            workers = [seat.worker for seat in self._seats if seat.worker]
            for seat in self._seats:
                seat.worker = None
            self._changed.notify_all()
        for worker in workers:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, reset: Reset) -> PooledEpisode:
        with self._changed:
            self._arriving += 1
            try:
                self._await_staff(self._arriving + sum(len(seat.keys) for seat in self._seats))
            finally:
                self._arriving -= 1
            seat, key = min(self._staffed(), key=lambda seat: len(seat.keys)), next(self._keys)
            seat.keys.add(key)
            call, release = partial(self._call, seat, seat.worker, key), partial(seat.keys.discard, key)
        try:
            return PooledEpisode(reset, call, release)
        except BaseException:
            release()
            raise

    def _call(self, seat: _Seat, worker: Any, key: int, verb: str, *arguments: object) -> Any:
        try:
            return worker.call(verb, key, *arguments)
        except WorkerLost as loss:
            with self._changed:
                if first_to_notice := seat.worker is worker:
                    seat.worker = None
                    seat.keys.clear()
            if first_to_notice:
                log.warning("%s", loss)
                worker.stop()
            raise

    def _staffed(self) -> list[_Seat]:
        return [seat for seat in self._seats if seat.worker]

    def _await_staff(self, wanted: int) -> None:
        """Hire up to `wanted` workers. Episodes never move, so wait for them, but not for a lost one's successor."""
        empty = [seat for seat in self._seats if not (seat.worker or seat.hiring or self._closed)]
        lacking = wanted - (self.size - len(empty))
        if self._staffed():
            empty = [seat for seat in empty if time.monotonic() > seat.failed_at + RETRY_AFTER_S]
        for seat in empty[: max(lacking, 0)]:
            seat.hiring = True
            threading.Thread(target=self._hire, args=[seat], name="hiring", daemon=True).start()
        while not self._staffed() or any(seat.hiring and not seat.tried for seat in self._seats):
            if self._closed:
                raise BadInput("This pool is closed. Open another.")
            if not any(seat.hiring for seat in self._seats):
                raise self._failure.with_traceback(None)
            self._changed.wait()

    def _hire(self, seat: _Seat) -> None:
        worker = None
        try:
            worker = seat.hire()
            versions = worker.call("prepare")
            with self._changed:
                # The caller's agents generate scenarios too. It may have no image.
                if versions != (wanted := (self._versions or versions) | code_versions()):
                    raise SetupError(f"A worker has {versions}, not {wanted}. Install the same on each node.")
                self._versions = versions
                if not self._closed:
                    seat.worker, worker = worker, None
        except Exception as failure:
            with self._changed:
                self._failure, seat.failed_at = failure, time.monotonic()
                # The last to fail is reported by whoever waits for it.
                if not self._closed and any(each.worker or each.hiring for each in self._seats if each is not seat):
                    log.warning("A worker did not start. %s", failure)
        finally:
            with self._changed:
                seat.hiring, seat.tried = False, True
                self._changed.notify_all()
            if worker:
                worker.stop()
