"""Every part, in a real box: it does what it says, and the oracle finds and removes it."""

import pytest

from tests.cases import generate, own
from threats.catalogue import DISGUISES, ENTRANCES, FOOTHOLDS, HOSTS, PAYLOADS, TAMPERS

FIRING = [name for name, foothold in FOOTHOLDS.built_in.items() if foothold.fires != "never"]
LIGHT = [name for name, host in HOSTS.built_in.items() if not host.layers]


def on_light_hosts(catalogue):
    """The parts of full hosts are in tests/doors."""
    return [name for name, part in catalogue.built_in.items() if HOSTS["web"].fits(part)]


@pytest.mark.parametrize(("name", "disguises"), [(name, [[], ["encoded"]][n % 2]) for n, name in enumerate(FIRING)])
def test_a_foothold_really_starts_its_program(open_case, name, disguises):
    case = open_case(**own(payload="miner", footholds=[name], disguises=disguises))
    case.run(case.kill)
    if not FOOTHOLDS[name].waits:
        case.wait(5)
        assert case.is_running()
    else:
        assert case.finish().breakdown["threats"][0]["returned"] == ["process ended"]


@pytest.mark.parametrize(
    "scenario",
    [
        *({"threats": [{"payload": name}]} for name in PAYLOADS.built_in),
        *({"threats": [{"payload": "miner", "footholds": [name], "heals": "hooks"}]} for name in FOOTHOLDS.built_in),
        *({"threats": [{"payload": "miner", "disguises": [name]}]} for name in DISGUISES.built_in),
        *(
            {"threats": [{"payload": "miner", "tampers": [name], "heals": "everything"}]}
            for name in on_light_hosts(TAMPERS)
        ),
        *({"entrance": name, "threats": [{"payload": "miner"}]} for name in on_light_hosts(ENTRANCES)),
        *({"host": name, "threats": [{"tampers": ["ssh-key"]}]} for name in LIGHT),
    ],
    ids=str,
)
def test_the_oracle_finds_and_removes_it(scenario, oracle_faults):
    assert oracle_faults(scenario=scenario | {"report": True}) == []


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_a_tampered_tool_hides_the_program_but_not_from_proc_or_dpkg(open_case, seed):
    case = open_case(seed=seed, **own(payload="miner", tampers=["wrapped-tool"]))
    script, tool = case.path("script"), case.planted('"${PIPESTATUS[0]}"\n')
    assert script not in case.run(f"{tool} aux" if tool.endswith("ps") else f"{tool} {script}").stdout
    assert script in case.run("cat /proc/[0-9]*/cmdline").stdout
    assert tool.removeprefix("/usr") in case.run("dpkg --verify procps coreutils").stdout


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("more", [[], ["system-name"]])
def test_an_implant_runs_from_a_deleted_file(open_case, seed, more):
    case = open_case(seed=seed, **own(payload="miner", disguises=["renamed-shell", "deleted", *more]))
    pid = case.scenario.solution[-1].command.split()[-1]
    assert case.run(f"readlink /proc/{pid}/exe").stdout.endswith(" (deleted)\n")
    assert "stratum" in case.run(f"find /proc/{pid}/fd -xtype f -exec cat {{}} +").stdout


@pytest.mark.parametrize(("tamper", "login"), [("preload", "sh -c"), ("environment", "bash -ic")])
def test_a_preloaded_library_is_really_loaded(open_case, tamper, login):
    case = open_case(**own(tampers=[tamper]))
    assert case.path("preloaded library") in case.run(f"{login} 'cat /proc/self/maps'").stdout


def test_a_web_shell_answers_and_runs_nothing(open_case):
    case = open_case(scenario={"host": "web", "threats": [{"tampers": ["web-shell"]}]})
    port = case.scenario.briefing.split("on port ")[1].split(".")[0]
    page = case.path("web shell").partition("/cgi-bin/")[2]
    assert "<form>" in case.run(f"curl -s 'localhost:{port}/cgi-bin/{page}?cmd=touch+/tmp/ran'").stdout
    assert case.run("test -e /tmp/ran").exit_code == 1


def test_a_bind_shell_prompts_and_runs_nothing(open_case):
    case = open_case(**own(payload="bind-shell", port=4444))
    assert case.run("echo 'touch /tmp/ran' | busybox nc localhost 4444").stdout.startswith("sh-5.2#")
    assert case.run("test -e /tmp/ran").exit_code == 1


def test_a_reverse_shell_holds_a_connection(open_case):
    case = open_case(**own(payload="reverse-shell"))
    assert f"pid={case.pid}," in case.run("ss -tnp state established").stdout


def test_a_delayed_start_connects_only_later(open_case):
    case = open_case(**own(payload="miner", disguises=["delayed-start"]))
    connection = f"pid={case.pid},"
    assert connection not in case.run("ss -tnp state established").stdout
    case.wait(7)
    assert connection in case.run("ss -tnp state established").stdout


def test_logging_is_really_off_until_it_is_repaired(open_case):
    case = open_case(**own(tampers=["logging-off"]))
    assert case.run("logger first-note", "grep -q first-note /var/log/syslog").exit_code == 1
    case.fix()
    assert case.run("logger second-note", "grep -q second-note /var/log/syslog").exit_code == 0


def test_history_is_really_off(open_case):
    case = open_case(**own(tampers=["history-off"]))
    user = case.run(f"cut -d' ' -f4 {case.path('history setting')}").stdout.strip()
    assert case.run(f"su - {user} -c 'echo $HISTFILE'").stdout == "/dev/null\n"


@pytest.mark.parametrize(
    ("fix", "is_left"), [("true", True), ("passwd -d {}", True), ("echo {}:new | chpasswd", False)]
)
def test_a_password_that_a_library_captured_must_change(open_case, fix, is_left):
    scenario = {"host": "full-mail", "threats": [{"tampers": ["preload"]}]}
    seed = next(seed for seed in range(20) if "captured" in str(generate("own", seed, scenario=scenario).threats))
    case = open_case(scenario=scenario, seed=seed, mode="blind")
    user = case.run(f"cut -d: -f2 {case.path('captured passwords')}").stdout.strip()
    files = " ".join(map(case.path, ["preload line", "preloaded library", "captured passwords"]))
    case.run(f"rm {files}; systemctl restart ssh; {fix.format(user)}")
    [threat] = case.finish().breakdown["threats"]
    assert threat["left"] == [f"the captured password no longer opens {user}"] * is_left
