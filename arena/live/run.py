"""A run as its onlookers see it: its episodes on a board, how far it has come, and how it ended."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.curriculum.population import DEFAULT_NAME
from arena.episode import Episode
from arena.errors import ArenaError
from arena.live.board import Board, Progress
from arena.live.entry import Entry
from arena.records import EpisodeRecord
from arena.runs.loop import Watcher
from arena.wire import Reset
from threats.genomes import EVOLVED

PLAYED_AGAIN = "Its box failed, so the case is played again."


class ToBoard(Watcher):
    def __init__(self, board: Board, agent: str, file: Path) -> None:
        self._board, self._agent = board, agent
        self._progress = board.run = Progress(str(file))
        self._lock = threading.Lock()
        self._playing: dict[int, Entry] = {}  # By thread, since each plays one episode at a time.

    def run_started(self, total: int, saved: int) -> None:
        self._update(total=total, scored=saved)

    def episode_started(self, reset: Reset) -> None:
        if name := reset.curriculum or (DEFAULT_NAME if reset.task == EVOLVED else None):
            self._update(curriculum=name)

    def box_opened(self, episode: Episode) -> None:
        self._conclude(PLAYED_AGAIN)
        self._playing[threading.get_ident()] = self._board.add(episode, self._agent, awaits_error=True)

    def episode_ended(self, record: EpisodeRecord) -> None:
        self._conclude(record.error)
        with self._lock:
            was, failed = self._progress, record.score is None
            self._progress = self._board.run = replace(
                was, scored=was.scored + (not failed), errors=was.errors + failed
            )

    def end(self, failure: BaseException | None) -> None:
        """After this, onlookers are given all that they may still want to open."""
        for entry in [*self._playing.values()]:
            entry.conclude("The run was stopped first, so this episode is not saved.")
        if failure is None:
            self._update(state="finished")
        elif isinstance(failure, Exception):
            told = str(failure) if isinstance(failure, ArenaError) else f"{type(failure).__name__}. See its terminal."
            self._update(state="failed", problem=told)
        else:
            self._update(state="interrupted")

    def _conclude(self, error: str | None) -> None:
        if entry := self._playing.pop(threading.get_ident(), None):
            entry.conclude(error)

    def _update(self, **fields: Any) -> None:
        with self._lock:
            self._progress = self._board.run = replace(self._progress, **fields)
