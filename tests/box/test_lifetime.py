import psutil
import pytest

from arena.backends.namespace.cgroups import PREFIX, Cgroups, own_controllers
from arena.episode import Episode
from arena.wire import Action, Reset
from tests.box.soak import soak
from tests.box.support import needs_docker
from tests.waiting import eventually


@pytest.mark.parametrize(
    "backend", ["namespace", pytest.param("docker", marks=[needs_docker, pytest.mark.slow])], indirect=True
)
def test_random_disconnects_and_sigkill_leave_nothing(backend):
    (memory, files), (memory_later, files_later) = soak(12 if backend == "docker" else 60, 2)
    assert memory_later < memory + 15 and files_later <= files + 4  # The slack is for pools that are still filling.


@pytest.mark.parametrize("backend", ["namespace"], indirect=True)
def test_a_spare_supervisor_that_has_died_is_not_used(backend):
    Episode(Reset()).close()
    [launcher] = [each for each in psutil.Process().children() if "--cgroups" in each.cmdline()]
    eventually(lambda: len(launcher.children()) == 1)
    launcher.children()[0].kill()
    eventually(lambda: not launcher.children())
    with Episode(Reset()) as episode:
        assert episode.step(Action(command="echo fresh")).stdout == "fresh\n"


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
