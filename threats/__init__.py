"""Task and seed to scenario."""

from threats.errors import BadScenario, UnknownTask
from threats.scenario import Scenario
from threats.soc.incident import Incident
from threats.supply.review import Review
from threats.tasks import GENERATOR_VERSION, TASKS, Case, Task, express, generate, generate_own, resolve
from threats.triage.compose import Alert

__all__ = [
    "GENERATOR_VERSION",
    "TASKS",
    "Alert",
    "BadScenario",
    "Case",
    "Incident",
    "Review",
    "Scenario",
    "Task",
    "UnknownTask",
    "express",
    "generate",
    "generate_own",
    "resolve",
]
