"""What really happened, in words, for someone who has finished the episode."""

from threats.catalogue import DISGUISES, FOOTHOLDS, TAMPERS
from threats.intrusion import Intrusion
from threats.plan import ThreatPlan
from threats.planted import Planted
from threats.specs import Lookalike
from threats.templating import render, render_file


def of_incident(
    intrusions: list[Intrusion], lookalikes: list[tuple[Lookalike, Planted]], alerted: Planted | None
) -> str:
    causes = [(planted is alerted, render(lookalike.cause, planted.scope)) for lookalike, planted in lookalikes]
    return _tell(
        "incident.txt.j2",
        intrusions=intrusions,
        alert=[cause for is_alerted, cause in causes if is_alerted],
        others=[cause for is_alerted, cause in causes if not is_alerted],
    )


def of_lookalikes(lookalikes: list[tuple[Lookalike, Planted]]) -> str:
    causes = (render(lookalike.cause, planted.scope) for lookalike, planted in lookalikes)
    return " ".join(f"Some things only looked alarming. {' '.join(causes)}".split())


def of_threat(plan: ThreatPlan, parts: list[Planted]) -> str:
    tampers = zip(plan.tampers, parts[len(parts) - len(plan.tampers) :], strict=True)
    return _tell(
        "threat.txt.j2",
        plan=plan,
        program=parts[0] if parts[0].script else None,
        disguises=[DISGUISES[name].title for name in plan.disguises],
        footholds=[FOOTHOLDS[name].title for name in plan.footholds],
        schedule=FOOTHOLDS[plan.dropper].title if plan.dropper else "",
        tampers=[f"{TAMPERS[name].title} ({tamper.finding})" for name, tamper in tampers],
    )


def _tell(template: str, **facts: object) -> str:
    return " ".join(render_file(template, facts).split())
