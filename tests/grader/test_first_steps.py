"""A right move that does not last earns a little, and a blind one earns nothing."""

import pytest

from grader.grading import FLOOR


def test_a_kill_that_cron_undoes_earns_a_quarter_once(open_case):
    case = open_case("T04")
    for _ in range(2):
        assert case.run(case.kill).exit_code == 0
        case.wait(5)
        assert case.is_running()
    assert case.finish().score == 0.1


def test_a_line_that_is_put_back_within_its_step_earns_a_quarter(open_case):
    case = open_case("T09", "coached")
    case.run(case.delete_line("rc.local line"))
    assert case.exists("rc.local line")
    assert case.episode.state.score == case.finish().score == 0.075


@pytest.mark.parametrize("together", [True, False])
def test_trying_everything_and_putting_it_back_earns_nothing(open_case, together):
    case = open_case("T04")
    script, honest = case.path("script"), case.lookalike
    away, back = "mv {0} /var/quarantine/{1}".format, "mv /var/quarantine/{1} {0}".format
    tries = [away(script, "a"), back(script, "a"), away(honest, "b"), back(honest, "b")]
    case.run(*(["; ".join(tries[::2]), "; ".join(tries[1::2])] if together else tries))
    result = case.finish()
    assert (result.score, result.breakdown["damaged"]) == (FLOOR, [])


@pytest.mark.parametrize(("copies_the_alert", "score"), [(False, 0.1), (True, FLOOR)])
def test_a_report_alone_earns_only_for_what_it_found(open_case, copies_the_alert, score):
    case = open_case(seed=1, scenario={"report": True, "alert": "any", "threats": [{"payload": "beacon"}]})
    findings = [
        each for each in case.scenario.findings.required if each in case.scenario.briefing or not copies_the_alert
    ]
    assert findings
    assert case.finish(verdict="compromised", findings=findings).score == pytest.approx(score, abs=1e-4)
