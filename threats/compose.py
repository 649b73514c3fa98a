"""Builds a scenario from a plan and a seed."""

from threats import answers, changes, past, telling
from threats.alerts import WORDING
from threats.catalogue import ENTRANCES, HOSTS, PAYLOADS, TAMPERS
from threats.host import build_host, protect_system
from threats.intrusion import Intrusion, break_in, next_visits, plant_threat
from threats.lookalikes import plant_lookalikes
from threats.notes import write_notes
from threats.plan import Plan
from threats.planted import Planted
from threats.scenario import QUARANTINE, Scenario
from threats.site import CHANGE_LOG, Site
from threats.solution import write_solution
from threats.specs import Entrance, Host
from threats.templating import render, render_file


def compose(plan: Plan, seed: str) -> Scenario:
    site = Site(seed)
    site.draw.taken |= {threat.port for threat in plan.threats}
    host = HOSTS[plan.host] if plan.host else site.draw.pick(plan.possible_hosts)
    build_host(site, host)
    changes.write_ordinary_notes(site)
    lookalikes = plant_lookalikes(site, host)
    intrusions = [] if plan.false_alarm else _intrude(site, host, plan)
    if plan.false_alarm:
        changes.perhaps_take_a_precaution(site)
    stopped = {TAMPERS[name].stops for each in intrusions for threat, _ in each.threats for name in threat.tampers}
    protect_system(site, stopped)

    honest = [planted for _, planted in lookalikes]
    alerts, alerted = _alerts(site, plan, intrusions, honest)
    facts = {"alerts": alerts, "report": plan.report, "brief": render(host.brief, site.scope).strip()}
    briefing = render_file("briefing.txt.j2", site.scope | facts | {"quarantine": QUARANTINE, "change_log": CHANGE_LOG})
    visits = tuple(next_visits(site, each) for each in intrusions if each.is_open)
    solution = write_solution(site, host, intrusions, honest)
    past.tell_past(site, host)
    machine, assets = site.build()
    findings = answers.findings(site, intrusions) if plan.report else None
    story = telling.of_incident(intrusions, lookalikes, alerted)
    threats = answers.threats(plan, intrusions)
    return Scenario(
        briefing,
        machine,
        threats,
        assets,
        solution,
        findings,
        story,
        visits,
        site.scope["stranger"],
        write_notes(plan.threats, threats, intrusions, lookalikes, alerted),
    )


def _intrude(site: Site, host: Host, plan: Plan) -> list[Intrusion]:
    entrances = [
        each for each in ENTRANCES.built_in.values() if host.fits(each) and each.privileged and not each.pattern
    ]
    entrances = [each for each in entrances if not (each.traceless and plan.intruder_returns)]
    entrances = [each for each in entrances if each not in plan.changes] or entrances
    first = ENTRANCES[plan.entrance] if plan.entrance else site.draw.pick(entrances)

    def come_by(entrance: Entrance) -> Intrusion:
        is_open, careful = plan.intruder_returns and not entrance.traceless, any(each.silent for each in plan.threats)
        return break_in(site, entrance, still_open=is_open, careful=careful)

    intrusions = {plan.entrance: come_by(first)}
    for threat in plan.threats:
        name = threat.entrance or plan.entrance
        if name and name not in intrusions:
            intrusions[name] = come_by(ENTRANCES[name])
        plant_threat(site, intrusions[name], threat)
    return list(intrusions.values())


def _alerts(
    site: Site, plan: Plan, intrusions: list[Intrusion], honest: list[Planted]
) -> tuple[list[str], Planted | None]:
    """The alerts, and the honest thing that caused them, if one did."""
    loud = [(threat, parts) for each in intrusions for threat, parts in each.threats if not threat.silent]
    if intrusions and plan.alert == "payload" and not any(threat.has("no_network") for threat, _ in loud):
        other = "File integrity monitoring saw the host's configuration change."
        said = (render(PAYLOADS[each.payload].alert, parts[0].scope) if each.payload else other for each, parts in loud)
        return list(dict.fromkeys(said)), None
    suspects = [*(part for _, parts in loud for part in parts), intrusions[0].way] if intrusions else honest
    # The sensor is drawn first, so that no sensor is much likelier on a clean host.
    seen = [(sensor, sight, each) for each in suspects for sensor, sight in each.sights.items()]
    if not seen:
        return [], None
    chosen = site.draw.pick(sorted({sensor for sensor, _, _ in seen}))
    sensor, sight, cause = site.draw.pick([each for each in seen if each[0] == chosen])
    return [WORDING[sensor].format(sight)], None if intrusions else cause
