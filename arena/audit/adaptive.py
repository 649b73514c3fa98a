"""Triage cannot be guessed, and what attackers and curricula make can be solved."""

import random
from collections import Counter
from collections.abc import Iterator

from arena.agents.attackers import random_attacker
from arena.agents.oracle import Oracle
from arena.audit.bench import Bench
from arena.audit.check import Check
from arena.audit.fairness import check_oracle, check_oracle_records
from arena.curriculum import breeding, elo
from arena.runs.plan import suite_plan
from arena.runs.records import EpisodeRecord
from arena.wire import Reset
from threats.suites import TRIAGE
from threats.tasks import EVOLVED, SELFPLAY_HUNT, SELFPLAY_TRIAGE
from threats.triage.compose import compose_alert
from threats.triage.events import FIELDS
from threats.triage.stages import STAGES
from threats.triage.window import read_lines

MOST_GUESSED, MOST_FROM_TYPES = 0.25, 0.6
OUTLINE_SEEDS = range(500)
GENERATIONS = 15
AGENT_RATINGS = (elo.START - 400, elo.START, elo.START + 1500)


def check_triage(bench: Bench) -> Iterator[Check]:
    records = list(bench.play(Oracle, suite_plan("triage")))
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


def check_self_play(bench: Bench, count: int) -> Iterator[Check]:
    for task in (SELFPLAY_TRIAGE, SELFPLAY_HUNT):
        asked = [Reset(task_id=task, seed=seed, mode="blind", recent=[]) for seed in range(count)]
        records = list(bench.play(Oracle, asked, random_attacker))
        faults = tuple(
            f"{task} seed {record.seed}: {attack['reason']}"
            for record in records
            if (attack := record.breakdown["attacker"])["standing"] != "valid"
        )
        yield Check(f"random attacks that count in {task}", f"{count - len(faults)}/{count}", "all", not faults, faults)
        yield from check_oracle_records(task, records)


def check_evolved(bench: Bench, count: int) -> Iterator[Check]:
    """Bred for a weak, a middling and a strong agent, so that both ends of the genes' range are tried."""
    rng, members = random.Random("audit"), []
    for rating in AGENT_RATINGS:
        population = breeding.first_generation(rng, "both")
        for _ in range(GENERATIONS):
            population = breeding.next_generation(population, [], [rating], elo.Traits(), rng)
        members += population
    drawn = enumerate(rng.sample(members, min(count, len(members))))
    resets = [Reset(task_id=EVOLVED, seed=seed, mode="blind", genome=each.genome.model_dump()) for seed, each in drawn]
    yield from check_oracle(bench, "evolved cases", resets)
