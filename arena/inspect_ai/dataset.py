"""From the task's `-T` options to one sample for each episode."""

from inspect_ai.dataset import MemoryDataset, Sample

from arena.errors import BadInput
from arena.runs.plan import Plan, make_plan, suite_plan
from arena.runs.records import task_name
from arena.wire import Reset
from threats.suites import CLASSICS
from threats.tasks import GENOMES

MOST_SAMPLES = 100_000  # Inspect holds them all in memory.


def choose_plan(suite: object, task_ids: object, seeds: object, blind: object, max_steps: object) -> Plan:
    """Inspect reads each option as YAML and splits it at commas, so any of them can be of any type."""
    if not isinstance(blind, bool | None):
        raise BadInput("-T blind is true or false.")
    if max_steps is not None and type(max_steps) is not int:
        raise BadInput("-T max_steps is a whole number.")
    if suite is None and (task_ids, seeds) != (None, None):
        tasks = CLASSICS if task_ids is None else _words(task_ids)
        spans = "0-2" if seeds is None else ",".join(_words(seeds))
        return make_plan(tasks, spans, blind=bool(blind), max_steps=max_steps)
    if (task_ids, seeds, max_steps) != (None, None, None) or blind is False:
        raise BadInput(
            "A suite is blind, and fixes its tasks, seeds and step budget. "
            "To choose them, give -T task_ids and no -T suite."
        )
    return suite_plan("quick" if suite is None else str(suite))


def dataset_of(plan: Plan) -> MemoryDataset:
    if plan.takes(*GENOMES):
        raise BadInput(
            f"{', '.join(GENOMES)} take their cases from a curriculum or an attacker, so they are no fixed dataset. "
            "Play them with `arena run`."
        )
    if plan.size > MOST_SAMPLES:
        raise BadInput(f"That is {plan.size:,} episodes, and the most is {MOST_SAMPLES:,}. Give fewer seeds.")
    return MemoryDataset([_sample(reset) for reset in plan], name=plan.suite.name if plan.suite else "custom")


def _sample(reset: Reset) -> Sample:
    task = task_name(reset.task_id)
    return Sample(
        id=f"{task}-{reset.seed}",
        input="Follow the briefing.",  # Replaced once the episode is open. A solver may show it, so it names no task.
        metadata={"task": task, "seed": reset.seed, "reset": reset.model_dump(exclude_unset=True)},
    )


def _words(option: object) -> list[str]:
    return [str(word) for word in (option if isinstance(option, list | tuple) else [option])]
