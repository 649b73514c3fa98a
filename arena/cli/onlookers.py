"""`--port`: the pages, served for as long as a run lasts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.agents.registry import Player
from arena.cli.console import err
from arena.live.board import Board
from arena.live.watcher import BoardWatcher
from arena.runs.watcher import Watcher, Watchers


@contextmanager
def with_onlookers(watcher: Watcher, port: int | None, board: Board, player: Player, file: Path) -> Iterator[Watcher]:
    if port is None:
        yield watcher
        return
    from arena.server import serve_in_background  # Takes seconds to import.

    with serve_in_background("127.0.0.1", port, board=board, runs=[file, file.parent]) as url:
        doing = "Relay each prompt and reply" if player.settings.get("interactive") else "Watch the run"
        err.print(f"{doing} at {url}/dashboard")
        yield Watchers(watcher, BoardWatcher(board, player.model or player.name))
