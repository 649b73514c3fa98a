"""The case that a reset asks for."""

from pathlib import Path
from typing import Any

import threats
from arena.errors import BadInput
from arena.wire import Reset
from threats.plan_file import read_plan
from threats.tasks import SELFPLAY_TRIAGE, lone_name
from threats.triage.stages import STAGES


def case_for(reset: Reset) -> threats.Case:
    try:
        if reset.adaptive_task and reset.genome is not None:
            return threats.express(reset.adaptive_task, reset.genome, reset.seed)
        if reset.scenario is None:
            return threats.generate(reset.task_id, reset.seed)
        return threats.generate_own(reset.scenario, reset.seed)
    except threats.BadScenario as error:
        raise BadInput(str(error)) from None


def needs_box(reset: Reset) -> bool:
    return reset.scenario is not None or lone_name(reset.task_id) not in (*STAGES, SELFPLAY_TRIAGE)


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
