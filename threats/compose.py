"""Builds a scenario from a plan and a seed."""

from threats import answers, story, telling
from threats.catalogue import ENTRANCES, HOSTS, PAYLOADS, TAMPERS
from threats.host import build_host, protect_logins
from threats.plan import Plan
from threats.planted import Planted
from threats.planter import Planter
from threats.scenario import QUARANTINE, Scenario
from threats.site import CHANGE_LOG, Site
from threats.solution import write_solution
from threats.templating import render, render_file


def compose(plan: Plan, seed: str) -> Scenario:
    site = Site(seed)
    site.draw.taken |= {threat.port for threat in plan.threats}
    hosts = [host for host in HOSTS.built_in.values() if host.http or not plan.needs_http]
    host = HOSTS[plan.host] if plan.host else site.draw.pick(hosts)
    entrances = [entrance for entrance in ENTRANCES.built_in.values() if host.http or not entrance.needs]
    entrances = [entrance for entrance in entrances if not (entrance.traceless and plan.intruder_returns)]
    entrance = ENTRANCES[plan.entrance] if plan.entrance else site.draw.pick(entrances)

    stopped_units = {TAMPERS[name].stops for threat in plan.threats for name in threat.tampers}
    build_host(site, host, set() if plan.false_alarm else stopped_units)
    story.tell_ordinary_life(site, host)
    if plan.false_alarm:
        break_in, sitting = None, story.tell_false_alarm(site, entrance)
    else:
        break_in = story.tell_break_in(site, entrance, still_open=plan.intruder_returns)
        sitting = break_in.sitting
    protect_logins(site, except_of=break_in.sitting.user if break_in else "")

    planter = Planter(site, sitting, hostile=not plan.false_alarm)
    suspects = [planter.plant_with_lookalikes(threat) for threat in plan.threats]
    planter.plant_bystanders()
    hostile = [] if plan.false_alarm else list(zip(plan.threats, suspects, strict=True))
    threats = [answers.threat(index, threat, parts) for index, (threat, parts) in enumerate(hostile, 1)]
    if break_in and break_in.way_in:
        story.schedule_return(site, entrance, break_in, suspects[0][0])
        threats.append(answers.open_entrance(entrance, break_in, suspects[0][0]))

    fixes = [(threat.name, parts) for threat, parts in hostile]
    solution = write_solution(site, planter.things, fixes, break_in, plan.report)
    briefing = _briefing(site, plan, suspects)
    machine, assets = site.build()
    findings = answers.findings(hostile, break_in) if plan.report else None
    return Scenario(
        briefing, machine, tuple(threats), assets, solution, findings, telling.of_incident(entrance, break_in)
    )


def _briefing(site: Site, plan: Plan, suspects: list[list[Planted]]) -> str:
    alerts = [
        render(PAYLOADS[threat.payload].alert, parts[0].scope)
        if threat.payload
        else "File integrity monitoring saw the host's configuration change."
        for threat, parts in zip(plan.threats, suspects, strict=True)
        if not threat.silent
    ]
    facts = {"alerts": list(dict.fromkeys(alerts)), "report": plan.report}
    return render_file("briefing.txt.j2", site.scope | facts | {"quarantine": QUARANTINE, "change_log": CHANGE_LOG})
