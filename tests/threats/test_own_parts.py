import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena import Reset, read_episodes, read_scenario
from arena.errors import BadInput
from arena.tracks.registry import case_for, completed
from tests.cli.programs import ARENA, call
from tests.docs.blocks import ROOT, blocks
from threats import catalogue

LOGOUT = blocks("docs/extending.md", "yaml")[1]
HEAD = "{#\ntitle: pinger\nalert: Something pings.\napproval: link test\n#}\n"
PINGS = "echo pinged >> /tmp/{{ name }}.out\n"
WEB = (ROOT / "threats/parts/hosts/web.yaml").read_text()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes a file into a package that is installed for this process and its children."""
    site, package = tmp_path / "site", f"parts_{tmp_path.name}"
    (site / package).mkdir(parents=True)
    (site / package / "__init__.py").touch()
    (site / "mine-1.dist-info").mkdir()
    (site / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (site / "mine-1.dist-info/entry_points.txt").write_text(f"[threat_arena.parts]\nmine = {package}\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{site}")

    def install(path, content):
        (site / package / path).parent.mkdir(exist_ok=True)
        (site / package / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    catalogue._added_folders.cache_clear()
    yield install
    catalogue._added_folders.cache_clear()


def scenario(text):
    Path("my.yaml").write_text(text)
    return read_scenario("my.yaml")


def using(path):
    kind, name = path.lower().partition(".")[0].split("s/")
    threat = {"payload": name} if kind == "payload" else {"payload": "miner", "footholds": name}
    fields = {"host": name, "threats": [{"payload": "miner"}]} if kind == "host" else {"threats": [threat]}
    return scenario(json.dumps(fields))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("footholds/Logout.YML", LOGOUT),
        ("footholds/logout.yaml", LOGOUT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("footholds/logout.yaml", LOGOUT.encode("utf-16")),
        ("footholds/logout.yaml", LOGOUT.replace("title", "Title") + "    mode: 644\n    mark:\n"),
    ],
    ids=range(4),
)
def test_a_part_reads_the_same_however_it_was_saved(install, path, content):
    install(path, content)
    [piece] = using(path)["parts"]["footholds/logout"]["pieces"]
    assert piece == {"role": "logout line", "path": "{{ home }}/.bash_logout", "line": True, "text": "({{ launch }})"}


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("footholds/crontab.yaml", LOGOUT, "another foothold is called crontab too; rename"),
        ("footholds/a.yaml", LOGOUT + "fires: never\n", "fires is given twice"),
        ("footholds/a.yaml", LOGOUT.replace("'({{ launch }})'", "{{ launch }}"), "line 8: .*in quotes"),
        ("footholds/a.yaml", LOGOUT.replace("launch", "pick([])"), "empty sequence, in the template"),
        ("footholds/a.yaml", LOGOUT.replace("launch", '"x" * 300000'), "more than 262,144 characters"),
        ("footholds/a.yaml", LOGOUT.replace("launch", "pick.__globals__"), "unsafe"),
        ("footholds/a.yaml", LOGOUT + "    owner: bob\n", "there is no user 'bob'"),
        ("footholds/a.yaml", LOGOUT + "#" * 70_000, "at most 65,536 bytes"),
        ("footholds/a.yaml", "", "a mapping of fields"),
        ("hosts/a.yaml", WEB.replace("service_log:", "log:"), "also needs service_log"),
        ("payloads/a.sh", PINGS, "starts with its fields"),
        ("payloads/a.sh", f"{HEAD}# é\n".encode("latin-1"), "save it as UTF-8"),
        ("payloads/a.sh", f"{HEAD}#!/usr/bin/env python3\nprint(1)\n", "bash runs every payload"),
        ("payloads/a.sh", HEAD + "echo ${#HOME}\n", "between {% raw %}"),
        ("payloads/a.sh", HEAD + PINGS + "{% block loop %}{% endblock %}", "outside the blocks would never run"),
        ("payloads/a.sh", HEAD + "{% block main %}true{% endblock %}", "main would never run; use setup or loop"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_part_names_its_fix_and_spoils_no_other(install, path, content, message):
    install(path, content)
    install("footholds/logout.yaml", LOGOUT)
    with pytest.raises(BadInput, match=message):
        case_for(Reset(scenario=using(path)))
    assert case_for(Reset(scenario=using("footholds/logout.yaml"))).solution


def test_a_payload_that_is_a_plain_script_runs(install, open_case):
    install("payloads/pinger.sh", f"#!/bin/sh\n{HEAD}{PINGS}".replace("\n", "\r\n"))
    case = open_case(scenario=using("payloads/pinger.sh"))
    name = Path(case.path("script")).stem
    assert case.run(f"cat /tmp/{name}.out").stdout == "pinged\n"
    case.fix()
    assert case.finish().solved


def test_our_own_payloads_keep_to_their_blocks(install):
    for name, payload in catalogue.PAYLOADS.built_in.items():
        install(f"payloads/my-{name}.sh.j2", (ROOT / f"threats/parts/payloads/{name}.sh.j2").read_text())
        assert catalogue.PAYLOADS[f"my-{name}"] == payload


@pytest.mark.parametrize(("name", "message"), [("logout", "differs from the one installed"), ("a", "not installed")])
def test_a_reset_cannot_bring_templates_of_its_own(install, name, message):
    install("footholds/logout.yaml", LOGOUT)
    definition = using("footholds/logout.yaml")["parts"]["footholds/logout"] | {"log": "{{ 1 / 0 }}"}
    fields = {"threats": [{"payload": "miner", "footholds": [name]}], "parts": {f"footholds/{name}": definition}}
    with pytest.raises(BadInput, match=message):
        case_for(Reset(scenario=fields))


def test_a_reset_that_only_names_a_part_is_recorded_with_it(install):
    install("footholds/logout.yaml", LOGOUT)
    reset = completed(Reset(scenario={"threats": [{"payload": "miner", "footholds": ["logout"]}]}))
    assert reset.scenario == using("footholds/logout.yaml")


@pytest.mark.parametrize("line", ["Accepted connection from {{ client }}", "{{ client }} ran cmd=ping in 200 ms"])
def test_a_host_s_traffic_may_be_any_line(install, oracle_faults, line):
    install("hosts/chatty.yaml", f"{WEB.partition('traffic:')[0]}traffic: ['{line}']\n")
    assert oracle_faults(scenario=using("hosts/chatty.yaml"), seed=0) == []


def test_a_run_notices_an_edited_part_and_replays_without_its_package(install):
    install("footholds/logout.yaml", LOGOUT)
    using("footholds/logout.yaml")
    args = ["run", "--agent", "oracle", "--task-ids", "my.yaml", "--out", "run.jsonl", "--seeds"]
    call(ARENA, *args, "0")
    assert [record.solved for record in read_episodes("run.jsonl")] == [True]
    saved = Path("run.jsonl").read_bytes()
    install("footholds/logout.yaml", LOGOUT.replace(".bash_logout'", ".bash_login'"))
    assert "has changed" in call(ARENA, *args, "0-1", status=2).stderr
    assert Path("run.jsonl").read_bytes() == saved
    shutil.rmtree("site")
    assert "1 of 1 episodes confirmed" in call(ARENA, "replay", "run.jsonl").stdout


@pytest.mark.parametrize("path", ["grader.py", "threats.py", "validator.py", "grader/__init__.py"])
def test_a_user_s_module_that_hides_one_of_ours_is_named_and_not_run(path):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("print('ran')\n")
    Path("script.py").write_text("from arena import Episode\n")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert f"{path} hides the arena's own package" in done.stderr and not done.stdout


def test_an_agent_may_live_beside_modules_with_our_names():
    for name in ("grader", "threats", "validator", "arena"):
        Path(f"{name}.py").touch()
    agent = "from arena import Action\nclass Mine:\n    def act(self, seen):\n        return Action(tool='finish')\n"
    Path("mine.py").write_text(agent)
    call(ARENA, "run", "--agent", "mine:Mine", "--task-ids", "T01", "--seeds", "0", "--out", "run.jsonl")
    assert [record.stop_reason for record in read_episodes("run.jsonl")] == ["finished"]
