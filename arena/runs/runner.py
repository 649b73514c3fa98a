"""Playing a plan into a run file, several episodes at a time."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from threading import Event, Lock, Thread

from arena.curriculum.novelty import RunShapes
from arena.errors import BadInput
from arena.pool import Pool, local_pool
from arena.records import EpisodeRecord, Header
from arena.runs.loop import Watcher, play_episode
from arena.runs.plan import Plan
from arena.runs.players import Player
from arena.runs.reader import read_episodes
from arena.runs.writer import open_writer
from arena.wire import Reset
from threats.genomes import SELFPLAY_TRIAGE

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

    with open_writer(path, header) as writer:
        run = Run(plan, player, pool, writer.save)
        others = 0
        for record in read_episodes(path):
            if plan.contradicts(record):
                raise BadInput(
                    f"{record.task} has changed since {path} was started, or a part that it uses has. "
                    "Undo the change to resume, or choose another --out."
                )
            if plan.includes(record):
                run.take_up(record)
            else:
                others += 1
        writer.begin(header.model_copy(update={"planned": plan.size + others}))
        yield run
        writer.set_aside_errors()


class Run:
    """Each thread takes the next missing episode, so memory holds one transcript per thread."""

    def __init__(self, plan: Plan, player: Player, pool: Pool, save: Callable[[EpisodeRecord], None]) -> None:
        self._plan, self._player, self._pool = plan, player, pool
        self._save = save
        self._scored: set[tuple[str, int]] = set()
        self._errors: dict[tuple[str, int], list[str]] = {}
        self._shapes = RunShapes()
        # What an attacker writes and earns depends on earlier results, and must not depend on which box was quickest.
        self._in_rounds = plan.takes(SELFPLAY_TRIAGE) or bool(player.attacker and player.attacker.name == "searching")
        self._round: list[EpisodeRecord] = []
        self._lock = Lock()
        self._stop = Event()
        self._failure: BaseException | None = None

    @property
    def saved(self) -> int:
        """Of the plan's episodes, how many had a score at the start."""
        return len(self._scored)

    def take_up(self, record: EpisodeRecord) -> None:
        """One that the file already holds."""
        if record.score is None:
            self._errors[record.task, record.seed] = [*record.replays, record.error or ""]
        else:
            self._scored.add((record.task, record.seed))
            self._hear(record)

    def play(self, *watchers: Watcher, jobs: int = 1) -> None:
        """Play the episodes that the file lacks, saving each as it ends."""
        self._watchers, total = watchers, self._plan.size
        missing = (reset for reset in self._plan if (reset.task, reset.seed) not in self._scored)
        rounds = iter(lambda: list(islice(missing, jobs)), []) if self._in_rounds else [missing]
        for watcher in watchers:
            watcher.run_started(total, self.saved)
        try:
            for resets in rounds:
                self._missing = iter(resets)
                if jobs == 1:
                    self._work()  # On this thread, where Ctrl-C reaches a prompt for input.
                else:
                    self._work_in_threads(min(jobs, total - self.saved))
                if self._failure:
                    raise self._failure
                for record in sorted(self._round, key=lambda record: (record.seed, record.task)):
                    self._hear(record)
                self._round.clear()
        finally:
            for watcher in watchers:
                watcher.run_ended()

    def _hear(self, record: EpisodeRecord) -> None:
        self._player.hear(record)
        self._shapes.hear(record)

    def _work_in_threads(self, jobs: int) -> None:
        # An executor would hold up Ctrl-C until the slowest model has answered.
        threads = [Thread(target=self._work, daemon=True) for _ in range(jobs)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException:
            with self._lock:
                self._stop.set()
            deadline = time.monotonic() + GRACE_S
            for thread in filter(Thread.is_alive, threads):
                thread.join(deadline - time.monotonic())
            raise

    def _work(self) -> None:
        try:
            while reset := self._take():
                player, attacker = self._player, self._player.attacker
                named = reset.updated(agent=player.name_in(reset))
                if reset.task == SELFPLAY_TRIAGE and not reset.curriculum:
                    named = named.updated(recent=self._shapes.recent)
                outcome = play_episode(
                    named,
                    player.make_agent,
                    self._pool,
                    make_attacker=attacker.make_agent if attacker else None,
                    watchers=self._watchers,
                    stop=self._stop,
                )
                outcome.record.replays[:0] = self._errors.get((reset.task, reset.seed), [])
                with self._lock:
                    if self._stop.is_set():
                        return
                    self._save(outcome.record)
                    (self._round.append if self._in_rounds else self._hear)(outcome.record)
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
