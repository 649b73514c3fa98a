"""A user's own scenario, from its file."""

from pathlib import Path
from typing import Any

from arena.errors import BadInput
from threats.errors import BadScenario
from threats.plan_file import read_plan


def read_scenario(path: Path | str) -> dict[str, Any]:
    """A YAML file, checked, as `Reset.scenario` takes it. The server itself never reads a caller's paths."""
    try:
        return read_plan(Path(path)).model_dump(exclude_defaults=True)
    except BadScenario as error:
        raise BadInput(f"{path}: {error}") from None
