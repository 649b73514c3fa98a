"""Playing saved actions again, to confirm the scores that a run file claims."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Literal

from arena.agents.base import FINISH
from arena.errors import BadInput, BoxError
from arena.pool import local_pool
from arena.runs.loop import Abandoned
from arena.runs.records import EpisodeRecord, Header
from arena.runs.versions import code_versions, current_versions
from arena.wire import Result

Status = Literal["confirmed", "differs", "failed", "skipped"]


@dataclass(frozen=True)
class Check:
    task: str
    seed: int
    status: Status
    detail: str = ""


def replay_episode(record: EpisodeRecord, before_step: Callable[[], None] = lambda: None) -> Result:
    """Actions left over when the episode ends are dropped. If they run out first, it is finished as it stands."""
    actions = (step.action for step in record.steps)
    with local_pool().reset(record.reset) as episode:
        while (result := episode.observation.result) is None:
            before_step()
            episode.step(next(actions, FINISH))
    return result


def check_episode(record: EpisodeRecord, before_step: Callable[[], None] = lambda: None) -> Check:
    return Check(record.task, record.seed, *_verdict(record, before_step))


def _verdict(record: EpisodeRecord, before_step: Callable[[], None]) -> tuple[Status, str]:
    if record.score is None:
        return "skipped", "it ended in an error, so it has no score"
    if record.clock == "realtime":
        return "skipped", "on the realtime clock, the outcome depends on pauses that the file does not hold"
    try:
        result = replay_episode(record, before_step)
    except (BadInput, BoxError) as error:
        return "failed", str(error)
    if result.score is None:
        return "failed", "the box stopped answering"
    pairs = {name: (getattr(record, name), getattr(result, name)) for name in ("score", "solved", "stop_reason")}
    changes = [f"{name} is {saved} in the file and {now} now" for name, (saved, now) in pairs.items() if saved != now]
    return ("differs", "; ".join(changes)) if changes else ("confirmed", "")


def check_episodes(records: Iterable[EpisodeRecord], jobs: int) -> Generator[Check, None, None]:
    """In the order given, with few transcripts in memory. Closing the iterator stops the episodes under way."""
    closed = Event()

    def stop_if_closed() -> None:
        if closed.is_set():
            raise Abandoned

    pending: deque[Future[Check]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        for record in records:
            pending.append(pool.submit(check_episode, record, stop_if_closed))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)


def version_warnings(header: Header) -> list[str]:
    """Refuses a file from other generators, whose commands were written for other boxes."""
    now = current_versions() if header.has_boxes else code_versions()
    changes = {
        part: f"The {part} version is {header.versions.get(part)} in the file and {version} here."
        for part, version in now.items()
        if header.versions.get(part) != version
    }
    if "generators" in changes:
        raise BadInput(
            f"{changes['generators']} The same seeds now give other boxes, so a replay would prove nothing. "
            f"Replay it with the arena that made it ({header.versions.get('arena')})."
        )
    return [f"{change} A score may differ for that reason alone." for change in changes.values()]
