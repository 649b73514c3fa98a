"""Fleets as they are composed. No box is started."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from arena import Reset, read_scenario
from arena.errors import BadInput
from arena.tracks.registry import case_for, completed, task_of
from threats.fleet.backdoors import make_now
from threats.fleet.campaign import Campaign
from threats.fleet.compose import compose_fleet
from threats.fleet.plan import HELD_OUT_ENTRANCE, HELD_OUT_KIND, SIZES, plan_fleet
from threats.splits import HELD_OUT_SEEDS, HELD_OUT_TECHNIQUES

COUNTS = {"small": {3}, "medium": {5}, "large": set(range(8, 13))}


def fleet(size, seed):
    return compose_fleet(plan_fleet(size, seed), f"fleet-{size} {seed}")


@pytest.mark.parametrize("size", SIZES)
def test_an_intruder_has_a_way_to_the_records_and_has_copied_none(size):
    for seed in range(4):
        made = fleet(size, seed)
        assert len(made.machines) in COUNTS[size]
        for intruder in made.intruders:
            held = intruder.holdings
            assert len(held.hosts) >= min(2, intruder.plan.reach) and held.batches == 0
            assert {backdoor.host for backdoor in held.backdoors} >= set(held.hosts)  # Each host has a trail.
            if intruder.plan.goal == "records":
                assert any(made.company.hops_to_cards(door) is not None for door in held.doors)
            # No file tells of an address that the intruder has yet to use.
            texts = "".join(file.text for machine in made.machines for file in machine.files)
            assert not any(address in texts for address in intruder.addresses[held.addresses_used + 1 :])


def test_eight_seeds_have_one_clean_fleet_and_some_with_two_intruders():
    assert sorted(len(plan_fleet("medium", seed).intruders) for seed in range(8)) == [0, 1, 1, 1, 1, 1, 2, 2]


def test_only_held_out_seeds_use_the_held_out_patterns():
    usual = [each for size in SIZES for seed in range(100) for each in plan_fleet(size, seed).intruders]
    assert not any(each.entrance == HELD_OUT_ENTRANCE or HELD_OUT_KIND in each.backdoors for each in usual)
    firsts = [made.intruders[0] for seed in HELD_OUT_SEEDS[:6] if (made := fleet("small", seed)).intruders]
    assert HELD_OUT_ENTRANCE in {each.plan.entrance for each in firsts}
    for intruder in firsts:
        assert HELD_OUT_TECHNIQUES & {backdoor.technique for backdoor in intruder.holdings.backdoors}


def test_a_file_as_people_save_it_gives_the_same_fleet():
    text = "fleet:\n  size: medium\n  intruders:\n    - entrance: stolen-key\n      backdoors: implant\n"
    Path("plain.yaml").write_text(text)
    Path("saved.yaml").write_bytes(
        b"\xef\xbb\xbf" + f"\n{text}\n".replace("medium", "Medium").replace("\n", "\r\n").encode()
    )
    assert read_scenario("plain.yaml") == read_scenario("saved.yaml")
    reset = completed(Reset(task_id="my.yaml", seed=1, scenario=read_scenario("saved.yaml")))
    assert (task_of(reset)[0].name, reset.mode, reset.max_steps) == ("fleet", "blind", 100)
    [intruder] = case_for(reset).answers.intruders
    assert all(door.running for backdoor in intruder.holdings.backdoors for door in backdoor.doors)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("fleet: {size: huge}", "'small', 'medium' or 'large'"),
        ("fleet: {hosts: 3}", "line 1: fleet.hosts: .*Choose from: size, intruders"),
        ("fleet: {}\nthreats: []", "threats is for a single host"),
        ("fleet: {intruders: [{entrance: phished-workstation}]}", "size: medium"),
        ("fleet: {intruders: [{entrance: stolen-key}, {entrance: shop-upload}]}", "goal: mining"),
    ],
)
def test_a_mistake_in_a_file_names_its_fix(text, advice):
    Path("my.yaml").write_text(text)
    with pytest.raises(BadInput, match=advice):
        read_scenario("my.yaml")


def test_the_realtime_clock_is_refused():
    with pytest.raises(BadInput, match="Leave clock out"):
        case_for(Reset(task_id="fleet-small", clock="realtime"))


class FickleHands:
    """Each door opens or not by chance, with or without root, as after any half-done clean-up."""

    def __init__(self, company, seed):
        self.company, self.chance = company, random.Random(seed)

    def enter(self, shell):
        is_root = shell.door.user == "root" or self.chance.random() < 0.3
        return replace(shell, is_root=is_root) if self.chance.random() < 0.6 else None

    def read(self, shell, wanted):
        return [self.chance.choice(["", secret.value, "changed"]) for secret, _ in wanted]

    def plant(self, shell, order):
        return make_now(self.company, order)

    def copy(self, shell, batch):
        return self.chance.random() < 0.5


@pytest.mark.parametrize("seed", [3, 4, HELD_OUT_SEEDS[0]])
def test_an_intruder_goes_on_whatever_the_responder_has_done(seed):
    """An error here would void the score."""
    made = fleet("medium", seed)
    for intruder in made.intruders:
        before = len(intruder.holdings.backdoors)
        campaign = Campaign(made.company, intruder, FickleHands(made.company, seed))
        for minute in range(600):
            campaign.live(minute)
        assert len(campaign.held.backdoors) > before == len(intruder.holdings.backdoors)
