"""The one rule for a file that holds an episode twice: which attempt counts, and which errors came before it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from arena.records import EpisodeRecord
from threats.scenario import digest


class Case(NamedTuple):
    task: str
    seed: int
    variant: str  # Tells apart two scenarios of one name, or two genomes on one seed. Empty for any other case.


class Key(NamedTuple):
    """Which case an episode played, and which of its planned repeats it was."""

    task: str
    seed: int
    variant: str
    repeat: int

    @property
    def case(self) -> Case:
        return Case(self.task, self.seed, self.variant)


def key_of(record: EpisodeRecord) -> Key:
    source = record.scenario or record.breakdown.get("case", {}).get("genome") or record.genome
    variant = digest(json.dumps(source, sort_keys=True).encode())[:16] if source else ""
    return Key(record.task, record.seed, variant, record.repeat)


@dataclass
class Attempt:
    position: int  # In its file.
    key: Key
    started: datetime
    failure: str | None  # None if it has a score.
    replays: list[str]
    repeats: int = 0  # Later lines with its key, which count for nothing.
    carried: list[int] = field(default_factory=list)  # The positions of the errors that a later line repeats.


def attempt_at(position: int, record: EpisodeRecord) -> Attempt:
    started = record.started or datetime.min
    failure = (record.error or "") if record.score is None else None
    return Attempt(position, key_of(record), started.replace(tzinfo=started.tzinfo or UTC), failure, [*record.replays])


def counted(attempts: Iterable[Attempt]) -> list[Attempt]:
    """For each key, the scored attempt that began first, or else the last error. They come in the file's order."""
    by_seed = defaultdict(list)
    for attempt in sorted(attempts, key=lambda each: each.started):
        by_seed[attempt.key.task, attempt.key.seed, attempt.key.repeat].append(attempt)
    return sorted((each for group in by_seed.values() for each in _counted(group)), key=lambda each: each.position)


def _counted(attempts: list[Attempt]) -> Iterator[Attempt]:
    scored: dict[str, Attempt] = {}
    failed: dict[str, Attempt] = {}
    seen = set()
    for attempt in attempts:
        variant = attempt.key.variant
        line = variant, attempt.started, attempt.failure, len(attempt.replays)
        if variant in scored:
            scored[variant].repeats += 1
        elif line not in seen:
            seen.add(line)
            # An error may come before its genome is chosen, and a resumed run may have another.
            earlier = failed.pop(variant, None) or failed.pop("", None)
            if earlier := earlier or (failed.popitem()[1] if failed and attempt.replays else None):
                _follow(earlier, attempt)
            (scored if attempt.failure is None else failed)[variant] = attempt
    yield from (*scored.values(), *failed.values())


def _follow(error: Attempt, later: Attempt) -> None:
    """A resumed run writes the earlier errors into the new attempt's line, and the server does not."""
    history = error.replays
    history.append(error.failure or "")
    if later.replays[: len(history)] == history:
        later.carried = [*error.carried, error.position]
    else:
        history += later.replays
        later.replays = history
