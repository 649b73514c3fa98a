"""The machine's trouble is an error, and never a low score."""

import threading

import pytest

from arena.backends.choice import choose_backend
from arena.backends.namespace.memory import MemoryEvents
from arena.box import box
from arena.errors import BoxError
from arena.wire import Action
from tests.box.support import needs_docker
from tests.box.trouble import Troubled
from tests.cases import Case


@pytest.fixture
def case():
    case = Troubled("T02", 0)
    with case.episode:
        yield case


def test_a_starved_box_is_given_the_time_that_it_needs(case):
    if case.group("cpu") is None:
        pytest.skip("needs a CPU cgroup")
    case.throttle(2)
    # Five seconds, at that share. The loop is mostly system calls, so system time counts too.
    work = Action(command="perl -e '1 while (times)[0] + (times)[1] < 0.1'", timeout_s=2)
    assert not case.episode.step(work).timed_out
    case.throttle(10)
    assert case.clean_up().score == 0.9999


def test_a_stopped_supervisor_times_no_command_out(case):
    for after_s, act in ((0.3, case.supervisor.suspend), (3, case.supervisor.resume)):
        threading.Timer(after_s, act).start()
    assert not case.episode.step(Action(command="sleep 1; systemctl is-active cron", timeout_s=2.5)).timed_out


@pytest.mark.parametrize("victim", ["init", "supervisor"])
def test_a_process_that_the_machine_kills_is_an_error(case, victim):
    case.fix()
    getattr(case, victim).kill()
    assert (case.finish().stop_reason, case.episode.record().score) == ("error", None)


def test_a_silent_supervisor_is_an_error(case, monkeypatch):
    monkeypatch.setattr(box, "TIMEOUT_S", 0)
    case.supervisor.suspend()
    try:
        assert case.episode.step(Action(command="true", timeout_s=0.5)).result.stop_reason == "error"
    finally:
        case.supervisor.resume()


@needs_docker
@pytest.mark.parametrize("trouble", ["kill", "pause"])
def test_a_container_that_the_engine_ends_or_pauses_is_an_error(monkeypatch, trouble):
    monkeypatch.setenv("ARENA_BACKEND", "docker")
    engine, started = choose_backend().usable()._engine, []
    monkeypatch.setattr(engine, "start", lambda name, start=engine.start: (started.append(name), start(name)))
    with Case("T02").episode as episode:
        monkeypatch.setattr(box, "TIMEOUT_S", 0)
        getattr(engine, trouble)(*started)
        assert episode.step(Action(command="true", timeout_s=1)).result.stop_reason == "error"


@pytest.mark.parametrize(
    ("counters", "machines_fault"),
    [
        (["oom_kill_disable 0\nunder_oom 0\noom_kill 1\n", "0\n"], True),
        (["oom_kill_disable 0\nunder_oom 0\noom_kill 1\n", "0\n", "35\n"], False),
        (["low 0\nhigh 0\nmax 0\noom 0\noom_kill 2\n"], True),
        (["low 0\nhigh 0\nmax 9\noom 1\noom_kill 2\n"], False),
    ],
)
def test_a_kill_for_memory_is_the_machines_unless_the_box_was_at_its_limit(tmp_path, counters, machines_fault):
    files = [(tmp_path / str(number)).open("w+") for number in range(len(counters))]
    for file, text in zip(files, counters, strict=True):
        print(text, end="", file=file, flush=True)
    events = MemoryEvents([file.fileno() for file in files])
    assert events.limit_was_hit() != machines_fault
    if machines_fault:
        with pytest.raises(BoxError, match="ran out of memory"):
            events.check()
    else:
        events.check()
