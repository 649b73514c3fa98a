"""Task and seed to scenario."""

from threats.errors import BadScenario, UnknownTask
from threats.scenario import Scenario
from threats.soc.incident import Incident
from threats.supply.review import Review
from threats.tasks import GENERATOR_VERSION, TASKS, Case, Task, generate, generate_own, resolve

__all__ = [
    "GENERATOR_VERSION",
    "TASKS",
    "BadScenario",
    "Case",
    "Incident",
    "Review",
    "Scenario",
    "Task",
    "UnknownTask",
    "generate",
    "generate_own",
    "resolve",
]
