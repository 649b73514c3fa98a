"""The scenario of a host task."""

from importlib import resources

import yaml

from arena.errors import BadInput
from arena.wire import Reset
from threats.catalogue import HOSTS
from threats.compose import compose
from threats.hunts import LEVELS, plan_hunt
from threats.incident.compose import compose_incident
from threats.incident.host import host_of
from threats.incident.spec import FIELD, Incident
from threats.own_parts import open_plan
from threats.plan import Plan, ThreatPlan
from threats.scenario import Scenario
from threats.specs import Host

# T01 to T12, each with its level.
CLASSICS: dict[str, tuple[str, ThreatPlan]] = {
    fields["id"]: (fields.pop("level"), ThreatPlan.model_validate(fields))
    for fields in yaml.load((resources.files("threats") / "classics.yaml").read_text(), yaml.CSafeLoader)
}


def incident_of(reset: Reset) -> Incident | None:
    return Incident.parse(reset.scenario) if reset.scenario and FIELD in reset.scenario else None


def hosts_for(reset: Reset) -> list[Host]:
    """Those that a hunt or a user's scenario may be on. It is far quicker than composing the case."""
    if incident := incident_of(reset):
        return [host_of(incident)]
    if reset.scenario is not None:
        with open_plan(reset.scenario) as plan:
            return [HOSTS[plan.host]] if plan.host else plan.possible_hosts
    level = reset.task.removeprefix("hunt-")
    return [HOSTS[str(plan_hunt(level, reset.seed).host)]] if level in (*LEVELS, "clean") else []


def scenario_for(reset: Reset) -> Scenario:
    """The task must be spelled as the registry spells it."""
    if incident := incident_of(reset):
        return compose_incident(incident, f"own {reset.seed}")
    if reset.scenario is not None:
        with open_plan(reset.scenario) as plan:
            return compose(plan, f"own {reset.seed}")
    ids = [reset.task_id] if isinstance(reset.task_id, str) else reset.task_id
    if (level := reset.task.removeprefix("hunt-")) in (*LEVELS, "clean"):
        plan = plan_hunt(level, reset.seed)
    elif ids and all(one in CLASSICS for one in ids):
        plan = Plan(threats=[CLASSICS[one][1].model_copy(update={"port": None} if reset.seed else {}) for one in ids])
    elif isinstance(reset.task_id, str):
        raise BadInput(f"This is for host tasks, and {reset.task} is none. `arena tasks` lists them.")
    else:
        raise BadInput("A list of tasks must name one or more of T01 to T12. Any other is played alone.")
    return compose(plan, f"{' '.join(ids)} {reset.seed}")
