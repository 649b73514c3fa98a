from contextlib import ExitStack

import pytest

from arena.box.image import ensure_image
from tests.cases import Case


@pytest.fixture(scope="session", autouse=True)
def box_image():
    return ensure_image()


@pytest.fixture
def open_case():
    with ExitStack() as episodes:

        def open_case(*args, **fields):
            case = Case(*args, **fields)
            episodes.enter_context(case.episode)
            return case

        yield open_case
