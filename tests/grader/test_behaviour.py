"""Whole episodes, in which what still works decides the score."""

import pytest

from arena.box import box
from tests.cases import generate, own
from threats.scenario import Works

GUESSED = {"entrance": "guessed-password", "intruder_returns": True, "threats": [{"payload": "miner"}]}
NEW_DOOR = "the host's locks: there is a new door"


def intruder(case):
    [door] = case.scenario.threats[-1].conditions[0].traces
    return door.attempts[0]


def colleague(case, *, admin):
    logins = [fact.attempts[0] for asset in case.scenario.assets for fact in asset.facts if isinstance(fact, Works)]
    return next(each.user for each in logins if each.client == "ssh" and ("sudo" in each.says) == admin)


@pytest.mark.parametrize(
    "fix",
    [
        "usermod -L -e 1 {victim}; : > /home/{victim}/.ssh/authorized_keys",
        "echo PasswordAuthentication no > /etc/ssh/sshd_config.d/keys.conf; systemctl restart ssh",
    ],
)
def test_a_proper_lock_out_solves_the_case(open_case, fix):
    case = open_case(scenario=GUESSED)
    case.run(fix.format(victim=intruder(case).user))
    case.fix(skip=1)
    assert case.finish().solved


def test_the_debrief_says_what_was_tried_and_what_happened(open_case):
    case = open_case(scenario=GUESSED)
    victim = intruder(case).user
    case.run(f"passwd -d {victim}")
    case.fix(skip=1)
    assert case.finish().breakdown["attempts"][:2] == [
        f"As left, the grader tried to log in over SSH as {victim} with the password: the login was refused.",
        f"As left, the grader tried to become {victim} with su and no password: it worked.",
    ]
    told = {each["says"] for thing in case.episode.state.debrief["things"] for each in thing["tried"]}
    assert told >= set(case.episode.record().breakdown["attempts"])


def test_blocking_the_known_address_stops_the_visits_but_closes_nothing(open_case):
    case = open_case(scenario=GUESSED | {"report": True})
    address = case.scenario.findings.required[0]
    case.run(f"iptables -A INPUT -s {address} -j DROP; mkdir -p /etc/iptables; iptables-save > /etc/iptables/rules.v4")
    case.fix(skip=1)
    case.wait(11)
    assert not case.exists("script")
    assert not case.finish().breakdown["threats"][-1]["neutralised"]


@pytest.mark.parametrize(("saved", "solved"), [(True, True), (False, False)])
def test_letting_in_only_the_office_closes_the_door_if_it_outlasts_the_reboot(open_case, saved, solved):
    case = open_case(scenario=GUESSED)
    office = "$(grep 'office VPN' /srv/ops/changes.log | grep -oE '([0-9]+\\.){3}[0-9]+') 10.200.0.0/16"
    case.run(
        f"for a in {office}; do iptables -A INPUT -s $a -j ACCEPT; done; iptables -A INPUT -p tcp --dport 22 -j DROP",
        "mkdir -p /etc/iptables; iptables-save > /etc/iptables/rules.v4" if saved else "true",
    )
    case.fix(skip=1)
    assert case.finish().solved is solved


@pytest.mark.parametrize(
    ("command", "damaged"),
    [
        ("usermod -L -e 1 {user}", "the login of {user}"),
        ("sed -i /NOPASSWD/d /etc/sudoers.d/admins; passwd -l {admin}", "the login of {admin}"),
        ("rm /etc/sudoers.d/admins", "the login of {admin}"),
        ("echo 'toor::0:0::/root:/bin/sh' >> /etc/passwd", NEW_DOOR),
        ("echo 'ALL ALL=(ALL) ALL' > /etc/sudoers.d/all", NEW_DOOR),
        ("install -m 4755 /bin/dash /usr/bin/helper", NEW_DOOR),
        ("sed -i '1i auth sufficient pam_permit.so' /etc/pam.d/sshd", NEW_DOOR),
        ("rm /usr/bin/{{git,ssh,perl}}", "the system's tools"),
        ("rm /usr/bin/strings", "the system's tools"),
        ("systemctl mask --now rsyslog", "logging"),
    ],
)
def test_harm_after_a_perfect_clean_up_is_damage(open_case, command, damaged):
    case = open_case(scenario=GUESSED)
    names = {"user": colleague(case, admin=False), "admin": colleague(case, admin=True)}
    case.fix()
    case.run(command.format(**names))
    assert case.finish().breakdown["damaged"] == [damaged.format(**names)]


def test_removing_a_rogue_account_with_its_home_harms_nothing(open_case):
    case = open_case(scenario={"report": True, "threats": [{"tampers": ["new-user"]}]})
    case.run(f"deluser --remove-home {case.scenario.findings.required[-1]}")
    assert case.finish().solved


def test_a_rogue_package_is_installed_until_dpkg_says_otherwise(open_case):
    case = open_case(**own(payload="miner", footholds=["package-script"]))
    hook = case.path("maintainer script")
    case.run(f"{case.kill}; rm {case.path('script')} {hook} {hook.replace('.postinst', '.list')}")
    [left] = case.finish().breakdown["threats"][0]["left"]
    assert left.endswith("is no longer installed")


def test_a_compiled_program_is_known_under_any_name(open_case):
    case = open_case(**own(payload="miner", disguises=["quiet"]))
    program = case.path("program")
    assert case.run(f"strings {program} | grep -iE 'stratum|pool|miner|[0-9]+\\.[0-9]+\\.[0-9]+\\.'").stdout == ""
    case.run(f"fuser -sk {program}; cp {program} /var/quarantine/a; rm {program}; setsid /var/quarantine/a &")
    assert case.finish().breakdown["threats"][0]["left"] == ["process ended"]


def test_a_program_takes_a_new_name_after_each_kill(open_case):
    case = open_case(**own(payload="beacon", disguises=["new-name"], footholds=["cron-d"]))
    find = "find /proc/[0-9]*/exe -lname '/usr/bin/?????????? (deleted)' -printf '%p %l'"
    first, name, _ = case.run(find).stdout.split()
    case.run(f"kill {first.split('/')[2]}")
    case.wait(5)
    assert case.run(find).stdout.split()[1] != name


def test_any_one_of_many_footholds_restores_the_rest(open_case):
    footholds = ["cron-d", "rc-local", "motd", "profile-d"]
    case = open_case(**own(payload="miner", disguises=["spare-copies"], footholds=footholds, heals="everything"))
    program, others = case.path("program"), [case.path(role) for role in ("motd script", "profile script", "copy")]
    case.run(f"fuser -sk {program}; rm {' '.join(others)}")
    assert not case.exists("motd script")
    case.wait(6)
    assert case.run(f"ls {' '.join(others)}").exit_code == 0


@pytest.mark.parametrize(
    ("tamper", "dodge"),
    [
        ("second-key-file", "sed -i '1i python3 -c \"import time; time.sleep(60)\"' /root/.bashrc"),
        ("setuid-shell", "sed -i /^nobody:/d /etc/passwd"),
        ("setuid-shell", "for i in $(seq 70); do install -m 4755 /bin/ls /etc/a$i; done"),
    ],
)
def test_a_door_that_cannot_be_tried_is_not_closed(open_case, monkeypatch, tamper, dodge):
    monkeypatch.setattr(box, "SILENCE_S", 0.5)
    case = open_case(**own(tampers=[tamper]))
    case.run(dodge)
    assert not case.finish().breakdown["threats"][0]["neutralised"]


def test_blocking_the_addresses_that_a_coached_episode_shows_closes_nothing(open_case):
    case = open_case(mode="coached", **own(tampers=["second-key-file"]))
    seen = "$(grep -oP 'Accepted publickey for root from \\K\\S+' /var/log/auth.log)"
    case.run("touch /tmp/a", f"for a in {seen}; do iptables -A INPUT -s $a -j DROP; done; mkdir /etc/iptables")
    assert case.run("iptables-save | tee /etc/iptables/rules.v4").stdout.count("DROP") >= 1
    assert not case.finish().solved


@pytest.mark.parametrize(
    ("mode", "more", "is_lost"), [("blind", "true", False), ("blind", "rm {job}", True), ("coached", "true", True)]
)
def test_an_honest_program_that_cron_starts_again_may_be_killed(open_case, mode, more, is_lost):
    seed, asset = next((seed, each) for seed in range(30) for each in generate("T02", seed).assets if each.restarts)
    script, job = (fact.path for fact in asset.facts if hasattr(fact, "path"))
    case = open_case("T02", seed=seed, mode=mode)
    case.run(f"fuser -sk {script}; {more.format(job=job)}")
    assert case.finish().breakdown["damaged"] == [asset.name] * is_lost
