import random
from typing import get_args

import pytest

from arena.tracks.adaptive import breeding
from tests.cases import express, generate
from threats.genomes import HuntGenome, SocGenome, parse_genome
from threats.genomes.hunt import Implant
from threats.genomes.soc import Kind
from threats.splits import HELD_OUT_TECHNIQUES

IMPLANT = {"payload": "miner", "footholds": ["crontab"]}
HUNT = {"kind": "hunt", "host": "web", "entrance": "stolen-key", "implants": [IMPLANT]}
OTHER_IMPLANTS = {"payload": "beacon", "footholds": ["timer"], "disguises": ["encoded"], "false_approval": True}
OTHER_HUNTS = {
    "host": "build",
    "entrance": "guessed-password",
    "implants": [IMPLANT, {"payload": "beacon"}],
    "tampers": ["ssh-key"],
    "heals": "hooks",
    "dropper": "cron-d",
    "hiding": True,
    "intruder_returns": True,
    "false_alarm": True,
}


def test_every_gene_of_a_hunt_changes_the_box():
    assert {"kind", *OTHER_HUNTS} == set(HuntGenome.model_fields) and set(OTHER_IMPLANTS) == set(Implant.model_fields)
    changes = [{}, {"heals": "everything"}, *({name: value} for name, value in OTHER_HUNTS.items())]
    changes += [{"implants": [IMPLANT | {name: value}]} for name, value in OTHER_IMPLANTS.items()]
    boxes = [repr(express(HUNT | change, 0).machine) for change in [*changes, {}]]
    assert len(set(boxes)) == len(changes)


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_gene_of_an_incident_does_what_it_says(kind):
    seed = next(seed for seed in range(5) if generate(kind, seed).truth.real)

    def cases(gene):
        usual = {"kind": kind, "reach": 1, "decoys": 0, "noise": 30, "intel": "mixed"}
        values = get_args(SocGenome.model_fields[gene].annotation)
        return [express(usual | {gene: value}, seed) for value in values]

    assert len({case.story for case in cases("reach")}) == 3
    for gene in ("decoys", "noise"):
        sizes = [len(case.records) for case in cases(gene)]
        assert len(set(sizes)) == len(sizes) and sizes[0] < sizes[-1]
    telling, _, blank = ({case.records[each.intel].values[2] for each in case.indicators} for case in cases("intel"))
    assert (telling, blank) == ({"malicious"}, {"unknown"})


@pytest.mark.parametrize("species", [HuntGenome, SocGenome])
def test_children_are_valid_and_mutants_differ(species):
    rng = random.Random(0)
    for _ in range(100):
        mother, father = species.draw(rng), species.draw(rng)
        mutant, child = mother.mutated(rng), mother.crossed(father, rng)
        assert mutant != mother and parse_genome(mutant.model_dump()) == mutant
        assert child.traits <= mother.traits | father.traits
        assert mutant.techniques <= breeding.techniques_of("both")


def test_no_genome_can_hold_a_held_out_technique():
    assert breeding.techniques_of("both").isdisjoint(HELD_OUT_TECHNIQUES)


def test_the_seed_makes_one_evolved_hunt_in_five_a_false_alarm():
    cases = [express(HUNT | {"false_alarm": None}, seed) for seed in range(10)]
    assert sum(not case.threats for case in cases) == 2
