"""Incidents as they are read and composed. No box is started."""

import shutil
from pathlib import Path

import pytest

from arena import Reset, read_scenario
from arena.box.recipe import layer_script
from arena.errors import BadInput
from arena.runs.plan import make_reset
from arena.tracks.host.scenarios import scenario_for
from arena.tracks.registry import checked
from tests.docs.blocks import ROOT, blocks
from threats.incident.spec import Check
from threats.yaml_file import parse_yaml

STARTER = ROOT / "threats/incident/starter"
YAML, SCRIPT = (STARTER / "scenario.yaml").read_text(), (STARTER / "beacon.sh").read_text()


def read(old="", new="", script=SCRIPT, encoding="utf-8", newline="\n"):
    assert old in YAML
    shutil.copytree(STARTER, "mine", dirs_exist_ok=True)
    Path("mine/scenario.yaml").write_text(YAML.replace(old, new, 1), encoding, newline=newline)
    Path("mine/beacon.sh").write_text(script, encoding, newline=newline)
    return read_scenario("mine")


def files(scenario, seed=0):
    return {file.path: file for file in scenario_for(Reset(scenario=scenario, seed=seed)).machine.files}


def test_it_reads_the_same_however_it_was_saved():
    clean = read()
    assert clean["threats"][1]["files"][0]["text"] == SCRIPT
    assert read(encoding="utf-8-sig", newline="\r\n") == clean
    assert read("client: http", "Client: HTTP", script=f"\n{SCRIPT}\n\n") == clean
    assert read("users: [status]", "users: status") == clean


def test_a_lone_file_cannot_read_what_lies_beside_it():
    read()
    with pytest.raises(BadInput, match="give the arena its folder"):
        read_scenario("mine/scenario.yaml")


def test_a_folder_does_not_take_the_place_of_a_task():
    shutil.copytree(STARTER, "T04")
    assert make_reset("T04").scenario is None and make_reset("./T04").scenario


def test_each_added_line_must_go():
    scenario = read()
    scenario["threats"][1]["files"] = [{"path": "/etc/a", "line": True, "text": "# why\nprotected-mode no\nbind *\nfi"}]
    [[trace]] = [each.traces for each in scenario_for(Reset(scenario=scenario)).threats[1].conditions]
    assert (trace.marks, trace.in_comments) == (("protected-mode no", "bind *"), False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("services:", "service:", r"no such field\. Choose from: .*services"),
        ("runs_as:", "run_as:", r"threats\.1\.files\.0\.run_as: .*Choose from: .*runs_as"),
        ("ago: 3d", "ago: 3 months", "from 1h to 27d"),
        ("packages: []", "packages: [jq; reboot]", "one Debian package each"),
        ("packages: []", "packages: [bash-]", "one Debian package each"),
        ("users: [status]", "users: ['{{ word }}']", "give a plain name"),
        ("  - path: /var/log/auth.log", "  - {path: /a, text: 'TIME[%2000Y]'}\n  - path: /b", "no widths"),
        ("users: [status]", "users: [root]", "already has root"),
        ("path: /srv/status/index.html", "path: /srv/../index.html", "whole path"),
        ("path: /srv/status/index.html", "path: /etc/passwd", "already has /etc/passwd; add to it"),
        ("text: All systems are up.", "text: Ask {{ boss }}.", r"nothing fills in \{\{ boss \}\}"),
        ("text: All systems are up.", "text: ⟦0 %s⟧", "cannot be planted"),
        ("from: beacon.sh", "from: Beacon.txt", "no file 'Beacon.txt' inside"),
        ("from: beacon.sh", "from: ../outside.sh", "inside the scenario's folder"),
        ("from: beacon.sh", "from: link.sh", "inside the scenario's folder"),
        ("  - says: read the status page\n    client: http", "  - client: http", "says: this field is missing"),
        ("  - fix: crontab -r -u status", "  - crontab -r -u status", "give it as fields"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(old, new, message):
    Path("outside.sh").write_text(SCRIPT)
    Path("mine").mkdir()
    Path("mine/link.sh").symlink_to("../outside.sh")
    line = YAML.count("\n", 0, YAML.index(old)) + 1
    with pytest.raises(BadInput, match=f"^mine/scenario.yaml: line {line}: .*{message}"):
        read(old, new)


def test_an_error_in_a_named_file_has_that_file_s_line():
    with pytest.raises(BadInput, match=r"line 4 of beacon\.sh: nothing fills in"):
        read(script="\n" + SCRIPT.replace("{{ server }}", "{{ host }}"))
    with pytest.raises(BadInput, match="runs_as is for a whole script"):
        read(script="#!/usr/bin/python3\nprint('its file is closed before the grader can look')")


def test_text_is_never_a_template():
    odd = r"${#1} {% for a in b %} {{ 7 * 7 }} \{{ name }} {{HostName}}"
    planted = files(read("All systems are up.", f"'{odd}'"))
    hostname = planted["/etc/hostname"].text
    assert planted["/srv/status/index.html"].text == "${#1} {% for a in b %} {{ 7 * 7 }} {{ name }} " + hostname


def test_a_caller_cannot_name_a_file_or_a_layer_s_script():
    scenario = read()
    scenario["files"] = [{"path": "/srv/copy", "from": "mine/beacon.sh"}]
    with pytest.raises(BadInput, match="from: there is no such field"):
        checked(Reset(scenario=scenario))
    with pytest.raises(BadInput, match="no layer"):
        layer_script("packages: jq $(id)")


def test_it_fits_the_host_of_every_seed():
    """The staff's own crontabs and keys, and their names, vary."""
    scenario = read("users: [status]", "users: [status, amara, chen, ravi]")
    scenario["threats"][1]["files"] += [
        {"path": "/var/spool/cron/crontabs/{{ user }}", "text": "@daily /tmp/{{ word }}"},
        {"path": "/home/{{ admin }}/.ssh/authorized_keys", "text": "{{ intruder_key }}"},
    ]
    for seed in range(8):
        planted = files(scenario, seed)
        accounts = [line.partition(":")[0] for line in planted["/etc/passwd"].text.splitlines()]
        assert len(accounts) == len(set(accounts))
        [table] = [file for file in planted.values() if "@daily /tmp/" in file.text]
        assert (table.mode, table.group) == (0o600, "crontab") and table.owner >= 1000


def test_the_manual_s_check_is_one():
    assert Check.model_validate(parse_yaml(blocks("docs/incidents.md", "yaml")[0])).port == 11211
