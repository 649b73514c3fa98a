"""Playing a plan into a run file, several episodes at a time."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from threading import Event, Lock, Thread

from arena.errors import BadInput
from arena.pool import Pool, local_pool
from arena.records import EpisodeRecord, Header
from arena.runs.loop import Watcher, play_episode
from arena.runs.plan import Plan
from arena.runs.players import Player
from arena.runs.reader import read_episodes
from arena.runs.writer import open_writer
from arena.wire import Reset

# How long an interrupted run waits for its boxes to close. Any that remain end with the process.
GRACE_S = 2.0
RUNS = Path("runs")


def file_stem(*names: str | None) -> str:
    return re.sub(r"[^\w.]+", "-", "-".join(filter(None, names)), flags=re.ASCII)[:120].strip("-.") or "run"


def new_stem(*names: str | None) -> str:
    """A file name without its suffix. The milliseconds keep apart runs that a script starts together."""
    return f"{file_stem(*names)}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


@contextmanager
def open_run(plan: Plan, player: Player, path: Path, pool: Pool | None = None) -> Iterator["Run"]:
    """Start a run file, or resume one that has the same settings. By default the boxes are on this machine."""
    pool = pool or local_pool()
    header = Header(
        format=1,
        agent=player.name,
        model=player.model,
        policy=player.policy,
        suite=plan.suite,
        settings=plan.settings | player.settings,
        versions=plan.versions(pool),
    )

    def planned(record: EpisodeRecord) -> bool:
        if plan.contradicts(record):
            raise BadInput(
                f"{record.task} has changed since {path} was started. "
                "Undo the change to resume, or choose another --out."
            )
        return plan.includes(record)

    with open_writer(path, header, planned) as save:
        saved = set()
        for record in filter(plan.includes, read_episodes(path)):
            saved.add((record.task, record.seed))
            player.hear(record)
        yield Run(plan, player, pool, saved, save)


class Run:
    """Each thread takes the next missing episode, so memory holds one transcript per thread."""

    def __init__(
        self, plan: Plan, player: Player, pool: Pool, saved: set[tuple[str, int]], save: Callable[[EpisodeRecord], None]
    ) -> None:
        self.total = plan.size
        self.saved = len(saved)
        self._missing = (reset for reset in plan if (reset.task, reset.seed) not in saved)
        self._player, self._pool = player, pool
        self._save = save
        self._lock = Lock()
        self._stop = Event()
        self._failure: BaseException | None = None

    def play(self, *watchers: Watcher, jobs: int = 1) -> None:
        """Play the episodes that the file lacks, saving each as it ends."""
        self._watchers = watchers
        for watcher in watchers:
            watcher.run_started(self.total, self.saved)
        try:
            if jobs == 1:
                self._work()  # On this thread, where Ctrl-C reaches a prompt for input.
            else:
                self._work_in_threads(min(jobs, self.total - self.saved))
        finally:
            for watcher in watchers:
                watcher.run_ended()
        if self._failure:
            raise self._failure

    def _work_in_threads(self, jobs: int) -> None:
        # An executor would hold up Ctrl-C until the slowest model has answered.
        threads = [Thread(target=self._work, daemon=True) for _ in range(jobs)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            with self._lock:
                self._stop.set()
            deadline = time.monotonic() + GRACE_S
            for thread in filter(Thread.is_alive, threads):
                thread.join(deadline - time.monotonic())

    def _work(self) -> None:
        try:
            while reset := self._take():
                player, attacker = self._player, self._player.attacker
                named = reset.updated(agent=player.name_in(reset))
                outcome = play_episode(
                    named,
                    player.make_agent,
                    self._pool,
                    make_attacker=attacker.make_agent if attacker else None,
                    watchers=self._watchers,
                    stop=self._stop,
                )
                with self._lock:
                    if self._stop.is_set():
                        return
                    self._save(outcome.record)
                    player.hear(outcome.record)
                    for watcher in self._watchers:
                        watcher.episode_ended(outcome.record)
                if outcome.fatal:
                    raise outcome.fatal
        except BaseException as failure:
            self._failure = failure

    def _take(self) -> Reset | None:
        """After a failure no episode starts, and those under way play on."""
        with self._lock:
            return None if self._failure or self._stop.is_set() else next(self._missing, None)
