"""A user's own scenario, from its file."""

from pathlib import Path
from typing import Any

from arena.errors import BadInput
from threats.errors import BadScenario
from threats.own_parts import with_parts
from threats.plan import Plan
from threats.yaml_file import parse_yaml, read_bounded


def read_scenario(path: Path | str) -> dict[str, Any]:
    """A YAML file, checked, as `Reset.scenario` takes it. The server itself never reads a caller's paths."""
    try:
        if not isinstance(fields := parse_yaml(read_bounded(Path(path))), dict):
            raise BadScenario("a scenario is a mapping with a list of threats, such as `threats: [{payload: miner}]`")
        return with_parts(Plan.parse(fields).model_dump(exclude_defaults=True))
    except BadScenario as error:
        raise BadInput(f"{path}: {error}") from None
