import json
import os
import pty
import re
import select
import subprocess
import sys
import termios

import pytest

from tests.cases import TASKS
from tests.cli.programs import ARENA, call


def test_tasks():
    listed = json.loads(call(ARENA, "tasks", "--json").stdout)
    assert [task["id"] for task in listed] == list(TASKS)
    assert {"track", "level", "title", "techniques"} <= set(listed[0])
    assert "T12" in call(ARENA, "tasks").stdout


@pytest.mark.parametrize("args", [["--help"], ["run", "--help"], ["tasks"]])
def test_quick_commands_import_nothing_heavy(args):
    imports = call([sys.executable, "-X", "importtime", *ARENA], *args).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert not imported & {"arena.episode", "docker", "fastapi", "httpx", "numpy", "openai", "openenv"}
    assert ("arena.wire" in imported) == (args == ["tasks"])  # The list of tasks comes from the tracks.


def test_doctor_starts_a_box():
    assert "uid=0(root)" in call(ARENA, "doctor").stdout


def test_play_takes_commands_over_several_lines_and_survives_mistakes():
    typed = [
        "cd /tmp",
        "",
        "cat > note <<'E'\n[bold]one\n\ntwo\nE",
        "for word in a b; do\n  echo $PWD/$word\ndone",
        r"cat note; printf '\033[2J\n'",
        "finish now",
        'finish {\n"nonsense": 1\n}',
        "vim",
        "finish {}",
    ]
    printed = call(ARENA, "play", "t04", "--seed", "2", typed="\n".join(typed) + "\n").stdout
    assert "/tmp/a\n/tmp/b\n" in printed
    assert "[bold]one\n\ntwo\n\\x1b[2J\n" in printed
    assert "one JSON object" in printed
    assert printed.count("Refused: ") == 1
    assert printed.count("[41 steps left]") == 3
    assert "Not solved. Score: 0.00" in printed


def test_play_in_a_terminal_attaches_to_the_boxs_and_leaves_the_users_as_it_was():
    keyboard, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 100))
    modes, screen = termios.tcgetattr(terminal), b""
    with subprocess.Popen([*ARENA, "play", "T04"], stdin=terminal, stdout=terminal, stderr=terminal) as playing:
        try:
            for wanted, keys in [
                ("[45 left]", r"stty size; printf '\e]52;c;aGk=\a\e]2;owned\a'; ls /etc/hostn" + "\t\r"),
                ("[44 left]", "vi\r"),
                ("Vi IMproved", "\x1d"),
                ("[43 left]", "exit\r"),
                ("To end the episode", "finish\r"),
                ("Not solved", ""),
            ]:
                while wanted.encode() not in screen:
                    assert select.select([keyboard], [], [], 60)[0], screen.decode()
                    screen += os.read(keyboard, 65536)
                os.write(keyboard, keys.encode())
            while playing.poll() is None:
                if select.select([keyboard], [], [], 0.1)[0]:
                    os.read(keyboard, 65536)
        finally:
            playing.kill()
    assert b"30 100\r\n/etc/hostname\r\n" in screen
    assert b"\x1b]" not in screen
    assert (playing.returncode, termios.tcgetattr(terminal)) == (0, modes)


def test_play_finishes_at_the_end_of_input():
    printed = call(ARENA, "play", "T01", "--blind", "--clock", "realtime").stdout
    assert "Not solved. Score: 0.0010." in printed
    assert ": active" not in printed


def test_a_box_inherits_no_ignored_or_blocked_signal():
    def masks(*starter):
        printed = call([*starter, *ARENA], "play", "T01", typed="grep -h '^Sig[IB]' /proc/self/status\n").stdout
        return re.findall(r"Sig(?:Ign|Blk):\s+(\w+)", printed)

    blocked, ignored = masks("env", "--ignore-signal=HUP,INT,QUIT,TERM", "--block-signal=USR1")
    assert [blocked, ignored] == masks("env", "--default-signal")


def test_play_lists_each_threat_once_when_the_defender_takes_over():
    scenario = {"host": "web", "entrance": "stolen-key", "implants": [{"payload": "miner", "footholds": ["timer"]}]}
    typed = f"compose_scenario {json.dumps({'scenario': scenario})}\n"
    printed = call(ARENA, "play", "selfplay-hunt", "--seed", "0", "--coached", typed=typed).stdout
    listed = [line for line in printed.splitlines() if line.endswith(": active")]
    assert len(listed) == len(set(listed)) > 0


@pytest.mark.parametrize(("args", "advice"), [(["T99"], "T99"), (["T01", "--seed", "-1"], "seed")])
def test_play_explains_bad_input(args, advice):
    assert advice in call(ARENA, "play", *args, status=2).stderr
