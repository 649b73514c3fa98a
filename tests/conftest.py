import pytest

from arena.box.image import ensure_image


@pytest.fixture(scope="session", autouse=True)
def box_image():
    return ensure_image()
