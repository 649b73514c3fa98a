"""Playing saved actions again, to confirm the scores that a run file claims."""

from collections import deque
from collections.abc import Callable, Container, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from threading import Event
from typing import Literal

from arena.episode import Episode
from arena.errors import BadInput, BoxError
from arena.pool import Pool, local_pool
from arena.records import EpisodeRecord, Header
from arena.runs.loop import Interrupted
from arena.tracks.registry import tracks
from arena.wire import Reset, Result
from threats import own_parts
from threats.errors import BadScenario

Status = Literal["confirmed", "differs", "failed", "skipped"]


@dataclass(frozen=True)
class Replayed:
    name: str
    status: Status
    detail: str = ""


def replay_episode(
    record: EpisodeRecord, before_step: Callable[[], None] = lambda: None, pool: Pool | None = None
) -> Result:
    """Actions left over when the episode ends are dropped. If they run out first, it is finished as it stands."""
    with _start(record.reset, pool or local_pool()) as episode:
        for step in record.steps:
            if not episode.observation.done:
                before_step()
                episode.step(step.action)
        return episode.settle()


def _start(reset: Reset, pool: Pool) -> Episode:
    """The parts that a record carries are trusted in this process alone, so their episode stays here."""
    if not reset.scenario or own_parts.FIELD not in reset.scenario:
        return pool.reset(reset)
    own_parts.trust_parts(reset.scenario)
    return Episode(reset, pool.backend)


def check_episode(record: EpisodeRecord, before_step: Callable[[], None], pool: Pool) -> Replayed:
    return Replayed(record.name, *_verdict(record, before_step, pool))


def _verdict(record: EpisodeRecord, before_step: Callable[[], None], pool: Pool) -> tuple[Status, str]:
    if record.score is None:
        return "skipped", "it ended in an error, so it has no score"
    if record.stop_reason == "abandoned":
        return "skipped", "it was abandoned, so it was never graded"
    if record.abridged:
        return "skipped", "it was too large to be saved whole"
    if number := next((number for number, step in enumerate(record.steps, 1) if step.interactive), None):
        return "skipped", f"step {number} needed a person at a terminal, and the file does not hold their keys"
    if record.clock == "realtime":
        return "skipped", "on the realtime clock, the outcome depends on pauses that the file does not hold"
    try:
        result = replay_episode(record, before_step, pool)
    except (BadInput, BadScenario, BoxError) as error:
        return "failed", str(error)
    if result.score is None:
        return "failed", "the box stopped answering"
    pairs = {name: (getattr(record, name), getattr(result, name)) for name in ("score", "solved", "stop_reason")}
    changes = [f"{name} is {saved} in the file and {now} now" for name, (saved, now) in pairs.items() if saved != now]
    return ("differs", "; ".join(changes)) if changes else ("confirmed", "")


def check_episodes(records: Iterable[EpisodeRecord], jobs: int, pool: Pool) -> Generator[Replayed, None, None]:
    """In the order given, with few transcripts in memory. Closing the iterator stops the episodes under way."""
    closed = Event()

    def stop_if_closed() -> None:
        if closed.is_set():
            raise Interrupted

    pending: deque[Future[Replayed]] = deque()
    threads = ThreadPoolExecutor(jobs)
    try:
        for record in records:
            pending.append(threads.submit(check_episode, record, stop_if_closed, pool))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        closed.set()
        threads.shutdown(cancel_futures=True)


def version_warnings(header: Header, played: Container[str | None], pool: Pool) -> list[str]:
    """`played` names the file's tracks. It is refused if its commands were written for other generators' boxes."""
    for track in (track for name, track in tracks().items() if name in played):
        if (saved := header.generator_of(track.name)) != track.version:
            raise BadInput(
                f"The generators version is {saved} in the file and {track.version} here, for the {track.name} track. "
                "The same seeds now give other boxes, so a replay would prove nothing. "
                f"Replay it with the arena that made it ({header.versions.get('arena')})."
            )
    now = {"arena": version("threat-arena")} | ({"image": pool.image_version()} if "image" in header.versions else {})
    return [
        f"The {part} version is {saved} in the file and {here} here. A score may differ for that reason alone."
        for part, here in now.items()
        if (saved := header.versions.get(part)) != here
    ]
