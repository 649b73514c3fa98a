"""The [START], [STEP] and [END] lines of `--log-steps`, and its log file."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rich.console import Console

from arena.console import err, out
from arena.episode import Episode
from arena.files import writing
from arena.records import EpisodeRecord, Step
from arena.runs.loop import Watcher
from arena.text import one_line, quoted
from arena.wire import Reset

log = logging.getLogger(__name__)


class StepLog(Watcher):
    """Only the three kinds of line go to stdout, where programs parse them. The log file always has the details."""

    def __init__(self, benchmark: str, model: str, *, verbose: bool, live: bool) -> None:
        """A line does not name its episode. So unless only one is played at a time, its lines come when it ends."""
        self._run = f"env={benchmark} model={model}"
        self._verbose, self._live = verbose, live
        self._thread = threading.local()  # An episode is played on one thread.

    def episode_started(self, reset: Reset) -> None:
        self._thread.held = []
        self._line(f"[START] task={reset.task} {self._run}", "bold")

    def box_opened(self, episode: Episode) -> None:
        episode.listeners.append(self._log_step)

    def _log_step(self, episode: Episode) -> None:
        if episode.closed and not episode.observation.done:
            return
        number, step = len(episode.transcript.steps), episode.transcript.steps[-1]
        for rejected in step.rejected:
            self._detail(f"unusable reply ({rejected.reason})", rejected.reply, "yellow")
        self._detail("thought", step.thought, "magenta")
        action = step.command or f"{step.tool}({json.dumps(step.args) if step.args else ''})"
        error = _error(step)
        self._line(
            f"[STEP] step={number} action={action} reward={step.reward or 0:.2f} "
            f"done={json.dumps(step.done)} error={error or 'null'}",
            "red" if error else "cyan",
        )
        self._detail("stdout", step.stdout, "dim")
        self._detail("stderr", step.stderr, "red")

    def episode_ended(self, record: EpisodeRecord) -> None:
        score = "null" if record.score is None else f"{record.score:.4f}"
        rewards = ",".join(f"{step.reward or 0:.2f}" for step in record.steps)
        self._line(
            f"[END] success={json.dumps(record.solved)} steps={len(record.steps)} score={score} rewards={rewards}",
            "bold green" if record.solved else "bold",
        )
        for held in self._thread.held:
            _show(*held)
        if record.refusal:
            log.warning("Refused: %s", one_line(record.refusal))
        if record.error:
            log.error("%s", one_line(record.error))

    def _line(self, text: str, style: str) -> None:
        self._say(one_line(text), out, style if self._verbose else None)

    def _detail(self, label: str, text: str, style: str) -> None:
        if text.strip():
            self._say(f"  {one_line(label)}:\n{quoted(text)}", err if self._verbose else None, style)

    def _say(self, text: str, console: Console | None, style: str | None) -> None:
        if self._live:
            _show(text, console, style)
        else:
            self._thread.held.append((text, console, style))


def _show(text: str, console: Console | None, style: str | None) -> None:
    log.info("%s", text)
    if console:
        console.print(text, style=style)


def _error(step: Step) -> str:
    if step.security_violation:
        return step.security_violation
    if step.timed_out:
        return "timed out"
    if step.exit_code:
        said = step.stderr.rsplit("[That took ", 1)[0]  # A fleet's clock is no error.
        return said.strip().partition("\n")[0][:200] or f"exit code {step.exit_code}"
    return ""


@contextmanager
def log_to(path: Path) -> Iterator[None]:
    """Only the arena's own logger: those of HTTP libraries quote addresses, which can hold secrets."""
    with writing(path, "Start from a folder that you can write to."):
        handler = logging.FileHandler(path, encoding="utf-8", errors="replace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("arena")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    with closing(handler):
        yield
