"""Triage cannot be guessed, and what attackers and curricula make can be solved."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

from arena.agents.attackers import random_attacker
from arena.agents.oracle import Oracle
from arena.audit.bench import Bench
from arena.audit.check import Check
from arena.audit.fairness import check_oracle, check_oracle_records
from arena.curriculum import breeding, elo
from arena.runs.plan import suite_plan
from arena.wire import Reset
from threats.tasks import EVOLVED, SELFPLAY_HUNT, SELFPLAY_TRIAGE

MOST_GUESSED = 0.25
GENERATIONS = 8
AGENT_RATINGS = (elo.START - 400, elo.START, elo.START + 600)


def check_triage(bench: Bench) -> Iterator[Check]:
    records = list(bench.play(Oracle, suite_plan("triage")))
    yield from check_oracle_records("the triage suite", records)
    truths = Counter(record.breakdown["classification"]["truth"] for record in records)
    best = max(truths.values()) / len(records)
    yield Check("triage: the best constant answer", f"{best:.1%}", f"at most {MOST_GUESSED:.0%}", best <= MOST_GUESSED)
    by_alert: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        by_alert[record.briefing.partition("ALERT: ")[2].split()[0]][record.breakdown["classification"]["truth"]] += 1
    best = sum(max(each.values()) for each in by_alert.values()) / len(records)
    yield Check("triage: the best answer for each type of alert", f"{best:.1%}")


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
