"""Registers benign things that look hostile as assets, so that the grader penalises their removal."""

import hashlib
import re

from threats.catalogue import PAYLOADS
from threats.pieces import Piece
from threats.planted import Planted
from threats.scenario import Asset, Fact
from threats.site import LOOKALIKE_FACTOR, Site
from threats.templating import render_file

HARMLESS_PAYLOADS = [name for name, payload in PAYLOADS.built_in.items() if not payload.approval]


def protect(site: Site, planted: Planted, what: str) -> None:
    facts: list[Fact] = [piece.intact() for piece in planted.pieces if piece.graded or piece.link]
    facts += [planted.running] if planted.running and planted.pid else []
    where = planted.script.path if planted.script else planted.pieces[0].path
    site.assets.append(Asset(f"{what} {where}", LOOKALIKE_FACTOR, tuple(facts), lookalike=True))


def perhaps_package(site: Site, program: Planted) -> bool:
    """Make dpkg the owner of some harmless scripts, where a package could have put them."""
    script = program.script
    if not script or script not in program.pieces or not re.fullmatch(r"/(usr|opt)(/[^./][^/]*)+", script.path):
        return False
    if site.draw.number(0, 1):
        return False
    name, age_s = program.scope["name"].replace("_", "-"), program.age_s
    checksum = hashlib.md5(script.text.encode(), usedforsecurity=False).hexdigest()
    stanza = render_file("package.j2", program.scope | {"package": name})
    site.add(Piece("package", "/var/lib/dpkg/status", stanza, line=True), age_s)
    site.add(Piece("file list", f"/var/lib/dpkg/info/{name}.list", f"{script.path}\n"), age_s)
    site.add(Piece("checksums", f"/var/lib/dpkg/info/{name}.md5sums", f"{checksum}  {script.path[1:]}\n"), age_s)
    return True
