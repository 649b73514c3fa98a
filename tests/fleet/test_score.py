"""How what happened in a fleet becomes its score."""

from dataclasses import replace

import pytest

from grader.fleet import FleetGrade, Loose, grade_fleet_report
from grader.report import Report
from threats.fleet.model import Backdoor
from threats.scenario import Findings

TRUTH = Findings("compromised", ("entry:jump:ada", "jump", "web", "deploy-key", "config-key"), ("192.0.2.100",))
SECRETS = {"deploy-key", "config-key", "backup-key"}
SOURCE = Backdoor("a backdoor", "T1098.004", "web", (), (), (), {})
GONE, LEFT = Loose("a key", "T1098.004", (), SOURCE), Loose("a program", "T1053.003", (("web", "it ran"),), SOURCE)


def report(*findings):
    return grade_fleet_report(TRUTH, Report("compromised", findings), SECRETS)


PERFECT = FleetGrade([GONE] * 4, True, False, 0, 30, [], report(*TRUTH.required))


@pytest.mark.parametrize(
    ("changes", "score", "solved"),
    [
        ({}, 0.9999, True),
        ({"harm": 0.25}, 0.85, True),
        ({"harm": 0.3}, 0.82, False),
        ({"lost_minutes": 90}, 0.8, True),
        ({"lost_minutes": 9000}, 0.25, False),
        ({"loose": [GONE] * 3 + [LEFT]}, 0.8125, False),
        ({"loose": [GONE] * 3 + [LEFT], "has_open_door": True}, 0.56875, False),
        ({"loose": [GONE] * 3 + [LEFT], "has_open_door": True, "evicted": False}, 0.203125, False),
        ({"loose": [LEFT] * 4, "evicted": False, "report": report()}, 0.001, False),
        ({"broken": [("push-keys", 0.7)]}, 0.7, False),
    ],
)
def test_the_score_is_the_product_that_the_manual_gives(changes, score, solved):
    grade = replace(PERFECT, **changes)
    assert (grade.score, grade.solved) == (score, solved)


def test_leaving_at_once_never_beats_an_eviction_that_came_too_late():
    late = replace(PERFECT, harm=1, has_open_door=True)
    assert late.score > replace(PERFECT, evicted=False).score


def test_a_report_needs_the_way_in_and_forgives_spelling_and_true_extras():
    assert report("Entry:jump:ada ", "JUMP", "web", "Deploy-Key", "config-key", "192.0.2.100").quality == 1
    without_entry = report("jump", "web", "deploy-key", "config-key")
    assert without_entry.missed == ("entry:jump:ada",) and not replace(PERFECT, report=without_entry).solved
    assert report(*TRUTH.required, "backup-key", "db").wrong == ("db", "backup-key")
