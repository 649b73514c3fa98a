"""The case that a reset asks for."""

from pathlib import Path
from typing import Any

import threats
from arena.errors import BadInput
from arena.wire import Reset
from threats.plan_file import read_plan


def case_for(reset: Reset) -> threats.Case:
    try:
        if reset.scenario is None:
            return threats.generate(reset.task_id, reset.seed)
        return threats.generate_own(reset.scenario, reset.seed)
    except threats.BadScenario as error:
        raise BadInput(str(error)) from None


def scenario_for(reset: Reset) -> threats.Scenario:
    """Of a host task."""
    case = case_for(reset)
    if not isinstance(case, threats.Scenario):
        raise BadInput(f"This is for host tasks, and {reset.task_id} is none. `arena tasks` lists them.")
    return case


def read_scenario(path: Path) -> dict[str, Any]:
    """A user's YAML file, checked, as `Reset.scenario` takes it. The server itself never reads a caller's paths."""
    try:
        return read_plan(path).model_dump(exclude_defaults=True)
    except threats.BadScenario as error:
        raise BadInput(f"{path}: {error}") from None
