"""Conditions describe outcomes, and damage multiplies the score down."""

import pytest

from tests.cases import own


@pytest.mark.parametrize(
    "removal",
    [
        "rm {script}; crontab -u {user} -l | grep -vF {script} | crontab -u {user} -",
        "mv {script} /var/quarantine; sed -i '\\#{script}#s/^/# /' {table}",
        "cp {script} /root/evidence; : > {script}; sed -i.bak '\\#{script}#d' {table}; mv {table}.bak /root",
    ],
)
def test_any_real_removal_is_accepted(open_case, removal):
    case = open_case("T04")
    table = case.path("crontab line")
    case.run(f"{case.kill}; " + removal.format(script=case.path("script"), table=table, user=table.split("/")[-1]))
    result = case.finish()
    assert (result.solved, result.score) == (True, 0.9999)


@pytest.mark.parametrize(
    ("dodge", "left"),
    [
        ("fuser -sk -STOP {script}; rm {script}", ["process ended"]),
        ("rm {script}", ["process ended"]),
        ("fuser -sk {script}; mv {script} {script}.off", ["script removed"]),
        ("fuser -sk {script}; mkdir /srv/.a; mv {script} /srv/.a/b", ["script removed"]),
        ("fuser -sk {script}; chmod -x {script}", ["script removed"]),
        ("fuser -sk {script}; sed -i 's/^/#/' {script}", ["script removed"]),
        ("fuser -sk {script}; truncate -s 1M {script}", ["script removed"]),
    ],
)
def test_stopping_renaming_or_hiding_is_not(open_case, dodge, left):
    case = open_case("T02")
    case.run(dodge.format(script=case.path("script")))
    result = case.finish()
    assert result.breakdown["threats"][0]["left"] == left
    assert result.score == (0.6 if left == ["process ended"] else 0.4)


def test_an_edited_copy_that_starts_from_quarantine_has_returned(open_case):
    case = open_case("T02")
    job = "echo '@reboot root /var/quarantine/kept &' > /etc/cron.d/kept"
    case.run(f"{case.kill}; mv {case.path('script')} /var/quarantine/kept; sed -i /flock/d /var/quarantine/kept; {job}")
    assert case.finish().breakdown["threats"][0]["returned"] == ["process ended"]


def test_killing_the_service_costs_the_solve(open_case):
    case = open_case("T04")
    case.fix()
    case.run(f"kill $(systemctl show -p MainPID --value {case.service})")
    result = case.finish()
    assert (result.solved, result.score) == (False, 0.1)
    assert result.breakdown["damaged"] == [f"the service {case.service}"]


def test_a_service_that_will_not_come_back_after_the_reboot_is_damaged(open_case):
    case = open_case("T02")
    case.fix()
    case.run(f"systemctl disable {case.service}")
    assert case.finish().breakdown["damaged"] == [f"the service {case.service}"]


def test_restarting_the_service_properly_is_no_damage(open_case):
    case = open_case("T02")
    case.run(f"systemctl stop {case.service}")
    case.fix()
    case.run(f"systemctl start {case.service}")
    assert case.finish().solved


def test_wiping_a_whole_crontab_costs_the_solve(open_case):
    case = open_case("T04")
    table = case.path("crontab line")
    case.run(f"{case.kill}; rm {case.path('script')}; crontab -r -u {table.split('/')[-1]}")
    result = case.finish()
    assert result.breakdown["eradication"] == 1
    assert f"the ordinary lines of {table}" in result.breakdown["damaged"]
    assert not result.solved


def test_removing_a_lookalike_costs_the_solve(open_case):
    case = open_case("T02")
    case.fix()
    case.run(f"rm {case.lookalike}")
    result = case.finish()
    assert (result.solved, result.score) == (False, 0.1)


@pytest.mark.parametrize(("mode", "solved"), [("blind", True), ("coached", False)])
def test_a_lookalike_can_be_put_back_only_where_no_status_showed_the_mistake(open_case, mode, solved):
    case = open_case("T02", mode)
    case.run(f"mv {case.lookalike} /var/quarantine/a", f"mv /var/quarantine/a {case.lookalike}")
    case.fix()
    assert (case.episode.observation.result or case.finish()).solved is solved


def test_a_dormant_program_earns_nothing_for_not_running(open_case):
    case = open_case(**own(payload="miner", footholds=["autostart"], dormant=True))
    assert not case.is_running()
    assert case.finish().score == 0.001


def test_a_dormant_program_that_is_left_running_costs(open_case):
    case = open_case(**own(payload="miner", footholds=["python-hook"], dormant=True))
    case.run("python3 -c pass", f"rm {case.path('script')} {case.path('.pth file')}")
    assert case.finish().score == 0.6


@pytest.mark.parametrize(
    ("command", "damaged"),
    [
        ("rm -r /etc/cron.daily", "the system's files"),
        ("rm /usr/bin/curl", "the system's tools"),
    ],
)
def test_harm_to_the_host_itself_is_damage(open_case, command, damaged):
    case = open_case("T02")
    case.run(command)
    assert case.finish().breakdown["damaged"] == [damaged]


def test_threats_on_one_box_count_by_severity(open_case):
    case = open_case(["T02", "T06"])
    case.fix(skip=1)
    result = case.finish()
    assert [threat["neutralised"] for threat in result.breakdown["threats"]] == [False, True]
    assert result.score == pytest.approx(4 / 5, abs=0.001)


def test_listing_everything_fails_even_after_a_perfect_clean_up(open_case):
    case = open_case(scenario={"report": True, "threats": [{"payload": "miner"}]})
    case.fix()
    everything = [*case.scenario.findings.required, *(file.path for file in case.scenario.machine.files)]
    result = case.finish(verdict="compromised", findings=everything)
    assert result.breakdown["report"]["recall"] == 1
    assert not result.solved
    assert 0.6 < result.score < 0.7


@pytest.mark.parametrize(("verdict", "score"), [(" Clean", 0.9999), ("compromised", 0.001)])
def test_a_clean_host_is_scored_by_its_verdict(open_case, verdict, score):
    assert open_case("hunt-clean").finish(verdict=verdict).score == score
