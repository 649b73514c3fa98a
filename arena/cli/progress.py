"""What `arena run` shows while it plays."""

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from arena.console import err
from arena.episode import Episode
from arena.records import EpisodeRecord
from arena.runs.loop import Watcher
from arena.text import one_line


class ProgressBar(Watcher):
    """A bar on a terminal, and a line per episode in a log."""

    def __init__(self) -> None:
        self._steps = 0
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("episodes, {task.fields[steps]} steps"),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
            console=err,
            transient=True,
        )
        self._task = self._bar.add_task("", steps=0)

    def run_started(self, total: int, saved: int) -> None:
        self._bar.reset(self._task, total=total, completed=saved)
        if err.is_interactive:
            self._bar.start()

    def box_opened(self, episode: Episode) -> None:
        episode.listeners.append(self._count_step)

    def _count_step(self, episode: Episode) -> None:
        self._steps += 1
        self._bar.update(self._task, steps=self._steps)

    def episode_ended(self, record: EpisodeRecord) -> None:
        self._bar.advance(self._task)
        if record.error or not err.is_interactive:
            count = self._bar.tasks[0]
            outcome = f"error: {record.error}" if record.error else f"{record.score:.4f} {record.stop_reason}"
            err.print(one_line(f"[{count.completed}/{count.total}] {record.name}: {outcome}"))

    def run_ended(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
