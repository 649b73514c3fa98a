import os
import signal
from contextlib import ExitStack

import pytest

from arena.backends.choice import choose_backend
from tests.cases import Case

# Tests reach a Docker engine only when told to, through the `backend` fixture.
os.environ["ARENA_BACKEND"] = "namespace"
# A background job ignores Ctrl-C, and so would every program that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def box_image():
    return choose_backend().usable().prepare()


@pytest.fixture(autouse=True)
def curricula(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CURRICULA", str(tmp_path / "curricula"))
    return tmp_path / "curricula"


@pytest.fixture
def open_case():
    with ExitStack() as episodes:

        def open_case(*args, **fields):
            case = Case(*args, **fields)
            episodes.enter_context(case.episode)
            return case

        yield open_case
