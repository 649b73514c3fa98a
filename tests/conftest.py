import os
import signal
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena import wire
from arena.audit.auditor import PoolAuditor
from arena.pool import local_pool
from tests.cases import Case

# Tests reach a Docker engine only when told to, through the `backend` fixture.
os.environ["ARENA_BACKEND"] = "namespace"
# A background job ignores Ctrl-C, and so would every program that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Under emulation the whole conformance suite takes half an hour, so CI runs these. All of it: pytest -m vm
VM_SAMPLE = {
    "test_disk",
    "test_processes_of_all_users_together_and_of_this_box_only",
    "test_canary_listeners_are_out_of_reach",
    "test_setuid_makes_a_user_the_boxs_root_and_no_more",
    "test_init_inherits_no_descriptor_and_no_mount_of_the_machines",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("vm") and item.originalname not in VM_SAMPLE:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """For curricula, and for the runs that servers and commands save."""
    monkeypatch.setenv("ARENA_CURRICULA", str(tmp_path / "curricula"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def curricula(tmp_path):
    return tmp_path / "curricula"


@pytest.fixture(autouse=True)
def repeatable(request, monkeypatch):
    """A reset with no seed draws 0, unless the test is marked `fresh_seeds`."""
    if not request.node.get_closest_marker("fresh_seeds"):
        monkeypatch.setattr(wire, "secrets", SimpleNamespace(randbelow=lambda _: 0))


@pytest.fixture(scope="module")
def auditor():
    with closing(PoolAuditor(local_pool(), 2)) as auditor:
        yield auditor


@pytest.fixture
def open_case():
    with ExitStack() as episodes:

        def open_case(*args, **fields):
            case = Case(*args, **fields)
            episodes.enter_context(case.episode)
            return case

        yield open_case
