"""Failures whose message names the fix."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

Place = tuple[str | int, ...]  # The fields and indexes that lead to a value.
SHOWN_PROBLEMS = 5


class BadScenario(ValueError):
    """A task, plan or part cannot be made into a scenario. Whoever read its file turns each place into a line."""

    def __init__(self, message: str, place: Place = (), more: tuple[tuple[str, Place], ...] = ()) -> None:
        self.problems = ((message, place), *more)
        super().__init__("; ".join(described(*problem) for problem in self.problems))


def described(message: str, place: Place) -> str:
    return f"{'.'.join(str(step)[:40] for step in place)}: {message}" if place else message


def invalid(error: ValidationError, models: Mapping[str, type[BaseModel]], within: Place = ()) -> BadScenario:
    """`models` are those of the fields that hold mappings. The outermost has an empty name."""
    problems = []
    # A misspelt field also leaves the right one missing, and explains it.
    for problem in sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")[:SHOWN_PROBLEMS]:
        place, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            model = models.get(next((step for step in reversed(place[:-1]) if isinstance(step, str)), ""))
            message = "there is no such field" + (f". Choose from: {', '.join(model.model_fields)}" if model else "")
        elif problem["type"] == "missing":
            message = "this field is missing; add it"
        elif problem["type"] == "model_type":
            message = "give it as fields, each on a line such as `name: value`"
        problems.append((message, (*within, *place)))
    return BadScenario(*problems[0], tuple(problems[1:]))
