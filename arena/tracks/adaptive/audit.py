"""What attackers and curricula make can be solved."""

import random
from collections.abc import Iterator

from arena.tracks import Auditor, Check
from arena.tracks.adaptive import breeding, elo
from arena.tracks.adaptive.attackers import random_attacker
from arena.tracks.checks import check_all, check_oracle, check_oracle_records, where
from arena.tracks.oracle import Oracle
from arena.wire import Reset
from threats.genomes import EVOLVED, SELFPLAY_HUNT, SELFPLAY_TRIAGE

GENERATIONS = 15
AGENT_RATINGS = (elo.START - 400, elo.START, elo.START + 1500)


def check_self_play(auditor: Auditor, seeds: range) -> Iterator[Check]:
    for task in (SELFPLAY_TRIAGE, SELFPLAY_HUNT):
        asked = [Reset(task_id=task, seed=seed, mode="blind", recent=[]) for seed in seeds]
        records = list(auditor.play(Oracle, asked, random_attacker))
        attacks = {where(record): record.breakdown["attacker"] for record in records}
        faults = [f"{name}: {attack['reason']}" for name, attack in attacks.items() if attack["standing"] != "valid"]
        yield check_all(f"random attacks that count in {task}", len(seeds), faults)
        yield from check_oracle_records(task, records)


def check_evolved(auditor: Auditor, seeds: range) -> Iterator[Check]:
    """Bred for a weak, a middling and a strong agent, so that both ends of the genes' range are tried."""
    rng, members = random.Random("audit"), []
    for rating in AGENT_RATINGS:
        population = breeding.first_generation(rng, "both")
        for _ in range(GENERATIONS):
            population = breeding.next_generation(population, [], [rating], elo.Traits(), rng)
        members += population
    drawn = enumerate(rng.sample(members, min(len(seeds), len(members))))
    resets = [Reset(task_id=EVOLVED, seed=seed, mode="blind", genome=each.genome.model_dump()) for seed, each in drawn]
    yield from check_oracle(auditor, "evolved cases", resets)
