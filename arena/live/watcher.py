"""Puts a run's episodes on the board."""

import threading

from arena.live.board import Board
from arena.live.entry import Entry
from arena.pool import PooledEpisode
from arena.runs.records import EpisodeRecord, Step
from arena.runs.watcher import Watcher
from arena.wire import Action


class BoardWatcher(Watcher):
    def __init__(self, board: Board, agent: str) -> None:
        self._board, self._agent = board, agent
        self._entries: dict[int, Entry] = {}  # By thread: each plays one episode at a time.

    def box_opened(self, episode: PooledEpisode) -> None:
        self._entries[threading.get_ident()] = self._board.add(episode, self._agent)

    def acting(self, action: Action | None) -> None:
        self._entries[threading.get_ident()].begin(action)

    def stepped(self, number: int, step: Step) -> None:
        self._entries[threading.get_ident()].record(step)

    def episode_ended(self, record: EpisodeRecord) -> None:
        if entry := self._entries.pop(threading.get_ident(), None):
            entry.end()
