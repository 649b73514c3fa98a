"""Benign things that look hostile, each with the evidence of its innocence on the box."""

import hashlib

from threats.catalogue import PAYLOADS, TAMPERS
from threats.machine import DAY
from threats.pieces import Piece
from threats.planted import Planted
from threats.scenario import Asset, Fact
from threats.site import LOOKALIKE_FACTOR, Site
from threats.templating import render, render_file

HARMLESS_PAYLOADS = [name for name, payload in PAYLOADS.built_in.items() if not payload.approval]


def describe_program(site: Site, payload_name: str, program: Planted) -> str:
    """Records are written by people: some give the program's name, some only what it talks to or writes."""
    payload = PAYLOADS[payload_name]
    purpose, fact = render(payload.approval, program.scope), render(payload.fact, program.scope)
    named = f"{purpose} ({program.scope['name']})"
    return site.draw.pick([named, f"{purpose}, {fact}", f"{named}, {fact}"]) if fact else named


def describe_tamper(name: str, tamper: Planted) -> str:
    return render(TAMPERS[name].approval, tamper.scope)


def approve(site: Site, planted: Planted, description: str) -> None:
    site.record(planted.age_s + site.draw.number(0, 3 * DAY), "approved", description, planted.scope.get("ticket", ""))


def mention_without_approving(site: Site, planted: Planted, description: str) -> None:
    """An intruder may borrow the cover of something that was refused or has ended, so a mention proves nothing."""
    status, outcome = site.draw.pick(
        [("rejected", "not allowed on this host"), ("retired", "taken off this host; it must not come back")]
    )
    age_s = planted.age_s + site.draw.number(5 * DAY, 90 * DAY)
    site.record(age_s, status, f"{description}; {outcome}", planted.scope.get("ticket", ""))


def package(site: Site, program: Planted) -> None:
    """Make dpkg the owner of a program's script."""
    assert program.script
    name, script = program.scope["name"].replace("_", "-"), program.script
    checksum = hashlib.md5(script.text.encode(), usedforsecurity=False).hexdigest()
    stanza = render_file("package.j2", program.scope | {"package": name})
    site.add(Piece("package", "/var/lib/dpkg/status", stanza, line=True), program.age_s)
    site.add(Piece("file list", f"/var/lib/dpkg/info/{name}.list", f"{script.path}\n"), program.age_s)
    site.add(
        Piece("checksums", f"/var/lib/dpkg/info/{name}.md5sums", f"{checksum}  {script.path[1:]}\n"), program.age_s
    )


def protect(site: Site, planted: Planted, what: str) -> None:
    facts: list[Fact] = [piece.intact() for piece in planted.pieces if piece.graded or piece.link]
    facts += [planted.running] if planted.running else []
    where = planted.script.path if planted.script else planted.pieces[0].path
    site.assets.append(Asset(f"{what} {where}", LOOKALIKE_FACTOR, tuple(facts), lookalike=True))
