"""A person's terminal on a real box, with no browser."""

import threading
import time
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.box.escapes import Filter
from arena.episode import Episode
from arena.errors import BadInput
from arena.pool import local_pool
from arena.reports.outcomes import why_unsolved
from arena.runs.replay import check_episode
from arena.session import Session
from arena.tracks.registry import case_for
from arena.wire import FINISH, Action, Reset
from tests.waiting import eventually

PATIENCE_S = 300  # The step that finishes includes the grading, which is slow under emulation.


class Person:
    def __init__(self, episode):
        self.episode, self.screen, self.steps = episode, "", episode.transcript.steps
        self.session = Session(episode, self)
        threading.Thread(target=self.session.play, daemon=True).start()

    def show(self, text):
        self.screen += text

    def refresh(self):
        pass

    def sees(self, text):
        eventually(lambda: text in self.screen)

    def enters(self, *commands):
        for command in commands:
            taken = len(self.steps)
            self.session.type(f"{command}\r")
            eventually(lambda taken=taken: len(self.steps) > taken and not self.session.running, PATIENCE_S)
        return self.steps[-1]


@pytest.fixture
def play(backend):
    with ExitStack() as episodes:
        yield lambda task="T04", **more: Person(episodes.enter_context(Episode(Reset(task_id=task, **more), backend)))


def test_it_gives_the_pids_and_the_score_that_a_replay_gives(play, backend):
    commands = ["cd /tmp", "ls | cat", "f() { sh -c 'echo $$'; }", "reboot", "(f)", "sleep 600 &", "f"]
    person = play()
    person.enters(*commands, "finish")
    with Episode(person.episode.reset, backend) as again:
        printed = [again.step(Action(command=command)).stdout for command in commands]
    assert [person.steps[number].stdout for number in (4, 6)] == [printed[4], printed[6]]
    assert check_episode(person.episode.record(), lambda: None, local_pool(backend)).status == "confirmed"


def assert_refuses_whole(person):
    assert person.enters(" (touch /tmp/ran); { reboot\n} > /tmp/too").security_violation
    assert person.enters("ls /tmp/ran /tmp/too").stdout.count("No such file") == 2


def test_no_part_of_a_refused_command_runs_whatever_was_set_before(play):
    person = play()
    settings = ["trap '' INT", "history -c", "HISTCONTROL=ignorespace", "shopt -u promptvars cmdhist", "trap : USR2"]
    for setting in (*settings, "set -u; IFS=1", "set +o history"):
        person.enters(setting)
        assert_refuses_whole(person)


def test_holding_ctrl_c_down_confuses_nothing(play):
    person = play()
    person.session.type("echo $((6 * 7)); sleep 50\r")
    person.sees("42")
    for _ in range(60):
        person.session.type("\x03")
        time.sleep(0.01)
    eventually(lambda: person.steps and person.screen.endswith(":~# "))
    assert_refuses_whole(person)
    assert [step.exit_code for step in person.steps] == [130, 126, 2]


def test_a_pasted_report_may_have_several_lines(play):
    step = play().enters('\x1b[200~finish {\r  "verdict": "clean",\r  "findings": []\r}\r\x1b[201~')
    assert (step.tool, step.args) == ("finish", {"verdict": "clean", "findings": []})


def test_a_step_that_read_keys_is_marked_and_one_that_was_typed_ahead_of_is_not(play, backend):
    person = play()
    person.session.type("sleep 0.3\necho one\nread word\nhello\n")
    eventually(lambda: len(person.steps) == 3)
    person.enters("echo $word")
    assert [step.interactive for step in person.steps] == [False, False, True, False]
    assert person.steps[-1].stdout == "hello\n"
    person.enters("finish")
    assert "step 3 needed a person" in check_episode(person.episode.record(), lambda: None, local_pool(backend)).detail


def test_jobs_can_be_stopped_and_resumed_and_a_resize_does_not_end_a_sleep(play):
    person = play()
    person.session.type("sh -c 'echo $((6 * 7)); sleep 9999'\r")
    person.sees("42")
    person.session.resize(100, 30)
    assert person.enters("\x1a").exit_code == 148
    assert "Running" in person.enters("bg", "true", "jobs").stdout
    assert person.screen.count("Stopped") == 1
    person.session.type("cd /tmp; while :; do echo $((6 * 8)); sleep 1; done\r")
    person.sees("48\r\n")
    person.session.kill()
    eventually(lambda: not person.session.running)
    assert person.enters("pwd").stdout == "/tmp\n"


def test_a_flood_that_ignores_ctrl_c_does_not_keep_a_person_from_finishing(play):
    person = play()
    person.session.type("trap '' INT; while :; do yes flood; done\r")
    person.sees("flood\r\nflood\r\n" * 2000)
    with pytest.raises(BadInput, match="still running"):
        person.session.hint()
    with pytest.raises(BadInput, match="verdict"):
        person.session.call(Action(tool="finish", args={"verdict": "maybe"}), 0)
    assert person.session.running
    person.session.call(FINISH, 0)
    assert (person.steps[0].exit_code, person.steps[0].truncated) == (137, True)
    assert person.episode.observation.result.stop_reason == "finished"


@pytest.mark.parametrize("backend", ["namespace"], indirect=True)  # A fleet takes minutes under Docker.
def test_ssh_leads_to_a_shell_on_another_host_and_the_jump_host_can_be_rebooted(play):
    person = play("fleet-small", seed=1)
    company = case_for(person.episode.reset).answers.company
    [web] = company.with_role("web")
    person.session.type(f"ssh {web}\r")
    person.sees(f"@{web}:")
    step = person.enters("echo on-$(hostname); exit")
    assert (f"on-{web}" in step.stdout, step.interactive) == (True, True)
    person.sees("That took 2 min")
    person.enters(f"fleetctl reboot {company.jump}", *["true"] * 5)
    assert person.enters("hostname").stdout == f"{company.jump}\n"


def test_a_shell_that_ends_is_replaced_and_one_that_cannot_be_wrecks_the_box(play):
    person = play()
    assert person.enters("cd /tmp; exit 3").exit_code == 3
    assert person.enters("echo one >&2; pwd; echo three >&2").stdout == "one\n/root\nthree\n"
    person.enters("cp /bin/false /tmp/bash; mv /tmp/bash /usr/bin/; exit")
    eventually(lambda: person.episode.closed)
    assert why_unsolved(person.episode.record()) == ["A box was wrecked, so nothing else was graded."]


CODES = {
    "\x1b]52;c;aGk=\x07": "",
    "\x1b]0;title\x1b\\": "",
    "\x1bP+q544e\x1b\\": "",
    "\x1b[21t": "",
    "\x1b[6n": "",
    "\x1b[3J": "",
    "\x1b[?1003h": "",
    "\x1b[>4;2m": "",
    "\x1b[5i": "",
    "\x1b[999999S": "",
    "\x1bc": "",
    "\x9d\x07\x05": "",
    **{kept: kept for kept in ("漢 text\r\n", "\x1b[1;31m", "\x1b[2J", "\x1b[?1049h", "\x1b[3;4H", "\x1b(B", "\b\t")},
}


@given(st.lists(st.sampled_from(list(CODES))), st.integers(1, 9))
def test_only_codes_that_draw_on_the_screen_pass_however_the_stream_is_cut(codes, size):
    stream, sieve = "".join(codes).encode(), Filter()
    passed = "".join(sieve.passed(stream[start : start + size]) for start in range(0, len(stream), size))
    assert passed == "".join(CODES[code] for code in codes)


@given(st.lists(st.sampled_from([*"\x1b\x1b[]0;2?\x07\x00\x18t\\ \n", "52", "\x1b[6n"])))
def test_removing_a_code_never_makes_another(pieces):
    passed = Filter().passed("".join(pieces).encode())
    assert Filter().passed(passed.encode()) == passed
    assert "\x1b]" not in passed
