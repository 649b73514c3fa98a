import logging

import pytest

from tests.llm.provider import no_real_settings, provider

__all__ = ["no_real_settings", "provider"]


@pytest.fixture(autouse=True)
def local_inspect(monkeypatch, tmp_path, provider):
    settings = {
        "LOCAL_BASE_URL": provider.url,
        "LOCAL_API_KEY": "none",
        "INSPECT_DISPLAY": "none",
        "INSPECT_LOG_DIR": tmp_path / "logs",
        "XDG_DATA_HOME": tmp_path / "data",  # Inspect's traces and buffers.
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    # Inspect reports to nobody unless one of these names a hook.
    for name in ("INSPECT_TELEMETRY", "INSPECT_API_KEY_OVERRIDE", "INSPECT_REQUIRED_HOOKS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def logging_as_before():
    """Inspect takes over the root logger, which later tests in this process share."""
    root = logging.getLogger()
    level = root.level
    yield
    root.setLevel(level)
    root.handlers[:] = [each for each in root.handlers if not type(each).__module__.startswith("inspect_ai")]
