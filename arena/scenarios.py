"""The scenario that a reset asks for."""

from pathlib import Path
from typing import Any

import threats
from arena.errors import BadInput
from arena.wire import Reset
from threats.plan_file import read_plan


def scenario_for(reset: Reset) -> threats.Scenario:
    try:
        if reset.scenario is None:
            return threats.generate(reset.task_id, reset.seed)
        return threats.generate_own(reset.scenario, reset.seed)
    except threats.BadScenario as error:
        raise BadInput(str(error)) from None


def read_scenario(path: Path) -> dict[str, Any]:
    """A user's YAML file, checked, as `Reset.scenario` takes it. The server itself never reads a caller's paths."""
    try:
        return read_plan(path).model_dump(exclude_defaults=True)
    except threats.BadScenario as error:
        raise BadInput(f"{path}: {error}") from None
