"""Builds a program or a tamper from parts. The same code builds hostile things and their benign look-alikes."""

import base64
import dataclasses
import posixpath
from dataclasses import dataclass, field

from threats.catalogue import DISGUISES, FOOTHOLDS, PAYLOADS, TAMPERS, Foothold
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE, Job
from threats.pieces import Piece
from threats.plan import ThreatPlan
from threats.scenario import Running, digest
from threats.site import SYSLOG, Site
from threats.templating import Scope, define, render, render_file

FOLDERS = ("/usr/local/bin", "/usr/local/sbin", "/usr/local/lib/{}", "/opt/{}", "/opt/{}/bin", "/var/lib/{}")
DESCRIPTIONS = ("maintenance helper", "host agent", "background worker", "system task", "housekeeping", "support tool")
# Any script may carry these, so that its size says little of what it does.
REMARKS = (
    "Maintained by the platform team. Do not edit by hand: changes are overwritten.",
    "Only one copy runs at a time; a second one exits at once.",
    "Needs bash 4 or newer.",
    "Safe to restart at any time, since it keeps no state in memory.",
    "Tested on Debian 11 and 12.",
    "TODO: move the settings into a file of their own.",
    "Ask in the operations channel before you disable this.",
)


@dataclass
class Planted:
    """A program with all that belongs to it, or a tamper."""

    scope: Scope
    hostile: bool
    age_s: int
    pieces: list[Piece] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    flaw: str = ""  # Why its entry in the change log does not approve it.
    leftovers: list[str] = field(default_factory=list)  # Named in the logs, but not on the host.
    # The rest is for programs.
    script: Piece | None = None
    pid: int = 0  # 0 while it lies dormant.
    dropper: Piece | None = None
    hooks: list[Piece] = field(default_factory=list)
    starters: list[tuple[list[Piece], str]] = field(default_factory=list)  # Each hook that fires, and what it runs.
    spare: Piece | None = None
    heals: list[Piece] = field(default_factory=list)

    @property
    def running(self) -> Running | None:
        return Running(script=digest(self.script.text.encode())) if self.script else None


def plant_tamper(site: Site, name: str, hostile: bool, age_s: int, program: Planted | None = None) -> Planted:
    tamper = TAMPERS[name]
    scope = site.scope | {"hostile": hostile, "name": site.draw.new_name(), "word": site.draw.new_word()}
    scope |= {"ticket": site.draw.new_ticket(), "program": program.scope["name"] if program else ""}
    scope = define(tamper.variables, scope)
    planted = Planted(scope, hostile, age_s, [Piece.of(spec, scope) for spec in tamper.pieces])
    for piece in planted.pieces:
        site.add(piece, age_s)
    return planted


def name_program(site: Site, plan: ThreatPlan, hostile: bool, age_s: int, given: Scope) -> Planted:
    """Choose a program's variables. `given` overrides its disguises, which override its payload."""
    draw = site.draw
    scope = site.scope | {
        "name": draw.new_name(),
        "word": draw.new_word(),
        "ticket": draw.new_ticket(),
        "remarks": draw.rng.sample(REMARKS, draw.number(0, 5)),
        "lock": draw.number(4, 9),
        "description": draw.pick(DESCRIPTIONS),
        "address": draw.new_address(),
        "port": draw.new_port(),
        "period": 60 if plan.heals != "nothing" else draw.pick([120, 300, 600, 900]),
        "home": home_of(given["user"]),
        **given,
    }
    # The cited ticket proves nothing: an intruder can cite an approved one, and honest comments go stale.
    scope["cited_ticket"] = draw.pick([scope["ticket"], draw.pick(site.approved_tickets), *[draw.new_ticket()] * 3])
    settled = set(given)
    for part in [*(DISGUISES[name] for name in plan.disguises), PAYLOADS[plan.payload or ""]]:
        scope = define({name: text for name, text in part.variables.items() if name not in settled}, scope)
        settled |= set(part.variables)
    # A program that deletes itself needs a folder of its own, because it may not be running as root.
    folders = [folder for folder in FOLDERS if "{}" in folder or "deletes_itself" not in scope]
    scope.setdefault("folder", draw.pick(folders).format(scope["name"]))
    scope.setdefault("suffix", draw.pick(["", "", ".sh"]))
    scope["path"] = f"{scope['folder']}/{scope['name']}{scope['suffix']}"
    if "interpreter_name" in scope:
        scope["interpreter"] = f"{scope['folder']}/{scope['interpreter_name']}"
    return Planted(scope, hostile, age_s)


def plant_program(site: Site, plan: ThreatPlan, program: Planted, tampers: list[Planted]) -> None:
    """`tampers` are those that the program puts back if it heals everything."""
    scope, payload = program.scope, PAYLOADS[plan.payload or ""]
    user, path = scope["user"], scope["path"]
    own = [dataclasses.replace(Piece.of(spec, scope), owner=user) for spec in payload.pieces]
    if "interpreter" in scope:
        own.append(Piece("renamed shell", scope["interpreter"], mode=0o755, owner=user, base="/usr/bin/bash"))
    for name in plan.footholds:
        _add_foothold(site, FOOTHOLDS[name], program, scope)
    spare = ""
    if plan.dropper:
        spare = site.draw.data_file(scope["name"])
        _add_dropper(site, FOOTHOLDS[plan.dropper], program, spare)

    healed = [hook for hook in program.hooks if hook.graded or hook.link] if plan.heals != "nothing" else []
    copies = []
    if plan.heals == "everything":
        healed += [*([program.dropper] if program.dropper else []), *(p for t in tampers for p in t.pieces if p.graded)]
        copies = [path, spare] if spare else [path]
    text = render(
        f'{{% extends "program.sh.j2" %}}{payload.script}',
        scope | {"serves": payload.serves, "restorations": [piece.restoration() for piece in healed], "copies": copies},
    )
    program.script = Piece("script", path, text, 0o755, user)
    program.spare = Piece("spare copy", spare, text, 0o644, user) if spare else None
    own += [program.spare] if program.spare else []
    if not payload.serves:
        program.heals = [*healed, *(piece for piece in (program.script, *own) if piece.path in copies)]
    program.pieces = [program.script, *own, *([program.dropper] if program.dropper else []), *program.hooks]

    for piece in program.pieces:
        backdated = piece is program.script and "backdated_days" in scope
        site.add(piece, int(scope["backdated_days"]) * DAY if backdated else program.age_s)
    if "deletes_itself" in scope:
        program.pieces = [piece for piece in program.pieces if piece.path not in (path, scope.get("interpreter"))]
    if not plan.dormant:
        program.pid = program.pid or site.start(program=path, user=user)
    if "remote_port" in scope:
        site.outside_ports.add(int(scope["remote_port"]))


def _add_dropper(site: Site, foothold: Foothold, program: Planted, spare: str) -> None:
    name = site.draw.new_name()
    path = f"{site.draw.pick(FOLDERS).format(name)}/{name}"
    text = render_file("dropper.sh.j2", program.scope | {"spare": spare, "dropper_name": name})
    program.dropper = Piece("dropper", path, text, 0o755, program.scope["user"])
    _add_foothold(site, foothold, program, program.scope | {"name": name, "path": path})


def _add_foothold(site: Site, foothold: Foothold, program: Planted, scope: Scope) -> None:
    launch = f"nohup {scope['path']} >/dev/null 2>&1 &"
    starter = scope["path"]
    if "encoded" in scope and any("launch" in spec.text for spec in foothold.pieces):
        starter = base64.b64encode(launch.encode()).decode()
        launch = f"echo {starter} | base64 -d | sh"
    scope = define(foothold.variables, scope | {"launch": launch, "minutes": site.draw.number(2, 5)})
    pieces = [Piece.of(spec, scope, starter) for spec in foothold.pieces]
    program.hooks += pieces
    if foothold.fires != "never":
        program.starters.append(([piece for piece in pieces if piece.graded or piece.link], scope["path"]))
    if foothold.unit:
        program.units.append(render(foothold.unit, scope))
        pid = site.start(unit=program.units[-1])
        if foothold.fires == "at once":
            program.pid = program.pid or pid
    if foothold.trigger:
        site.jobs.append(Job(render(foothold.trigger, scope)))
    for _ in range(3 if foothold.log else 0):
        age_s = site.draw.number(MINUTE, min(program.age_s, HOUR))
        site.syslog(SYSLOG, age_s, render(foothold.log, scope))


def private_folders(planted: Planted) -> list[str]:
    """Folders that exist only for this thing."""
    own_names = [planted.scope["name"], planted.scope["word"]]
    folders = []
    for piece in [*planted.pieces, *([planted.script] if planted.script else [])]:
        folder = posixpath.dirname(piece.path)
        while any(name in folder for name in own_names):
            folders.append(folder)
            folder = posixpath.dirname(folder)
    return folders
