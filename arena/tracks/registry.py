"""Every track, ours or another package's, and the way from a reset to its case."""

from dataclasses import asdict
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from arena.errors import BadInput, SetupError
from arena.scenarios import checked_scenario
from arena.tracks import Case, Task, Track
from arena.wire import Mode, Observation, Reset
from threats.errors import BadScenario
from threats.fleet import plan as fleet_plan
from threats.fleet.compose import Fleet
from threats.scenario import Scenario
from threats.splits import HELD_OUT_TECHNIQUES

GROUP = "threat_arena.tracks"
BUILT_IN = (
    "arena.tracks.host:Host",
    "arena.tracks.fleet:Fleets",
    "arena.tracks.soc:Soc",
    "arena.tracks.supply:SupplyChain",
    "arena.tracks.triage:Triage",
    "arena.tracks.adaptive:SelfPlay",
    "arena.tracks.adaptive:Evolved",
)
ADAPTIVE = "adaptive"  # The level of the tasks whose case comes from a genome.
# A user's own scenario, or several of T01 to T12 on one box.
COMPOSED = Task("", "")


@cache
def tracks() -> dict[str, Track]:
    loaded: dict[str, Track] = {}
    for entry in [*(EntryPoint("", path, GROUP) for path in BUILT_IN), *entry_points(group=GROUP)]:
        try:
            track: Track = entry.load()()
            taken = _names(track).intersection(name for other in loaded.values() for name in _names(other))
        except Exception as error:
            raise SetupError(f"The track {entry.value} does not load ({error!r}). Mend or uninstall it.") from error
        if taken:
            raise SetupError(f"The track {entry.value} has {min(taken)}, and so does another. Rename it.")
        loaded[track.name] = track
    return loaded


def _names(track: Track) -> set[str]:
    tools = {f"the tool {tool.tool_name()}" for tool in track.tools} - {"the tool finish"}
    return {f"the name {track.name}", *(f"the task {task.id.lower()}" for task in track.tasks), *tools}


@cache
def _tasks() -> dict[str, tuple[Track, Task]]:
    return {task.id.lower(): (track, task) for track in tracks().values() for task in track.tasks}


def task_list() -> list[dict[str, Any]]:
    return [asdict(task) | {"track": track.name} for track, task in _tasks().values()]


def find_task(name: str) -> tuple[Track, Task] | None:
    return _tasks().get(name.strip().lower())


def task_of(reset: Reset) -> tuple[Track, Task]:
    found = [] if reset.scenario is not None else [_known(name) for name in _ids(reset)]
    is_fleet = fleet_plan.FIELD in (reset.scenario or ())
    return found[0] if len(found) == 1 else (tracks()["fleet" if is_fleet else "host"], COMPOSED)


def needs_box(reset: Reset) -> bool:
    return task_of(reset)[1].needs_box


def adaptive_task(reset: Reset) -> str | None:
    """Its name, if its case comes from a genome."""
    task = task_of(reset)[1]
    return task.id if task.level == ADAPTIVE else None


def checked(reset: Reset) -> Reset:
    """With its task spelled as the registry spells it, or with the parts that its scenario takes from packages."""
    if not adaptive_task(reset) and (reset.genome, reset.curriculum, reset.recent) != (None, None, None):
        names = ", ".join(task.id for _, task in _tasks().values() if task.level == ADAPTIVE)
        raise BadInput(f"genome, curriculum and recent are for {names}; set task_id")
    if reset.scenario is not None:
        try:
            return reset.model_copy(update={"scenario": checked_scenario(reset.scenario)})
        except BadScenario as error:
            raise BadInput(str(error)) from None
    ids = _ids(reset)
    return reset.model_copy(update={"task_id": ids[0] if len(ids) == 1 else ids})


def max_steps(reset: Reset) -> int:
    track, task = task_of(reset)
    return reset.max_steps or track.max_steps(reset) or task.max_steps


def mode_of(reset: Reset) -> Mode:
    track, task = task_of(reset)
    return reset.mode or track.mode(reset) or task.mode


def completed(reset: Reset) -> Reset:
    """With nothing left to a default."""
    return checked(reset).updated(max_steps=max_steps(reset), mode=mode_of(reset))


def case_for(reset: Reset) -> Case:
    case = _generate(completed(reset).model_dump_json(exclude={"agent", "curriculum", "recent", "split"}))
    if reset.split == "train" and (held_out := _held_out_in(case.answers)):
        raise BadInput(f"This scenario uses {min(held_out)}, which is held out. Take that out, or leave out split.")
    return case


def _held_out_in(answers: object) -> set[str]:
    """A user's own scenario has what its author chose, whatever its seed."""
    if isinstance(answers, Fleet):
        used: set[str] = {name for each in answers.intruders for name in (each.plan.entrance, *each.plan.backdoors)}
        return used & {fleet_plan.HELD_OUT_ENTRANCE, fleet_plan.HELD_OUT_KIND}
    threats = answers.threats if isinstance(answers, Scenario) else ()
    return {technique for threat in threats for technique in threat.techniques} & HELD_OUT_TECHNIQUES


def opening_of(reset: Reset) -> Observation:
    """The briefing, tools and step budget. No box is started, so it has no threat status."""
    case = case_for(reset)
    tools, shell = [tool.describe() for tool in case.offered], bool(case.machines)
    return Observation(briefing=case.briefing, tools=tools, shell=shell, steps_left=max_steps(reset) if shell else 1)


@lru_cache(maxsize=16)  # A group of rollouts, and an episode and its oracle, want the same case.
def _generate(fields: str) -> Case:
    reset = Reset.model_validate_json(fields)
    try:
        return task_of(reset)[0].generate(reset)
    except BadScenario as error:
        raise BadInput(str(error)) from None


def _ids(reset: Reset) -> list[str]:
    names = [reset.task_id] if isinstance(reset.task_id, str) else reset.task_id
    return sorted({_known(name)[1].id for name in names})


def _known(name: str) -> tuple[Track, Task]:
    if found := find_task(name):
        return found
    raise BadInput(f"There is no task {name[:40]!r}. Choose from: {', '.join(each['id'] for each in task_list())}.")
