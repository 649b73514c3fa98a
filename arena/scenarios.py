"""A user's own scenario, from its file or folder."""

from pathlib import Path
from typing import Any

from arena.errors import BadInput
from threats.errors import BadScenario
from threats.fleet import plan as fleets
from threats.incident import spec as incidents
from threats.incident.compose import compose_incident
from threats.incident.folder import MAIN_FILE, with_files
from threats.own_parts import with_parts
from threats.plan import Plan
from threats.yaml_file import parse_yaml, read_bounded, with_lines

MAX_NAME_CHARS = 60  # A longer folder is named by a path, such as ./NAME.


def checked_scenario(scenario: dict[str, Any]) -> dict[str, Any]:
    """One that is made of parts comes back with those that it takes from packages."""
    if fleets.FIELD in scenario:
        fleets.FleetPlan.parse(scenario)
    elif incidents.FIELD in scenario:
        incidents.Incident.parse(scenario)
    else:
        return with_parts(scenario)
    return scenario


def is_scenario(task: str) -> bool:
    """Whether it is a path, and not a task's name."""
    return task.lower().endswith((".yaml", ".yml")) or "/" in task or Path(task[:MAX_NAME_CHARS], MAIN_FILE).is_file()


def name_of(path: Path) -> str:
    """What a run calls the scenario."""
    return (path.resolve() if path.is_dir() else path).name.encode(errors="replace").decode()


def read_scenario(path: Path | str) -> dict[str, Any]:
    """A YAML file or an incident's folder, as `Reset.scenario` takes it. The server never reads a caller's paths."""
    is_folder, content = Path(path).is_dir(), b""
    file = Path(path, MAIN_FILE) if is_folder else Path(path)
    if is_folder and not file.exists():
        raise BadInput(f"{path} has no {MAIN_FILE}. `arena new NAME` writes a folder to start from.")
    try:
        if not isinstance(fields := parse_yaml(content := read_bounded(file)), dict):
            raise BadScenario("a scenario is a mapping with a list of threats, such as `threats: [{payload: miner}]`")
        if fleets.FIELD in fields:
            return {fleets.FIELD: fleets.FleetPlan.parse(fields).model_dump(exclude_defaults=True)}
        if not (is_folder or incidents.FIELD in fields):
            return with_parts(Plan.parse(fields).model_dump(exclude_defaults=True))
        incident = incidents.Incident.parse(with_files(fields, file.parent if is_folder else None))
        compose_incident(incident, "")  # Here, a fault that shows only on a host can still be given its line.
        return incident.model_dump(exclude_defaults=True)
    except BadScenario as error:
        raise BadInput(f"{file}: {with_lines(error, content)}") from None
