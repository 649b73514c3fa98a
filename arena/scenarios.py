"""The scenario that a reset asks for."""

import threats
from arena.errors import BadInput
from arena.wire import Reset


def scenario_for(reset: Reset) -> threats.Scenario:
    try:
        return threats.generate(reset.task_id, reset.seed)
    except threats.BadScenario as error:
        raise BadInput(str(error)) from None
