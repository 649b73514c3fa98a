import json

import pytest

from arena.errors import BadInput
from tests.casework.support import generate, seed_where
from threats.soc.library import LOGS, PAGE, path_of

TASK = "soc-lateral"
REAL = seed_where(TASK, lambda case: (case.truth.category, case.truth.severity) == ("lateral_movement", "high"))
FALSE_ALARM = seed_where(TASK, lambda case: not case.truth.real)
RIGHT = {"severity": "high", "category": "lateral_movement"}


@pytest.fixture
def desk(open_desk):
    return open_desk(TASK, REAL)


def test_each_task_has_its_own_budget_unless_one_is_given(open_desk):
    assert open_desk("SOC-Phishing ", 0).episode.observation.steps_left == 20
    assert open_desk("soc-apt", 0, max_steps=45).episode.observation.steps_left == 45


def test_the_tools_read_the_real_files(desk):
    line = '{"id":"dns-000000","time":"2025-01-01T23:59:00Z","name":"Mine.example"}'
    desk.run(f"echo '{line}' >> {path_of('dns')}; rm {path_of('alert')}; mkfifo {path_of('alert')}")
    assert desk.call("correlate_events", indicator="mine.EXAMPLE").stdout == f"{line}\n"
    assert desk.call("query_logs", source="DNS", since="23:00").stdout == f"{line}\n"
    assert desk.call("examine_alert").stdout == "No record matches.\n"
    *records, more = desk.call("query_logs", source="auth").stdout.splitlines()
    assert len(list(map(json.loads, records))) == PAGE and "more records" in more


def test_a_record_earns_once_in_any_form_but_not_as_a_bare_id_or_in_a_dump(desk):
    record = desk.case.evidence[2].records[0]  # The login that worked.
    auth = path_of("auth")
    assert desk.run(f"grep -o {record} {auth}").reward == 0
    assert desk.run(f"grep -C 30 {record} {auth}").reward == 0
    evidence, indicator, source = 0.03, 0.03, 0.02
    assert desk.run(f"jq 'select(.id == \"{record}\")' {auth}").reward == pytest.approx(evidence + indicator + source)
    assert [desk.call("query_logs", source="auth", query=record).reward for _ in range(4)] == [0, 0, -0.05, -0.05]


def test_all_six_sources_and_three_checked_indicators_earn_a_bonus(desk):
    assert [desk.run(f"head -1 {path_of(log)}").reward for log in LOGS] == [0.02] * 5 + [0.07]
    critical = [each.value for each in desk.case.indicators if each.critical]
    assert [desk.call("check_threat_intel", indicators=each).reward for each in critical[:3]] == [0.03, 0.03, 0.06]


@pytest.mark.parametrize(("severity", "reward"), [("High", 0.18), ("critical", 0.11), ("low", 0.03)])
def test_only_the_first_classification_is_paid_and_the_last_one_is_scored(desk, severity, reward):
    assert desk.call("classify_severity", severity=severity, category="lateral_movement").reward == reward
    assert desk.call("classify_severity", **RIGHT).reward == 0
    assert desk.call("finish").reward == -0.1
    assert {name: earned for name, earned in desk.parts.items() if earned} == {"severity": 10, "category": 8}


def test_containment_and_escalation_are_paid_by_target_and_never_say_which_were_right(desk):
    host = min(target for measure, target in desk.case.truth.containment if measure == "isolate_host")
    address = next(name for name, usual in desk.case.names.items() if usual == host != name)
    bystander = next(name for name in desk.case.names if name.startswith("ws-"))
    right, wrong = (desk.call("contain_threat", action="isolate_host", targets=each) for each in (address, bystander))
    assert (right.reward, wrong.reward, right.stdout) == (0.06 - 0.03, -0.05, wrong.stdout)
    assert desk.call("contain_threat", action="isolate_host", targets=[host, bystander]).reward == 0
    typo = desk.call("contain_threat", action="isolate_host", targets="nowhere")
    assert (typo.exit_code, typo.reward) == (1, 0)
    assert desk.call("escalate", to=["tier2", "legal"]).reward == 0.03
    assert desk.call("submit_report", summary="Done.").reward == -0.1
    assert f"isolate_host {bystander}" in desk.episode.observation.result.breakdown["wrong"]


def test_a_true_report_of_unseen_facts_earns_nothing(desk):
    desk.call("classify_severity", **RIGHT)
    desk.call("submit_report", **generate(TASK, REAL).solution[-1].args)
    assert (desk.parts["report"], desk.parts["investigation"], desk.parts["efficiency"]) == (0, 0, 0)


def test_wrong_facts_count_against_a_report(desk):
    report = desk.follow_oracle_until("submit_report")
    bystanders = desk.run(f"jq -r .user {path_of('users')}").stdout.split()
    result = desk.call("submit_report", **report | {"affected": bystanders + report["affected"]}).result
    assert 5 < desk.parts["report"] < 7 and desk.parts["investigation"] == 20
    assert len(result.breakdown["wrong"]) > 30


def test_a_finding_earns_little_until_it_is_cited(desk):
    report = desk.follow_oracle_until("submit_report")
    desk.call("submit_report", **report | {"evidence": [], "indicators": []})
    assert [desk.parts[name] for name in ("investigation", "indicators", "evidence_chain")] == pytest.approx(
        [6, 3, 2.1]
    )


def test_what_was_picked_out_of_a_dump_counts_once_it_is_reported(desk):
    record = desk.case.evidence[0].records[0]
    desk.run(f"grep -C 30 {record} {path_of('auth')}")
    desk.call("submit_report", summary="", evidence=record)
    assert desk.parts["investigation"] == pytest.approx(20 / len(desk.case.evidence))


def test_closing_a_real_incident_costs_and_a_lucky_close_earns_little(open_desk, desk):
    assert desk.call("close_as_false_positive", reason="Noise.").reward == -0.2 - 0.05
    assert desk.episode.state.score == 0.001
    result = open_desk(TASK, FALSE_ALARM).call("close_as_false_positive", reason="Noise.").result
    assert (result.score, result.solved) == (0.18, False)


def test_running_out_of_steps_costs(open_desk):
    last = open_desk(TASK, REAL, max_steps=1).run("true")
    assert (last.reward, last.result.stop_reason) == (-0.1, "max_steps")


def test_nothing_shows_how_a_running_case_is_going(desk):
    desk.follow_oracle_until("submit_report")
    state = desk.episode.state
    assert (state.score, state.observation.active_threats, state.debrief) == (None, None, None)


@pytest.mark.parametrize(
    ("tool", "args", "listed"),
    [
        ("query_log", {}, "examine_alert, query_logs, correlate_events"),
        ("query_logs", {"log": "dns"}, "query_logs takes: source, query, since"),
        ("query_logs", {}, "query_logs takes: source, query, since"),
        ("query_logs", {"source": "syslog"}, "'firewall', 'edr', 'proxy', 'auth', 'dns' or 'email'"),
        ("escalate", {"to": "police"}, "'tier2', 'tier3', 'management' or 'legal'"),
    ],
)
def test_a_wrong_name_or_argument_lists_the_valid_ones_and_uses_no_step(desk, tool, args, listed):
    with pytest.raises(BadInput, match=listed):
        desk.call(tool, **args)
    assert desk.call("examine_alert").steps_left == 24
