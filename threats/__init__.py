"""Task and seed to scenario."""

from threats.errors import BadScenario, UnknownTask
from threats.scenario import Scenario
from threats.tasks import GENERATOR_VERSION, TASKS, Task, generate, generate_own, resolve

__all__ = [
    "GENERATOR_VERSION",
    "TASKS",
    "BadScenario",
    "Scenario",
    "Task",
    "UnknownTask",
    "generate",
    "generate_own",
    "resolve",
]
