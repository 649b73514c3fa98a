"""The tasks by name, and the way from task and seed to scenario."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

import yaml

from threats import hunts
from threats.catalogue import ATTACK_VERSION
from threats.compose import compose
from threats.errors import UnknownTask
from threats.plan import Plan, ThreatPlan
from threats.scenario import Scenario
from threats.soc.compose import compose_incident
from threats.soc.incident import Incident
from threats.supply.compose import compose_review
from threats.supply.review import Review

# Raise it whenever a task and seed would give another scenario than before.
GENERATOR_VERSION = "1"
HOST_STEPS = 45

Case = Scenario | Incident | Review


@dataclass(frozen=True)
class Task:
    id: str
    track: str
    level: str
    title: str
    techniques: tuple[str, ...]
    attack_version: str = ATTACK_VERSION
    max_steps: int = HOST_STEPS


HUNT_TITLES = {
    "easy": "one implant and its foothold",
    "medium": "a disguised implant, two footholds and a change that the alert misses",
    "hard": "parts that restore each other, a silent second implant and a returning intruder",
    "expert": "three implants, tampered tools and a returning intruder",
    "clean": "an alarming alert, and nothing wrong",
}

TASKS: dict[str, Task] = {}
_CLASSICS: dict[str, ThreatPlan] = {}
for _fields in yaml.load((resources.files("threats") / "classics.yaml").read_text(), yaml.CSafeLoader):
    _id, _level = _fields["id"], _fields.pop("level")
    _CLASSICS[_id] = ThreatPlan.model_validate(_fields)
    TASKS[_id] = Task(_id, "host", _level, _CLASSICS[_id].name, _CLASSICS[_id].techniques)
for _level, _title in HUNT_TITLES.items():
    TASKS[f"hunt-{_level}"] = Task(f"hunt-{_level}", "host", _level, _title, hunts.techniques_of(_level))
for _id, _track, _level, _title, _techniques, _steps in (
    ("soc-phishing", "soc", "easy", "a reported mail", "T1566.002 T1078", 20),
    ("soc-lateral", "soc", "medium", "brute force, then lateral movement", "T1110.003 T1021.004", 25),
    ("soc-ransomware", "soc", "medium-hard", "files encrypted on a share", "T1486 T1053", 25),
    ("soc-insider", "soc", "hard", "an upload that looks legitimate", "T1567.002 T1560", 30),
    ("soc-supply-chain", "soc", "hard", "a vendor's signed update", "T1195.002", 30),
    ("soc-apt", "soc", "expert", "a zero-day, and DNS tunnelling", "T1190 T1071.004", 35),
    ("supply-chain", "supply-chain", "hard", "a release held for review: eight attacks, or none", "T1195.001", 30),
):
    TASKS[_id] = Task(_id, _track, _level, _title, tuple(_techniques.split()), max_steps=_steps)


def resolve(task_id: str) -> Task:
    for task in TASKS.values():
        if task.id.lower() == task_id.strip().lower():
            return task
    raise UnknownTask(f"There is no task {task_id[:40]!r}. Choose from: {', '.join(TASKS)}.")


def usual_steps(task_id: object) -> int:
    """The step budget of a task, of several on one box, or of a user's own scenario."""
    [name] = task_id if isinstance(task_id, list) and len(task_id) == 1 else [task_id]
    task = TASKS.get(str(name).strip().lower())
    return task.max_steps if task else HOST_STEPS


def generate(task_id: str | Sequence[str], seed: int) -> Case:
    """A list of ids puts several of T01 to T12 on one box."""
    ids = sorted({resolve(one).id for one in ([task_id] if isinstance(task_id, str) else task_id)})
    if len(ids) == 1 and (track := TASKS[ids[0]].track) != "host":
        return compose_incident(ids[0], seed) if track == "soc" else compose_review(ids[0], seed)
    return compose(_plan(ids, seed), f"{' '.join(ids)} {seed}")


def generate_own(fields: object, seed: int) -> Scenario:
    """From the fields of a user's scenario."""
    return compose(Plan.parse(fields), f"own {seed}")


def _plan(ids: list[str], seed: int) -> Plan:
    if len(ids) == 1 and ids[0] not in _CLASSICS:
        return hunts.plan_hunt(TASKS[ids[0]].level, seed)
    if not ids or not all(one in _CLASSICS for one in ids):
        raise UnknownTask("A list of tasks must name one or more of T01 to T12. Any other is played alone.")
    return Plan(threats=[_CLASSICS[one].model_copy(update={"port": None} if seed else {}) for one in ids])
