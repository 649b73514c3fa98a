"""The conformance suite: what a box must do, whatever runs it."""

from contextlib import ExitStack

import pytest

from arena.box.box import Box
from grader.state import Query
from tests.box.support import Host, machine


@pytest.fixture
def start():
    """Starts boxes on the plain test machine, with more files, starts or jobs."""
    with ExitStack() as boxes:

        def start(*extras, query=None, realtime=False):
            return Host(boxes.enter_context(Box(machine(*extras), query or Query(), realtime=realtime)))

        yield start


@pytest.fixture
def host(start):
    return start()
