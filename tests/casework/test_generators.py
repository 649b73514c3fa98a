import re
from collections import Counter, defaultdict
from typing import get_args

import pytest

from arena.box.limits import READ_BYTES
from tests.casework.support import TASKS, generate, planted, seed_where
from threats.soc.incident import Category, Severity
from threats.suites import INCIDENTS, SUPPLY_CHAIN
from threats.supply.signals import PAYLOAD, SIGNALS, WAYS_IN, Attack


@pytest.mark.parametrize("task", TASKS)
def test_what_is_planted_is_reserved_for_examples_and_holds_no_answer(task):
    for seed in range(9):
        files = planted(generate(task, seed))
        text = "\n".join([*files, *files.values()])
        addresses = set(re.findall(r"\b\d+\.\d+\.\d+\.\d+\b", text))
        assert addresses and all(
            each.startswith(("10.", "192.0.2.", "198.51.100.", "203.0.113.")) for each in addresses
        )
        names = re.findall(r"(?:https?://|@)([a-z][\w-]*(?:\.[\w-]+)+)", text)
        assert names and all(name.endswith((".example", ".test")) for name in names)
        answers = [*SIGNALS, *(each for each in get_args(Attack) + get_args(Category) if "_" in each)]
        assert not [word for word in answers if word in text]
        assert max(map(len, files.values())) < READ_BYTES / 2


def test_one_incident_in_five_is_a_false_alarm_and_the_rest_vary():
    truths = {task: [generate(task, seed).truth for seed in range(20)] for task in INCIDENTS}
    for each in truths.values():
        assert sum(not truth.real for truth in each) == 4
        assert len({truth.severity for truth in each}) >= 3
        assert len({truth.containment for truth in each if truth.real}) == 16
    everything = [truth for each in truths.values() for truth in each]
    only_a_click = seed_where("soc-phishing", lambda case: case.truth.real and not case.truth.affected)
    everything.append(generate("soc-phishing", only_a_click).truth)
    assert {truth.category for truth in everything} == set(get_args(Category))
    assert {truth.severity for truth in everything} == set(get_args(Severity))


@pytest.mark.parametrize("task", INCIDENTS)
def test_evidence_comes_in_layers_and_the_briefing_is_the_same_for_a_false_alarm(task):
    cases = [generate(task, seed) for seed in range(20)]
    assert len({case.briefing for case in cases}) == 1
    for case in cases:
        assert 2 * sum(each.parent is None for each in case.evidence) < len(case.evidence)
        assert sum(each.critical for each in case.indicators) >= 3


def test_classes_are_even_and_no_one_signal_gives_one_away():
    reviews = [generate(SUPPLY_CHAIN, seed) for seed in range(180)]
    assert set(Counter(review.attack for review in reviews).values()) == {20}
    with_signal = defaultdict(Counter)
    for review in reviews:
        for signal in review.signals:
            with_signal[signal][review.attack] += 1
        assert len([signal for signal in review.signals if signal not in (*PAYLOAD, "hidden_code")]) == 5
        whole = [attack for attack, pair in WAYS_IN.items() if set(pair) <= set(review.signals)]
        assert whole == [review.attack] or (review.attack == "safe" and len(whole) <= 1)
    assert set(with_signal) == set(SIGNALS)
    for signal, classes in with_signal.items():
        assert max(classes.values()) < 0.6 * classes.total(), signal
