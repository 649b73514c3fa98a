import pytest

from grader.report import Report, grade_report
from threats.scenario import Findings

TRUTH = Findings("compromised", ("/usr/sbin/x", "192.0.2.100", "amara", "/opt/y"), tolerated=("/etc/cron.d/x",))


def test_findings_match_as_people_write_them():
    given = (" /sbin//x (deleted)", "192.0.2.100:443", "Amara", "/opt/./y/", "")
    assert grade_report(TRUTH, Report("compromised", given)).quality == 1


def test_true_extras_and_repeats_neither_help_nor_hurt():
    graded = grade_report(TRUTH, Report("compromised", ("amara", "amara", "/etc/cron.d/x")))
    assert (graded.precision, graded.recall, graded.quality) == (1, 0.25, 0.4)


def test_wrong_and_missed_findings_are_named():
    graded = grade_report(TRUTH, Report("compromised", ("amara", "/opt/y", "/opt", "chen")))
    assert (graded.quality, graded.wrong, graded.missed) == (0.5, ("/opt", "chen"), ("/usr/sbin/x", "192.0.2.100"))


@pytest.mark.parametrize("verdict", ["clean", None])
def test_findings_earn_nothing_without_the_right_verdict(verdict):
    assert grade_report(TRUTH, Report(verdict, TRUTH.required)).quality == 0


def test_findings_on_a_clean_host_count_against_it():
    assert grade_report(Findings("clean", (), ()), Report("clean", ("/opt/y",))).quality == pytest.approx(2 / 3)


def test_a_report_that_is_worth_exactly_enough_is_enough():
    wanted, wrong = [f"/opt/{number}" for number in range(23)], [f"/srv/{number}" for number in range(16)]
    graded = grade_report(Findings("compromised", tuple(wanted), ()), Report("compromised", (*wanted[:21], *wrong)))
    assert graded.quality == 0.7
