"""Triage cannot be guessed."""

from collections import Counter
from collections.abc import Iterator

from arena.records import EpisodeRecord
from arena.tracks import Auditor, Check
from arena.tracks.checks import blind_resets, check_oracle_records
from arena.tracks.oracle import Oracle
from threats.suites import SUITES, TRIAGE
from threats.triage.compose import compose_alert
from threats.triage.events import FIELDS
from threats.triage.stages import STAGES
from threats.triage.window import read_lines

MOST_GUESSED, MOST_FROM_TYPES = 0.25, 0.6
OUTLINE_SEEDS = range(500)


def check_triage(auditor: Auditor) -> Iterator[Check]:
    resets = [reset for task, seeds in SUITES["triage"].seeds.items() for reset in blind_resets([task], seeds)]
    records = list(auditor.play(Oracle, resets))
    yield from check_oracle_records("the triage suite", records)
    truths = Counter(record.breakdown["classification"]["truth"] for record in records)
    best = max(truths.values()) / len(records)
    yield Check("triage: the best constant answer", f"{best:.1%}", f"at most {MOST_GUESSED:.0%}", best <= MOST_GUESSED)
    yield from _check_outlines(records)


def _check_outlines(records: list[EpisodeRecord]) -> Iterator[Check]:
    """A classifier that sees the types of the alert and the lines, and none of their values, must not get far."""
    from sklearn.ensemble import RandomForestClassifier

    for task in TRIAGE:
        known = [compose_alert(task, seed) for seed in OUTLINE_SEEDS]
        model = RandomForestClassifier(min_samples_leaf=3, random_state=0)
        model.fit([_outline(each.briefing) for each in known], [each.decision for each in known])
        tried = [record for record in records if record.task == task]
        truths = [record.breakdown["classification"]["truth"] for record in tried]
        right = float(model.score([_outline(record.briefing) for record in tried], truths))
        name = f"{task}, from event types alone"
        if STAGES[task].misleading_alerts:
            yield Check(name, f"{right:.0%}", f"at most {MOST_FROM_TYPES:.0%}", right <= MOST_FROM_TYPES)
        else:  # There the alert's type leaves only two actions, on purpose.
            yield Check(name, f"{right:.0%}")


def _outline(briefing: str) -> list[int]:
    events, alerted = read_lines(briefing), briefing.partition("ALERT: ")[2].split()[0]
    lines, approved = Counter(each.event_type for each in events), Counter(each.fields.covers for each in events)
    return [count for kind in FIELDS for count in (lines[kind], approved[kind], kind == alerted)]
