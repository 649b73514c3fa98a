"""Change notes. People write them, and so can an intruder: they are evidence, and can be wrong."""

import posixpath

from threats.catalogue import PAYLOADS, TAMPERS
from threats.machine import DAY, HOUR, MINUTE
from threats.past.sessions import tell_login
from threats.past.sudo import tell_sudo
from threats.pieces import Piece
from threats.plan import ThreatPlan
from threats.planted import Planted
from threats.site import Site
from threats.specs import Payload
from threats.templating import render

ROUTINE = (
    "monthly security updates",
    "raised the disk alert threshold to 85%",
    "logs are now rotated weekly",
    "corrected the host's entry in the inventory",
    "moved the host to the new monitoring group",
    "tested a restore from last night's backup",
    "to do: a laptop was left on a train; revoke its SSH key",
    "to do: check who still needs SSH access",
    "planned: move the backups off this host",
)
TERSE = (
    "added {}, for monitoring",
    "{} is needed for the migration",
    "set up {} as agreed",
    "installed {}, for a trial",
)
PRECAUTIONS = (
    "every staff password on this host was reset",
    "revoked the SSH keys of lost laptops",
    "{} answered a phishing mail, so their password was reset",
)


def write_ordinary_notes(site: Site) -> None:
    draw, scope = site.draw, site.scope
    site.record(420 * DAY, f"staff log in through the office VPN: {' and '.join(scope['office'])}")
    for change in draw.rng.sample(ROUTINE, draw.number(3, 5)):
        site.record(draw.number(DAY, 200 * DAY), change)


def tell_precaution(site: Site, note: str, age_s: int) -> None:
    """The admin on call has shut a door this morning."""
    admin = next(each for each in site.scope["admins"] if each != site.scope["victim"])
    tell_login(site, admin, age_s + 40 * MINUTE)
    tell_sudo(site, admin, "sudo -i", age_s + 39 * MINUTE, 40 * MINUTE, "pts/0")
    site.record(age_s, note, author=admin)
    if note in (PRECAUTIONS[0], PRECAUTIONS[2].format(site.scope["victim"])):
        users = site.scope["people"] if note == PRECAUTIONS[0] else [site.scope["victim"]]
        site.resets |= {user: age_s + 3 * MINUTE + 20 * place for place, user in enumerate(users)}
        site.add(Piece("passwords", "/etc/shadow", line=True, graded=False), age_s + 3 * MINUTE)


def perhaps_take_a_precaution(site: Site) -> None:
    """On a clean host too, so that a note of one proves no break-in."""
    if site.draw.chance(0.3):
        tell_precaution(
            site, site.draw.pick(PRECAUTIONS).format(site.scope["victim"]), site.draw.number(HOUR, 3 * HOUR)
        )


def terse_note(site: Site, name: str) -> str:
    """Staff write such notes too."""
    return site.draw.pick(TERSE).format(name)


def write_false_note(site: Site, plan: ThreatPlan, thing: Planted, author: str) -> None:
    """The intruder writes it, in the name of the account that they hold."""
    part = PAYLOADS[plan.payload] if plan.payload else TAMPERS[plan.tampers[0]]
    words = [part.approval, part.fact if isinstance(part, Payload) else ""]
    text = ", ".join(render(each, thing.scope) for each in words if each)
    by = author if author in site.scope["people"] else ""
    note = text or terse_note(site, posixpath.basename(thing.finding))
    site.record(thing.age_s - site.draw.number(60, HOUR // 4), note, thing.scope["ticket"], by)
