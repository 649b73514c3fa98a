"""The conformance suite: what a box must do, whatever runs it."""

from contextlib import ExitStack

import pytest

from arena.backends.choice import choose_backend
from arena.backends.vm.qemu import slowdown
from arena.box.box import Box
from grader.state import Query
from tests.box.support import BACKENDS, SETTINGS, Host, machine


@pytest.fixture(params=BACKENDS)
def backend(request, monkeypatch):
    for name, value in SETTINGS[request.param].items():
        monkeypatch.setenv(name, value)
    return request.param


@pytest.fixture
def start(backend):
    """Starts boxes on the plain test machine, with more files, starts or jobs."""
    with ExitStack() as boxes:

        def start(*extras, query=None, realtime=False, layers=()):
            box = Box(choose_backend().usable(), machine(*extras, layers=layers), query or Query(), realtime=realtime)
            return Host(boxes.enter_context(box))

        yield start


@pytest.fixture
def pace(backend):
    """Multiplies a test's own times, where the box must get some work done within them."""
    return slowdown() if backend == "vm" else 1


@pytest.fixture
def host(start):
    return start()
