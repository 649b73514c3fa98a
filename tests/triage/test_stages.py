import hashlib
import json
from collections import Counter

import pytest

from arena.episode import Episode
from arena.rubrics import ScoreRubric
from arena.runs.plan import suite_plan
from arena.tracks.registry import case_for
from arena.wire import Action, Reset
from tests.cases import generate
from tests.cli.programs import ARENA, call
from tests.triage.support import submit
from threats.suites import TRIAGE
from threats.triage.rules import RULES, truth_of
from threats.triage.window import read_lines

FROZEN = [case_for(reset).answers for reset in suite_plan("triage")]


def test_the_suite_is_frozen_and_balanced():
    assert (
        hashlib.sha256(repr([(each.briefing, each.deciding) for each in FROZEN]).encode()).hexdigest()[:16]
        == "3c6b51354a8abf93"
    )
    assert list(Counter(each.decision for each in FROZEN).values()) == [40] * 5
    assert {each.category for each in FROZEN} == {"benign", *(rule.category for rule in RULES)}


def test_no_training_case_has_a_host_of_the_suite():
    def hosts(alerts):
        return {event.fields.host for alert in alerts for event in read_lines(alert.briefing)}

    assert hosts(FROZEN).isdisjoint(hosts(generate(task, seed) for task in TRIAGE for seed in range(50)))


def test_the_text_alone_gives_the_truth():
    for alert in FROZEN:
        truth = truth_of(read_lines(alert.briefing))
        assert truth.decision == alert.decision
        assert not truth.lines or {line.log_id for line in truth.lines} == set(alert.deciding)


@pytest.mark.parametrize(
    ("truth", "rewards"),
    [
        ("dismiss", [1, -0.3, -0.3, -0.3, -0.35]),
        ("monitor", [0, 1, -0.3, -0.3, -0.35]),
        ("quarantine_host", [-1, -1, 1, 0, -0.05]),
        ("block_ip", [-1, -1, 0, 1, -0.05]),
        ("escalate", [-1, -1, 0, 0, 1]),
    ],
)
def test_rewards(truth, rewards):
    seed, alert = next((seed, each) for seed in range(5) if (each := generate("triage-2", seed)).decision == truth)
    reset = Reset(task_id="triage-2", seed=seed)
    decisions = ("dismiss", "monitor", "quarantine_host", "block_ip", "escalate")
    ends = [Episode(reset).step(submit(decision, "L99")) for decision in decisions]
    assert [end.reward for end in ends] == rewards
    assert [end.result.score for end in ends] == [0.909091 if each == 1 else 0.001 for each in rewards]
    cited = Episode(reset).step(submit(f" {truth.upper()}", alert.deciding[0].lower()))
    assert (cited.reward, cited.result.score, ScoreRubric("triage-2")(None, cited)) == (1.1, 0.9999, 0.9999)


@pytest.mark.parametrize(
    ("action", "said"),
    [
        (submit("panic"), "'dismiss', 'monitor'"),
        (Action(tool="finish"), "one tool: submit_triage"),
        (Action(command="id"), "no shell"),
    ],
)
def test_a_malformed_answer_uses_up_the_turn(action, said):
    end = Episode(Reset(task_id="triage-1")).step(action)
    assert (end.reward, end.done, end.result.solved) == (-0.1, True, False) and said in end.stderr


def test_it_runs_where_no_box_could_and_the_stages_get_harder(monkeypatch):
    monkeypatch.setenv("ARENA_BACKEND", "docker")
    monkeypatch.setenv("DOCKER_HOST", "unix://nothing-here.sock")
    call(ARENA, "run", "--suite", "triage", "--out", "run.jsonl")
    report = json.loads(call(ARENA, "report", "run.jsonl", "--json").stdout)
    first, second, third, fourth = (report["by_task"][task]["accuracy"]["mean"] for task in TRIAGE)
    assert min(first, second) > third > fourth and len(report["classes"]["triage"]["confusion"]) == 5
    call(ARENA, "replay", "run.jsonl")


def test_the_audit_passes():
    checks = json.loads(call(ARENA, "audit", "--track", "triage", "--json").stdout)
    measured = [check["measured"] for check in checks]
    assert measured[measured.index("200/200, in at most 1 steps") :][1:3] == ["200/200", "20.0%"]


def test_a_model_is_offered_no_shell_and_gets_one_try(provider):
    provider.script = ["I would dismiss it.", submit("dismiss").model_dump_json()]
    options = ["--agent", "llm", "--api-url", provider.url, "--json-schema", "--jobs", "1", "--out", "run.jsonl"]
    call(ARENA, "run", "--task-ids", "triage-1", "--seeds", "0-1", *options)
    assert len(provider.requests) == 2 and "command" not in json.dumps(provider.requests[0])
    report = json.loads(call(ARENA, "report", "run.jsonl", "--json").stdout)
    given = [name for counts in report["classes"]["triage"]["confusion"].values() for name in counts]
    assert sorted(given) == ["dismiss", "none"]
