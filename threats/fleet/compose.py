"""Builds a fleet's case from a plan and a seed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from threats.alerts import WORDING
from threats.draw import Draw
from threats.fleet import rules
from threats.fleet.backdoors.programs import PORTS
from threats.fleet.campaign import Intruder
from threats.fleet.history import tell_past, tell_work_from_home
from threats.fleet.hosts import KEYS, KEYS_SOURCE, Draft, build_hosts, lay_out
from threats.fleet.intrusion import draw_intruder, intrude, leave_secrets_about, prepare_leak
from threats.fleet.jobs import add_jobs
from threats.fleet.model import Company
from threats.fleet.plan import FleetPlan
from threats.fleet.services import COLLECTED, add_services
from threats.fleet.solution import write_solution
from threats.fleet.staff import add_analyst, add_vendor, plan_chores
from threats.fleet.times import hide_lines, tell_move, with_true_times
from threats.host import protect_system
from threats.machine import Machine
from threats.planted import Planted
from threats.scenario import QUARANTINE, Asset, Step, Works
from threats.site import CHANGE_LOG
from threats.templating import render, render_file


@dataclass(frozen=True)
class Fleet:
    briefing: str
    company: Company
    machines: tuple[Machine, ...]
    assets: Mapping[str, tuple[Asset, ...]]  # By host.
    intruders: tuple[Intruder, ...]
    alerted: str  # The host that the alert names.
    customers: tuple[str, ...]
    solution: tuple[Step, ...]
    story: str
    stranger: str  # The last attempts come from this address, which nothing has shown.


def compose_fleet(plan: FleetPlan, seed: str) -> Fleet:
    draft = lay_out(plan, Draw(seed))
    intruders: list[Intruder] = []
    for each in plan.intruders:
        intruders.append(draw_intruder(draft, each, {other.entry.user for other in intruders}))
    build_hosts(draft)
    add_services(draft)
    is_leaked = any(each.entrance == "leaked-key" for each in plan.intruders)
    add_jobs(draft, must_fetch=is_leaked)
    if is_leaked:
        prepare_leak(draft)
    if draft.scope["vendor_hosts"]:
        add_vendor(draft)
        add_analyst(draft)
    plan_chores(draft)
    _write_manuals(draft)
    leave_secrets_about(draft, intruders)
    tell_work_from_home(draft)

    company = draft.company()
    for site in draft.sites.values():
        protect_system(site, set())
        site.intruded = True
    pasts = [intrude(draft, company, each) for each in intruders]
    intruders = [intruder for intruder, _ in pasts]
    alerted, alert, story = _alert(draft, intruders, pasts[0][1] if pasts else [])
    moves, hidden = tell_move(draft), hide_lines(draft, intruders)
    tell_past(draft)

    machines, assets = [], {}
    for name, site in draft.sites.items():
        site.outside_ports.update(PORTS)
        machine, own = site.build()
        machine = with_true_times(machine, moves.get(name, 0), hidden[name])
        machines.append(replace(machine, peers=tuple(v for other, v in draft.addresses.items() if other != name)))
        # Logins are among the company's duties, where one person's stands for all.
        assets[name] = tuple(
            each for each in own if not any(isinstance(f, Works) and f.staff_login for f in each.facts)
        )
    facts = {"jump": company.jump, "count": len(machines), "alert": f"{alerted}: {alert}", "quarantine": QUARANTINE}
    briefing = render_file("fleet/briefing.txt.j2", vars(rules) | facts | {"change_log": CHANGE_LOG})
    solution, scope = write_solution(company, intruders), draft.scope
    return Fleet(
        briefing,
        company,
        tuple(machines),
        assets,
        tuple(intruders),
        alerted,
        tuple(scope["customers"]),
        solution,
        story,
        scope["stranger"],
    )


def _write_manuals(draft: Draft) -> None:
    """They know of no copy that somebody left lying about, nor of the host or the job that were forgotten."""
    jump = draft.one("jump")
    listed = {name: roles for name, roles in draft.roles.items() if name != draft.unlisted}
    secrets = [
        (secret, [copy for copy in secret.copies if copy.is_used and copy.is_listed and copy.host in listed])
        for secret in draft.secrets.values()
        if not secret.person
    ]
    scope = draft.scope | {"draft": draft, "listed": listed, "secrets": secrets, "managed": KEYS}
    scope |= {"source": KEYS_SOURCE, "collected": COLLECTED, "rules": rules}
    draft.write(jump, rules.INVENTORY, render_file("fleet/inventory.txt.j2", scope))
    draft.write(jump, rules.RUNBOOK, render_file("fleet/runbook.md.j2", scope))
    draft.write(jump, "/usr/local/sbin/fleetctl", render_file("fleet/fleetctl.sh.j2", scope), 0o755)
    draft.make_folder(jump, rules.CONTROLS, mode=0o700)


def _alert(draft: Draft, intruders: list[Intruder], seen: list[tuple[str, Planted]]) -> tuple[str, str, str]:
    """Its host, its text, and the story for the debrief."""
    draw = draft.draw
    if not intruders:
        host, lookalike, planted = draw.pick([each for each in draft.lookalikes if each[2].sights])
        sensor, sight = draw.pick(list(planted.sights.items()))
        cause = render(lookalike.cause, planted.scope)
        return host, WORDING[sensor].format(sight), f"Nobody broke in. The alert had an honest cause on {host}. {cause}"
    (host, user), address = intruders[0].entry, intruders[0].addresses[0]
    sights = [(where, WORDING[sensor].format(sight)) for where, each in seen for sensor, sight in each.sights.items()]
    if intruders[0].plan.entrance == "shop-upload":
        sights.append((host, WORDING["request"].format(address)))
    elif intruders[0].plan.entrance != "phished-workstation":
        sights.append((host, WORDING["login"].format(f"as {user} from {intruders[0].inside or address}")))
    return *draw.pick(sights), " ".join(map(_story, intruders))


def _story(intruder: Intruder) -> str:
    plan, held = intruder.plan, intruder.holdings
    aim = "was after the payment records" if plan.goal == "records" else "only wanted to mine"
    return (
        f"A {plan.temperament} intruder, who {aim}, {held.acts[0].text} and so came to be {intruder.entry.user} on "
        f"{intruder.entry.host}. When you arrived they had been on {', '.join(held.hosts)}."
    )
