"""Saves every episode that ends on the server, and deals out the cases of a suite."""

import json
import logging
import random
import threading
from pathlib import Path
from typing import NamedTuple

from arena.episode import TRIES_PER_STEP, Episode
from arena.errors import ArenaError, BadInput
from arena.pool import Pool
from arena.records import Header
from arena.runs.plan import Plan, Series, suite_plan
from arena.runs.reader import read_episodes
from arena.runs.runner import file_stem
from arena.runs.writer import append_record
from arena.server.failures import SuitePlayed
from arena.server.messages import ClientReset
from arena.tracks.registry import checked
from arena.wire import Reset
from threats.scenario import digest

log = logging.getLogger(__name__)


class Booking(NamedTuple):
    """An episode that is about to start, and the run that it will be saved in."""

    reset: Reset
    header: Header
    path: Path


class Recorder:
    """One agent's episodes share a file if they were played on the same terms, also from one start to the next."""

    def __init__(self, folder: Path, pool: Pool) -> None:
        self.stopping = False
        self._folder, self._pool = folder.absolute(), pool
        self._lock = threading.Lock()
        self._saving = threading.Lock()  # Apart from the other, so that no reset waits for a slow disk.
        self._taken: dict[Path, set[tuple[str, int]]] = {}  # Of each suite's run, the cases played or under way.

    def book(self, asked: ClientReset, agent: str, policy: str) -> Booking:
        chosen = [
            name for name, value in asked.reset if name in asked.model_fields_set - {"agent"} and value is not None
        ]
        if asked.suite and chosen:  # Whoever chose `hunt-clean` would know the verdict.
            raise BadInput(f"a suite deals its own cases, on its own terms; leave out {' and '.join(chosen)}, or suite")
        reset = checked(asked.reset)
        plan = (
            suite_plan(asked.suite) if asked.suite else Plan({reset.task: Series(reset.updated(curriculum=None), [])})
        )
        versions = plan.versions(self._pool)
        header = Header(
            format=1, agent=agent, policy=policy, suite=plan.suite, settings=plan.settings, versions=versions
        )
        terms = digest(json.dumps([policy, header.terms]).encode())[:8]
        path = self._folder / f"{file_stem(agent)}-{plan.suite.name if plan.suite else 'served'}-{terms}.jsonl"
        return Booking(self._deal(asked, plan, path) if plan.suite else reset, header, path)

    def cancel(self, booking: Booking) -> None:
        """The case earned no score, through no fault of the agent, so it is dealt again."""
        with self._lock:
            self._taken.get(booking.path, set()).discard((booking.reset.task, booking.reset.seed))

    def follow(self, episode: Episode, booking: Booking) -> None:
        if booking.header.suite:  # It is ranked beside `arena run`, so it gets no more tries than there.
            episode.tries = TRIES_PER_STEP
        episode.listeners.append(lambda episode: self._save(episode, booking) if episode.closed else None)

    def _deal(self, asked: ClientReset, plan: Plan, path: Path) -> Reset:
        with self._lock:
            if path not in self._taken:
                saved = read_episodes(path) if path.exists() else ()
                self._taken[path] = {(each.task, each.seed) for each in saved if each.score is not None}
            fresh = [case for case in plan if (case.task, case.seed) not in self._taken[path]]
            if not fresh:
                raise SuitePlayed(f"every case of {plan.suite} has been dealt to this agent; to start over, rename it")
            # At random, because the order would tell the agent which hosts are clean.
            case = random.SystemRandom().choice(fresh)
            self._taken[path].add((case.task, case.seed))
        return case.updated(agent=asked.agent)

    def _save(self, episode: Episode, booking: Booking) -> None:
        cut_short = self.stopping and not episode.observation.done
        record = episode.record("The server stopped." if cut_short else None)
        try:
            with self._saving:
                append_record(booking.path, booking.header, record)
        except ArenaError as error:  # The agent still gets its score.
            log.error("An episode was not saved. %s Choose another folder with --out.", error)
        if record.score is None:
            self.cancel(booking)
