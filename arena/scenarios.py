"""A user's own scenario, from its file."""

from pathlib import Path
from typing import Any

from arena.errors import BadInput
from threats.errors import BadScenario
from threats.fleet.plan import FIELD, FleetPlan
from threats.own_parts import with_parts
from threats.plan import Plan
from threats.yaml_file import parse_yaml, read_bounded


def checked_scenario(scenario: dict[str, Any]) -> dict[str, Any]:
    """A host's comes back with the parts that it takes from packages."""
    if FIELD not in scenario:
        return with_parts(scenario)
    FleetPlan.parse(scenario)
    return scenario


def read_scenario(path: Path | str) -> dict[str, Any]:
    """A YAML file, checked, as `Reset.scenario` takes it. The server itself never reads a caller's paths."""
    try:
        if not isinstance(fields := parse_yaml(read_bounded(Path(path))), dict):
            raise BadScenario("a scenario is a mapping with a list of threats, such as `threats: [{payload: miner}]`")
        if FIELD in fields:
            return {FIELD: FleetPlan.parse(fields).model_dump(exclude_defaults=True)}
        return with_parts(Plan.parse(fields).model_dump(exclude_defaults=True))
    except BadScenario as error:
        raise BadInput(f"{path}: {error}") from None
