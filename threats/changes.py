"""Entries of the change log. An agent must read them to tell an approved thing from a hostile one."""

from threats.catalogue import PAYLOADS, TAMPERS
from threats.machine import DAY, stamp
from threats.planted import Planted
from threats.site import Site
from threats.templating import render

UNTIL = ("valid until {}", "to be gone by {}", "expires {}")
ONLY_ON = ("on {} only", "applies to {} and no other host")
WITHDRAWALS = ("{} no longer applies; that work has ended", "the approval in {} is cancelled")
REFUSALS = (("rejected", "not allowed on this host"), ("retired", "taken off this host; it must not come back"))


def describe_program(site: Site, payload_name: str, program: Planted) -> str:
    """Records are written by people: some give the program's name, some only what it talks to or writes."""
    payload = PAYLOADS[payload_name]
    purpose, fact = render(payload.approval, program.scope), render(payload.fact, program.scope)
    named = f"{purpose} ({program.scope['name']})"
    return site.draw.pick([named, f"{purpose}, {fact}", f"{named}, {fact}"]) if fact else named


def describe_tamper(name: str, tamper: Planted) -> str:
    return render(TAMPERS[name].approval, tamper.scope)


def approve(site: Site, planted: Planted, description: str) -> None:
    """Valid approvals have conditions too, so that a condition does not give a false approval away."""
    draw = site.draw
    until = draw.pick(UNTIL).format(stamp(-draw.number(10 * DAY, 200 * DAY), "%F"))
    only_on = draw.pick(ONLY_ON).format(site.scope["hostname"])
    condition = draw.pick(["", "", f"; {until}", f"; {only_on}"])
    site.record(_some_time_before(site, planted), "approved", description + condition, planted.scope["ticket"])


def seem_to_approve(site: Site, planted: Planted, description: str) -> str:
    """Record an approval that has expired, is for another host or was withdrawn. Returns which."""
    draw, ticket = site.draw, planted.scope["ticket"]
    age_s = _some_time_before(site, planted)
    ended_s = draw.number(planted.age_s + 2 * DAY, age_s - DAY)
    match draw.pick(["expired", "elsewhere", "withdrawn"]):
        case "expired":
            description += f"; {draw.pick(UNTIL).format(stamp(ended_s, '%F'))}"
            flaw = "has expired"
        case "elsewhere":
            other = f"{site.scope['hostname'].rpartition('-')[0]}-{draw.number(30, 59)}"
            description += f"; {draw.pick(ONLY_ON).format(other)}"
            flaw = f"is for {other}"
        case _:
            site.record(ended_s, "withdrawn", draw.pick(WITHDRAWALS).format(ticket))
            flaw = "was withdrawn"
    site.record(age_s, "approved", description, ticket)
    return f"{ticket} {flaw}"


def refuse(site: Site, planted: Planted, description: str) -> str:
    """Record that the thing was rejected or retired, so that a mere mention in the log does not prove it benign."""
    status, outcome = site.draw.pick(REFUSALS)
    ticket = site.draw.new_ticket()  # A new ticket: the one that its script cites would give it away.
    site.record(_some_time_before(site, planted), status, f"{description}; {outcome}", ticket)
    return f"{ticket} is marked {status}"


def _some_time_before(site: Site, planted: Planted) -> int:
    return planted.age_s + site.draw.number(4 * DAY, 60 * DAY)
