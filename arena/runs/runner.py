"""Playing a plan into a run file, several episodes at a time."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from threading import Condition, Event, Thread

from arena.curriculum.novelty import RunShapes
from arena.errors import BadInput
from arena.pool import Pool, local_pool
from arena.records import EpisodeRecord, Header
from arena.runs.attempts import key_of
from arena.runs.budget import Budget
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

Place = tuple[str, int, int]  # An episode's task, seed and repeat.


def file_stem(*names: str | None) -> str:
    return re.sub(r"[^\w.]+", "-", "-".join(filter(None, names)), flags=re.ASCII)[:120].strip("-.") or "run"


def new_stem(*names: str | None) -> str:
    """A file name without its suffix. The milliseconds keep apart runs that a script starts together."""
    return f"{file_stem(*names)}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


def header_for(plan: Plan, player: Player, pool: Pool | None = None) -> Header:
    return Header(
        format=1,
        agent=player.name,
        model=player.model,
        policy=player.policy,
        suite=plan.suite,
        planned=plan.size,
        repeats=plan.repeats,
        settings=plan.settings | player.settings,
        versions=plan.versions(pool),
    )


def saved_episodes(plan: Plan, path: Path) -> Iterator[EpisodeRecord]:
    for record in read_episodes(path):
        if plan.contradicts(record):
            raise BadInput(
                f"{record.task} has changed since {path} was started, or a part that it uses has. "
                "Undo the change to resume, or choose another --out."
            )
        yield record


@contextmanager
def open_run(
    plan: Plan, player: Player, path: Path, pool: Pool | None = None, budget: Budget | None = None
) -> Iterator["Run"]:
    """Start a run file, or resume one that has the same settings. By default the boxes are on this machine."""
    pool, budget = pool or local_pool(), budget or Budget()
    if budget.price and player.attacker and len({player.model, player.attacker.model} - {None}) > 1:
        raise BadInput("--price is one model's, and the attacker is another. Leave out --price or --attacker-model.")
    header = header_for(plan, player, pool)
    with open_writer(path, header) as writer:
        run = Run(plan, player, pool, budget, writer.save)
        other_cases = set()
        for record in saved_episodes(plan, path):
            budget.charge(record)
            if plan.includes(record):
                run.take_up(record)
            else:
                other_cases.add(key_of(record).case)
        budget.check()
        writer.begin(header.model_copy(update={"planned": plan.size + len(other_cases) * plan.repeats}))
        yield run
        writer.set_aside_errors()


class Run:
    """Each thread takes the next missing episode, so memory holds one transcript per thread."""

    def __init__(
        self, plan: Plan, player: Player, pool: Pool, budget: Budget, save: Callable[[EpisodeRecord], None]
    ) -> None:
        self._plan, self._player, self._pool, self._budget = plan, player, pool, budget
        self._save = save
        self._scored: set[Place] = set()
        self._errors: dict[Place, tuple[list[str], float]] = {}  # With what they cost.
        self._shapes = RunShapes()
        # What an attacker writes and earns depends on earlier results, and must not depend on which box was quickest.
        self._in_rounds = plan.takes(SELFPLAY_TRIAGE) or bool(player.attacker and player.attacker.name == "searching")
        self._round: list[EpisodeRecord] = []
        self._lock = Condition()
        self._under_way = 0
        self._stop = Event()
        self._failure: BaseException | None = None

    @property
    def saved(self) -> int:
        """Of the plan's episodes, how many had a score at the start."""
        return len(self._scored)

    def take_up(self, record: EpisodeRecord) -> None:
        """One that the file already holds."""
        place = record.task, record.seed, record.repeat
        if record.score is None:
            cost = record.replays_cost + (self._budget.cost_of(record) or 0)
            self._errors[place] = [*record.replays, record.error or ""], cost
        else:
            self._scored.add(place)
            self._hear(record)

    def play(self, *watchers: Watcher, jobs: int = 1) -> None:
        """Play the episodes that the file lacks, saving each as it ends, for as long as the budget lasts."""
        self._watchers, total = watchers, self._plan.size
        missing = ((reset, n) for reset, n in self._plan.episodes() if (reset.task, reset.seed, n) not in self._scored)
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
                if self._budget.used_up:
                    break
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
                self._lock.notify_all()
            deadline = time.monotonic() + GRACE_S
            for thread in filter(Thread.is_alive, threads):
                thread.join(deadline - time.monotonic())
            raise

    def _work(self) -> None:
        while episode := self._take():
            try:
                self._play(*episode)
            except BaseException as failure:
                self._failure = failure
            finally:
                with self._lock:
                    self._under_way -= 1
                    self._lock.notify_all()

    def _take(self) -> tuple[Reset, int] | None:
        """After a failure, or at the budget's end, no episode starts. Those under way play on."""
        with self._lock:
            self._lock.wait_for(lambda: self._is_over or self._budget.has_room_beside(self._under_way))
            episode = None if self._is_over else next(self._missing, None)
            self._under_way += episode is not None
            return episode

    @property
    def _is_over(self) -> bool:
        return self._failure is not None or self._stop.is_set() or self._budget.used_up

    def _play(self, reset: Reset, repeat: int) -> None:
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
            price=self._budget.price,
        )
        record = outcome.record
        errors, cost = self._errors.get((reset.task, reset.seed, repeat), ([], 0))
        with self._lock:
            if self._stop.is_set():
                return
            self._budget.charge(record)  # The earlier errors were charged when the file was read.
            record.repeat, record.replays[:0] = repeat, errors
            record.replays_cost += cost
            self._save(record)
            (self._round.append if self._in_rounds else self._hear)(record)
            for watcher in self._watchers:
                watcher.episode_ended(record)
        if outcome.fatal:
            raise outcome.fatal
        self._budget.check()
