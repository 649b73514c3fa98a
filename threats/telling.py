"""What really happened, in words, for someone who has finished the episode."""

from threats.catalogue import DISGUISES, FOOTHOLDS, TAMPERS, Entrance
from threats.plan import ThreatPlan
from threats.planted import Planted
from threats.story import BreakIn
from threats.templating import render_file


def of_incident(entrance: Entrance, break_in: BreakIn | None) -> str:
    return _tell("incident.txt.j2", entrance=entrance, break_in=break_in)


def of_threat(plan: ThreatPlan, parts: list[Planted]) -> str:
    return _tell(
        "threat.txt.j2",
        plan=plan,
        program=parts[0] if parts[0].script else None,
        disguises=[DISGUISES[name].title for name in plan.disguises],
        footholds=[FOOTHOLDS[name].title for name in plan.footholds],
        schedule=FOOTHOLDS[plan.dropper].title if plan.dropper else "",
        tampers=[TAMPERS[name].title for name in plan.tampers],
        flaws=[part.flaw for part in parts if part.flaw],
    )


def _tell(template: str, **facts: object) -> str:
    return " ".join(render_file(template, facts).split())
