"""Failures whose message names the fix."""

from pydantic import ValidationError


class BadScenario(ValueError):
    """A task, plan or part cannot be made into a scenario."""


def explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:5]:
        field = ".".join(str(step)[:40] for step in problem["loc"])
        text = "there is no such field" if problem["type"] == "extra_forbidden" else problem["msg"]
        problems.append(f"{field}: {text}" if field else text)
    return "; ".join(problems).replace("Value error, ", "")
