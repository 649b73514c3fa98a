"""The curriculum's own logic, on results that the tests make up."""

import random
import sqlite3
import subprocess
import sys
from statistics import fmean

import pytest

from arena.curriculum import store
from arena.curriculum.population import CASES_PER_GENERATION, RESULTS_PER_GENERATION, open_curriculum
from arena.curriculum.stats import read_stats, start_or_breed
from arena.errors import BadInput, SetupError
from arena.tracks.adaptive import breeding, elo
from threats.genomes import parse_genome


def play(curriculum, agent, seeds, solves):
    outcomes = []
    for seed in seeds:
        genome = parse_genome(curriculum.draw(agent, seed))
        outcomes.append(solves(genome))
        curriculum.record(agent, curriculum.find(genome), seed, solved=outcomes[-1])
        if curriculum.is_due:
            curriculum.evolve()
    return outcomes


def test_fitness_peaks_at_a_half():
    assert [elo.fitness(success) for success in (0, 0.5, 1)] == [0, 1, 0]
    assert elo.fitness(0.4) == pytest.approx(elo.fitness(0.6)) and elo.chance(1900, 1500) == pytest.approx(10 / 11)


def test_results_overrule_the_guess_from_size():
    """To this agent, small cases are the hard ones."""
    rng = random.Random(0)
    with open_curriculum("backwards", "soc") as curriculum:
        outcomes = play(curriculum, "odd", range(500), lambda genome: rng.random() < 0.05 + 0.25 * genome.reach)
    assert 0.4 < fmean(outcomes[-250:]) < 0.6


@pytest.mark.parametrize("slip", [0.09, 0.02])
def test_success_settles_where_uniform_draws_do_not(slip):
    rng = random.Random(0)

    def settled(**settings):
        with open_curriculum(f"with{len(settings)}", **settings) as curriculum:
            outcomes = play(curriculum, "a", range(400), lambda genome: rng.random() < (1 - slip) ** genome.cost)
        return fmean(outcomes[200:])

    assert 0.4 <= settled() <= 0.6 and not 0.4 <= settled(uniform=True) <= 0.6
    stats = read_stats("with0")
    assert min(each.techniques for each in stats.generations) > stats.possible_techniques / 2


def test_ratings_decide_the_match():
    with open_curriculum("mixed") as curriculum:
        play(curriculum, "strong", range(12), lambda genome: True)
        play(curriculum, "weak", range(12), lambda genome: False)
        strong, weak = (
            fmean(parse_genome(curriculum.draw(agent, seed)).cost for seed in range(100, 200))
            for agent in ("strong", "weak")
        )
    assert strong > weak + 8


def test_elites_stay_and_the_rest_is_bred():
    rng = random.Random(0)
    parents = breeding.first_generation(rng, "host")
    children = breeding.next_generation(parents, [], [elo.START], elo.Traits(), rng)
    nearest = sorted(parents, key=lambda each: abs(each.rating.value - elo.START))[:6]
    assert all(each in children for each in nearest) and sum(each in parents for each in children) < 20
    assert len({each.genome.model_dump_json() for each in children}) == breeding.POPULATION
    copies = [breeding.Member(children[0].genome, children[0].rating) for _ in range(5)]
    assert breeding.novelty(children[0], [*children, *copies]) == 0 < breeding.novelty(children[0], children)


@pytest.mark.parametrize(("agent", "is_reached"), [(4000, lambda cost: cost > 40), (-1000, lambda cost: cost < 8)])
def test_breeding_heads_for_an_agent_that_is_far_away(agent, is_reached):
    rng = random.Random(0)
    members = breeding.first_generation(rng, "host")
    for _ in range(10):
        members = breeding.next_generation(members, [], [agent], elo.Traits(), rng)
    assert is_reached(fmean(each.genome.cost for each in members))


def test_a_group_shares_its_genome_and_does_not_hurry_the_generation():
    with open_curriculum("grpo") as curriculum:
        first = curriculum.draw("a", 7)
        play(curriculum, "a", [7] * 2 * CASES_PER_GENERATION, lambda genome: True)
        assert curriculum.generation == 0
        play(curriculum, "a", range(CASES_PER_GENERATION), lambda genome: True)
        assert (curriculum.generation, curriculum.draw("a", 7)) == (1, first)


def test_a_few_seeds_played_over_and_over_still_get_new_cases():
    with open_curriculum("loop") as curriculum:
        first = [curriculum.draw("a", seed) for seed in range(3)]
        play(curriculum, "a", [0, 1, 2] * RESULTS_PER_GENERATION, lambda genome: True)
        assert curriculum.generation == 3 and [curriculum.draw("a", seed) for seed in range(3)] != first


WRITER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from arena.curriculum.population import open_curriculum

def report(seed):
    with open_curriculum("busy") as curriculum:
        curriculum.record(sys.argv[1], 1, seed, solved=seed % 2 == 0)

list(ThreadPoolExecutor(20).map(report, range(40)))
"""


def test_many_processes_and_threads_lose_nothing():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    stats = read_stats("busy")
    assert stats.results == 120 and [(each.episodes, each.success) for each in stats.agents] == [(40, 0.5)] * 3


def test_bad_files_and_settings_name_the_fix(curricula, monkeypatch):
    read_stats("default")
    assert start_or_breed("default", "host").generation == 0
    with pytest.raises(BadInput, match=r"no curriculum typo\. Choose from: default"):
        read_stats("typo")
    with pytest.raises(BadInput, match="other settings"), open_curriculum("default", "soc"):
        pass
    (curricula / "notes.sqlite").write_text("My notes.\n" * 100)
    with pytest.raises(SetupError, match="not a database"):
        read_stats("notes")
    assert (curricula / "notes.sqlite").read_text() == "My notes.\n" * 100
    sqlite3.connect(curricula / "default.sqlite").execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(SetupError, match=r"format 2.*Upgrade"):
        read_stats("default")
    monkeypatch.setattr(store, "MOST_CURRICULA", 2)
    with pytest.raises(BadInput, match="2 curricula already"), open_curriculum("third"):
        pass
