"""The audit of an incident, on real boxes."""

import re
from pathlib import Path

import pytest

from arena import Reset, read_scenario
from arena.runs.reader import read_episodes
from arena.tracks.host.incident_audit import audit_own
from tests.cli.programs import ARENA, call
from tests.docs.blocks import ROOT

STARTER = ROOT / "threats/incident/starter"


@pytest.fixture
def first_fault(auditor, monkeypatch):
    monkeypatch.setattr(auditor, "seeds", lambda quick, full: range(1))

    def first_fault(scenario):
        checks = audit_own(auditor, Reset(task_id="mine", scenario=scenario, mode="blind"))
        return next((f"{check.name}: {' '.join(check.faults)}" for check in checks if not check.passed), "")

    return first_fault


def test_a_new_incident_is_solved_and_replays_without_its_folder():
    call(ARENA, "new", "my incident")
    assert "Choose another name" in call(ARENA, "new", "my incident", status=2).stderr
    call(ARENA, "run", "--agent", "oracle", "--task-ids", "my incident/", "--seeds", "4", "--out", "run.jsonl")
    assert [(record.task, record.solved) for record in read_episodes(Path("run.jsonl"))] == [("my incident", True)]
    Path("my incident").rename("gone")
    assert "1 of 1 episodes confirmed" in call(ARENA, "replay", "run.jsonl").stdout


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"services": ["statuspage"]}, "the host starts: .*Correct `services`"),
        ({"files": [{"path": "/srv/a", "text": "a", "owner": "nosuch"}]}, "the host starts: .*no account nosuch"),
        ({"setup": ""}, "there at the start: .*log in as status.*holds before any fix.*login was refused"),
        ({"services": []}, "works at the start: .*read the status page fails"),
        ({"solution": [{"fix": "userdel nosuch"}]}, "solves it: .*is not reached.*step 1 .* does not exist"),
    ],
    ids=["unit", "owner", "door", "duty", "solution"],
)
def test_a_fault_is_named_with_what_to_change(first_fault, change, fault):
    assert re.search(fault, first_fault(read_scenario(STARTER) | change), re.DOTALL)


def test_a_fix_that_nothing_checks_is_found(first_fault):
    scenario = read_scenario(STARTER)
    assert "no look prints /var/tmp/" in first_fault(scenario | {"solution": scenario["solution"][2:]})
    del scenario["threats"][0]
    assert "left out: it is solved without step 3, `passwd --lock" in first_fault(scenario)


def test_the_example_passes_with_its_own_packages(first_fault):
    assert first_fault(read_scenario(ROOT / "examples/open-redis")) == ""
