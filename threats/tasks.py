"""The tasks by name, and the way from task and seed to scenario."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources

import yaml

from threats import hunts
from threats.catalogue import ATTACK_VERSION
from threats.compose import compose
from threats.draw import is_false_alarm
from threats.errors import BadScenario, UnknownTask
from threats.genomes import HuntGenome, SocGenome, TriageGenome, parse_genome
from threats.genomes.soc import TECHNIQUES as SOC_TECHNIQUES
from threats.plan import Plan, ThreatPlan
from threats.scenario import Scenario
from threats.soc.compose import compose_incident
from threats.soc.incident import Incident
from threats.supply.compose import compose_review
from threats.supply.review import Review
from threats.triage.compose import Alert, compose_alert, compose_crafted
from threats.triage.stages import STAGES

# Raise it whenever a task and seed would give another scenario than before.
GENERATOR_VERSION = "1"
HOST_STEPS = 45
EVOLVED, SELFPLAY_TRIAGE, SELFPLAY_HUNT = "evolved", "selfplay-triage", "selfplay-hunt"
# The tasks whose cases come from a genome, and its kinds.
GENOMES = {EVOLVED: (HuntGenome, SocGenome), SELFPLAY_TRIAGE: (TriageGenome,), SELFPLAY_HUNT: (HuntGenome,)}

Case = Scenario | Incident | Review | Alert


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
for _id, _level, _title, _steps in (
    ("soc-phishing", "easy", "a reported mail", 20),
    ("soc-lateral", "medium", "brute force, then lateral movement", 25),
    ("soc-ransomware", "medium-hard", "files encrypted on a share", 25),
    ("soc-insider", "hard", "an upload that looks legitimate", 30),
    ("soc-supply-chain", "hard", "a vendor's signed update", 30),
    ("soc-apt", "expert", "a zero-day, and DNS tunnelling", 35),
):
    TASKS[_id] = Task(_id, "soc", _level, _title, SOC_TECHNIQUES[_id], max_steps=_steps)
_title = "a release held for review: eight attacks, or none"
TASKS["supply-chain"] = Task("supply-chain", "supply-chain", "hard", _title, ("T1195.001",), max_steps=30)
for (_id, _stage), _level in zip(STAGES.items(), ("easy", "medium", "hard", "expert"), strict=True):
    TASKS[_id] = Task(_id, "triage", _level, _stage.title, (), max_steps=1)
for _id, _track, _title, _steps in (
    (SELFPLAY_TRIAGE, "self-play", "an attacker writes the incident", 1 + 1),
    (SELFPLAY_HUNT, "self-play", "an attacker chooses the parts", 1 + HOST_STEPS),
    (EVOLVED, "curriculum", "a hunt or SOC incident at the edge of the agent's skill", HOST_STEPS),
):
    TASKS[_id] = Task(_id, _track, "adaptive", _title, (), max_steps=_steps)


def resolve(task_id: str) -> Task:
    for task in TASKS.values():
        if task.id.lower() == task_id.strip().lower():
            return task
    raise UnknownTask(f"There is no task {task_id[:40]!r}. Choose from: {', '.join(TASKS)}.")


def lone_name(task_id: object) -> str:
    """However it was spelled. It is in lower case, as all tasks' names are but T01 to T12."""
    [name] = task_id if isinstance(task_id, list) and len(task_id) == 1 else [task_id]
    return str(name).strip().lower()


def usual_steps(task_id: object) -> int:
    """The step budget of a task, of several on one box, or of a user's own scenario."""
    task = TASKS.get(lone_name(task_id))
    return task.max_steps if task else HOST_STEPS


def generate(task_id: str | Sequence[str], seed: int) -> Case:
    """A list of ids puts several of T01 to T12 on one box."""
    ids = sorted({resolve(one).id for one in ([task_id] if isinstance(task_id, str) else task_id)})
    if len(ids) == 1 and ids[0] in GENOMES:
        raise BadScenario(f"{ids[0]} has no case until it has a genome. Start an episode, and it gets one.")
    if len(ids) == 1 and (track := TASKS[ids[0]].track) != "host":
        composers: dict[str, Callable[[str, int], Case]]
        composers = {"soc": compose_incident, "supply-chain": compose_review, "triage": compose_alert}
        return composers[track](ids[0], seed)
    return compose(_plan(ids, seed), f"{' '.join(ids)} {seed}")


def generate_own(fields: object, seed: int) -> Scenario:
    """From the fields of a user's scenario."""
    return compose(Plan.parse(fields), f"own {seed}")


def express(task_id: str, fields: object, seed: int) -> Case:
    """From the fields of a genome."""
    genome = parse_genome(fields)
    if not isinstance(genome, GENOMES[task_id]):
        raise BadScenario(f"{task_id} takes no genome of the kind {genome.kind}. Use the task that it came from.")
    if isinstance(genome, TriageGenome):
        return compose_crafted(genome.events, seed)
    if isinstance(genome, SocGenome):
        return compose_incident(genome.kind, seed, genome)
    false_alarm = is_false_alarm("hunt", seed) if genome.false_alarm is None else genome.false_alarm
    return compose(genome.plan(false_alarm=false_alarm), f"hunt {seed}")


def _plan(ids: list[str], seed: int) -> Plan:
    if len(ids) == 1 and ids[0] not in _CLASSICS:
        return hunts.plan_hunt(TASKS[ids[0]].level, seed)
    if not ids or not all(one in _CLASSICS for one in ids):
        raise UnknownTask("A list of tasks must name one or more of T01 to T12. Any other is played alone.")
    return Plan(threats=[_CLASSICS[one].model_copy(update={"port": None} if seed else {}) for one in ids])
