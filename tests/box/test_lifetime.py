import multiprocessing
import signal
import socket
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from arena.backends.namespace.backend import NamespaceBackend, SupervisorSocket
from arena.backends.namespace.cgroups import PREFIX, Cgroups, own_controllers
from arena.box.box import Box
from arena.box.switch import Switch
from arena.episode import Episode
from arena.errors import BoxError
from arena.wire import Action, Reset
from grader.state import Query
from tests.box.soak import soak
from tests.box.support import machine, needs_docker
from tests.waiting import eventually


@pytest.mark.parametrize(
    "backend", ["namespace", pytest.param("docker", marks=[needs_docker, pytest.mark.slow])], indirect=True
)
def test_random_disconnects_and_sigkill_leave_nothing(backend):
    (memory, files), (memory_later, files_later) = soak(12 if backend == "docker" else 60, 2)
    assert memory_later < memory + 15 and files_later <= files + 4  # The slack is for pools that are still filling.


@pytest.fixture
def with_a_spare():
    """A back end of the test's own, and its spare supervisor."""
    others, backend = psutil.Process().children(), NamespaceBackend(cgroups=False)
    Box(backend, machine(), Query()).close()
    [launcher] = set(psutil.Process().children()) - set(others)
    eventually(lambda: len(launcher.children()) == 1)
    yield backend, launcher.children()[0]
    backend._launcher.close()


def test_a_spare_supervisor_that_has_died_is_not_used(with_a_spare):
    backend, spare = with_a_spare
    spare.kill()
    eventually(lambda: not spare.is_running())
    with Box(backend, machine(), Query()) as box:
        assert box.run("echo fresh", 30).stdout == "fresh\n"


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_does_not_keep_the_spare_alive(with_a_spare):
    backend, spare = with_a_spare
    child = multiprocessing.get_context("fork").Process(target=signal.pause)
    child.start()
    try:
        backend._launcher.warm_supervisor().close()
        eventually(lambda: not spare.is_running(), 20)
    finally:
        child.kill()
        child.join()


def test_a_fleets_supervisor_that_cannot_start_is_heard_at_once():
    near_end, far_end = socket.socketpair()
    with far_end:
        far_end.sendall(b'{"lost": "No namespaces are left."}\n')
    backend = SimpleNamespace(connect=lambda machine: SupervisorSocket(near_end))
    with pytest.raises(BoxError, match="No namespaces are left"):
        Box(backend, replace(machine(), peers=("10.1.2.4",)), Query(), switch=Switch())


@pytest.mark.parametrize("backend", ["namespace"], indirect=True)
def test_a_killed_launcher_is_replaced_and_its_cgroups_are_swept(backend):
    with Episode(Reset()) as episode:
        [launcher] = [each for each in psutil.Process().children() if "--cgroups" in each.cmdline()]
        launcher.kill()
        assert episode.step(Action(command="echo alive")).stdout == "alive\n"
        eventually(lambda: launcher.status() == psutil.STATUS_ZOMBIE)

    def left():
        return [group for each in own_controllers() for group in each.parent.glob(f"{PREFIX}-{launcher.pid}-*")]

    with Episode(Reset()) as episode:
        assert episode.step(Action(command="echo again")).stdout == "again\n"
    eventually(lambda: Cgroups(own_controllers()) and not left())
