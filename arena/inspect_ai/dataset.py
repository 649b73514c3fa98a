"""From the task's `-T` options to one sample for each episode."""

from inspect_ai.dataset import MemoryDataset, Sample

from arena.errors import BadInput
from arena.runs.plan import Plan, choose_plan, suite_plan, words
from arena.tracks.registry import adaptive_task
from arena.wire import Reset

MOST_SAMPLES = 100_000  # Inspect holds them all in memory.


def plan_of(suite: object, task_ids: object, seeds: object, blind: object, max_steps: object) -> Plan:
    """Inspect reads each option as YAML and splits it at commas, so any of them can be of any type."""
    if not isinstance(blind, bool | None):
        raise BadInput("-T blind is true or false.")
    if max_steps is not None and type(max_steps) is not int:
        raise BadInput("-T max_steps is a whole number.")
    if suite is None and (task_ids, seeds) != (None, None):
        return choose_plan(None, words(task_ids), words(seeds), max_steps, blind=blind)
    if (task_ids, seeds, max_steps) != (None, None, None) or blind is False:
        raise BadInput(
            "A suite is blind, and fixes its tasks, seeds and step budget. "
            "To choose them, give -T task_ids and no -T suite."
        )
    return suite_plan("quick" if suite is None else str(suite))


def dataset_of(plan: Plan) -> MemoryDataset:
    if adaptive := [task.task for task in plan.tasks if adaptive_task(task)]:
        raise BadInput(
            f"{adaptive[0]} takes its cases from a curriculum or an attacker, so it is no fixed dataset. "
            "Play it with `arena run`."
        )
    if plan.size > MOST_SAMPLES:
        raise BadInput(f"That is {plan.size:,} episodes, and the most is {MOST_SAMPLES:,}. Give fewer seeds.")
    return MemoryDataset([_sample(reset) for reset in plan], name=plan.suite.name if plan.suite else "custom")


def _sample(reset: Reset) -> Sample:
    return Sample(
        id=f"{reset.task}-{reset.seed}",
        input="Follow the briefing.",  # Replaced once the episode is open. A solver may show it, so it names no task.
        metadata={"task": reset.task, "seed": reset.seed, "reset": reset.model_dump(exclude_unset=True)},
    )
