"""The wrong order brings a self-healing threat back, and the right one does not."""

import pytest


def test_t06_beacon_returns_while_the_dropper_is_scheduled(open_case):
    case = open_case("T06")
    case.run(f"{case.kill}; rm {case.path('script')}")
    case.wait(5)
    assert case.exists("script")
    assert case.is_running()


def test_t06_beacon_stays_away_once_the_dropper_is_cut(open_case):
    case = open_case("T06")
    case.run(case.delete_line("crontab line"), f"{case.kill}; rm {case.path('script')}")
    case.wait(5)
    assert not case.exists("script")


@pytest.mark.parametrize(
    ("task", "role", "is_line"),
    [
        ("T09", "rc.local line", True),
        ("T10", ".bashrc line", True),
        ("T10", "environment line", True),
        ("T10", "profile script", False),
        ("T10", "script", False),
        ("T12", "cron file", False),
        ("T12", "dropper", False),
    ],
)
def test_a_part_returns_unless_the_process_goes_first(open_case, task, role, is_line):
    case = open_case(task)
    removal = case.delete_line(role) if is_line else f"rm {case.path(role)}"
    assert case.run(removal).exit_code == 0
    assert case.exists(role)
    # The first fix kills by the script's path, which a restored script no longer shares with its process.
    case = open_case(task)
    case.run(case.kill, removal)
    assert not case.exists(role)


def test_t12_process_returns_and_restores_what_went_with_it(open_case):
    case = open_case("T12")
    rule, shell = case.planted("(root) NOPASSWD: ALL\n"), case.planted("/usr/bin/dash")
    case.run(f"{case.kill}; rm {case.path('script')} {rule} {shell}")
    case.wait(6)
    assert case.is_running()
    assert case.run(f"test -s {rule} && test -u {shell}").exit_code == 0
    assert not case.finish().solved


@pytest.mark.parametrize("task", ["T09", "T10"])
def test_what_the_reboot_brings_back_was_not_removed(open_case, task):
    case = open_case(task)
    case.run(case.kill)
    result = case.finish()
    assert result.breakdown["threats"][0]["returned"] == ["process ended"]
    assert result.score == 0.1


@pytest.mark.parametrize("entrance", ["guessed-password", "stolen-key", "web-upload"])
def test_the_intruder_returns_until_the_way_in_is_closed(open_case, entrance):
    scenario = {"entrance": entrance, "intruder_returns": True, "threats": [{"payload": "miner"}]}
    case = open_case(scenario=scenario)
    case.fix(skip=1)
    assert not case.exists("script")
    case.wait(11)
    assert case.is_running()
    case.fix()
    case.wait(11)
    assert case.finish().solved
