"""A user's scenario carries the parts that are not built in, so that its record says all that was played.

A part is templates, which can take any time and memory even in Jinja's sandbox. So a carried part is used only if the
same one is installed here, or if this process was told to trust it. No reset can ask for that.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from threats.catalogue import CARRIED, CATALOGUES, Catalogue
from threats.errors import BadScenario, invalid
from threats.plan import Plan
from threats.specs import Part

FIELD = "parts"  # Its keys are such as footholds/logout.
_trusted: set[str] = set()


def with_parts(scenario: dict[str, Any]) -> dict[str, Any]:
    with open_plan(scenario) as plan:
        own = {each.key(name): _definition(each[name]) for each, name in plan.named if not each.is_built_in(name)}
    return scenario | {FIELD: own} if own else scenario


def trust_parts(scenario: Mapping[str, Any]) -> None:
    """From now on this process uses them, whatever is installed."""
    _trusted.update(map(json.dumps, _carried(scenario).items()))


@contextmanager
def open_plan(scenario: Mapping[str, Any]) -> Iterator[Plan]:
    """Within it, the catalogues of this thread also hold what the scenario carries."""
    token = CARRIED.set({key: _admit(key, definition) for key, definition in _carried(scenario).items()})
    try:
        yield Plan.parse({name: value for name, value in scenario.items() if name != FIELD})
    finally:
        CARRIED.reset(token)


def _carried(scenario: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(carried := scenario.get(FIELD, {}), dict):
        raise BadScenario(f"{FIELD} is filled in by the arena; leave it out")
    return carried


def _admit(key: str, definition: object) -> Part:
    folder, _, name = key.partition("/")
    catalogue: Catalogue[Part] | None = CATALOGUES.get(folder)
    if catalogue is None:
        raise BadScenario(f"{FIELD}: {key[:60]!r} must start with one of {', '.join(CATALOGUES)}")
    if json.dumps((key, definition)) in _trusted:
        try:
            return catalogue.model.model_validate(definition)
        except ValidationError as error:
            raise invalid(error, {}, (key,)) from None
    installed = catalogue.installed(name)
    if installed is None or _definition(installed) != definition:
        problem = "has changed, or differs from the one installed" if installed else "is not installed"
        raise BadScenario(
            f"the part {key[:60]} {problem} where the episode runs. Install the same one there. "
            "Only `arena replay` uses a part that comes with its scenario."
        )
    return installed


def _definition(part: Part) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_defaults=True)
