"""Builds a hostile program from its payload, its disguises and its footholds."""

import base64
import dataclasses

from threats import compiled, past
from threats.catalogue import DISGUISES, FOOTHOLDS, PAYLOADS
from threats.draw import DESCRIPTIONS, REMARKS
from threats.host import home_of
from threats.machine import BUILD_ID_BYTES, DAY, HOUR, MINUTE, Job
from threats.pieces import Piece, pieces_of
from threats.plan import ThreatPlan
from threats.planted import Planted
from threats.site import SYSLOG, Site
from threats.specs import Foothold
from threats.templating import Scope, define, render, render_file

ROOTS_FOLDERS = ("/usr/local/bin", "/usr/local/sbin", "/usr/local/lib/{}", "/opt/{}", "/opt/{}/bin", "/var/lib/{}")
ANYONES_FOLDERS = ("/tmp/{}", "/var/tmp/{}", "/dev/shm/{}")


def name_program(site: Site, plan: ThreatPlan, age_s: int, given: Scope) -> Planted:
    """Choose a program's variables. `given` overrides its disguises, which override its payload."""
    draw, user = site.draw, given["user"]
    ticket = draw.new_ticket()
    scope: Scope = site.scope | {
        "name": draw.new_name(),
        "word": draw.new_word(),
        "ticket": ticket,
        "remark": draw.pick(["", "", "", *REMARKS]),
        "cited_ticket": ticket if plan.false_approval else "",
        "lock": draw.number(4, 9),
        "description": draw.pick(DESCRIPTIONS),
        "address": draw.new_address(),
        "port": draw.new_port(),
        "period": 60 if plan.heals != "nothing" else draw.pick([120, 300, 600, 900]),
        "home": home_of(user) if user in ["root", *site.scope["people"]] else site.scope["data"],
        "data_file": draw.data_file if given["privileged"] else draw.temporary_file,
        **given,
    }
    settled = set(given)
    for part in [*(DISGUISES[name] for name in plan.disguises), PAYLOADS[plan.payload or ""]]:
        scope = define({name: text for name, text in part.variables.items() if name not in settled}, scope)
        settled |= set(part.variables)
    # A program that deletes itself needs a folder of its own, because it may not be running as root.
    folders = [folder for folder in _folders(scope) if "{}" in folder or "deletes_itself" not in scope]
    scope.setdefault("folder", draw.pick(folders).format(scope["name"]))
    scope.setdefault("suffix", "" if "compiled" in scope else draw.pick(["", "", ".sh"]))
    scope["path"] = f"{scope['folder']}/{scope['name']}{scope['suffix']}"
    if "interpreter_name" in scope and "compiled" not in scope:
        scope["interpreter"] = f"{scope['folder']}/{scope['interpreter_name']}"
    if "no_network" in scope:
        scope.pop("remote_port", None)
    return Planted(scope, age_s, finding=scope["path"], mentions=[scope["folder"]] if "/." in scope["folder"] else [])


def plant_program(site: Site, plan: ThreatPlan, program: Planted, tampers: list[Planted]) -> None:
    """`tampers` are those that the program puts back if it heals everything."""
    scope, payload = program.scope, PAYLOADS[plan.payload or ""]
    user, path, is_compiled = scope["user"], scope["path"], "compiled" in scope
    # Nothing would lead from a compiled program to its data.
    own = [] if is_compiled else [dataclasses.replace(each, owner=user) for each in pieces_of(payload.pieces, scope)]
    if "interpreter" in scope:
        own.append(Piece("renamed shell", scope["interpreter"], mode=0o755, owner=user, base="/usr/bin/bash"))
    copies = [_new_path(site, scope) for _ in plan.footholds[1::2]] if "spare_copies" in scope else []
    for place, name in enumerate(plan.footholds):
        _add_foothold(site, FOOTHOLDS[name], program, scope | {"path": [path, *copies][place % (len(copies) + 1)]})
    spare = scope["data_file"](scope["name"]) if plan.dropper else ""
    if plan.dropper:
        _add_dropper(site, FOOTHOLDS[plan.dropper], program, spare)

    kept = [hook for hook in program.hooks if hook.graded or hook.link] if plan.heals != "nothing" else []
    selves = []
    if plan.heals == "everything":
        kept += [*([program.dropper] if program.dropper else []), *(p for t in tampers for p in t.pieces if p.graded)]
        selves = [path, *copies, *filter(None, [spare])]
    kept = [piece for piece in kept if piece.is_restorable]
    script = program.script = _body(site, plan, scope, selves, kept)
    program.copies = [dataclasses.replace(script, role="copy", path=copy) for copy in copies]
    program.spare = dataclasses.replace(script, role="spare copy", path=spare, mode=0o644) if spare else None
    own += [*program.copies, *([program.spare] if program.spare else [])]
    if not payload.serves:
        program.heals = [*kept, *(piece for piece in (script, *own) if piece.path in selves)]
    program.pieces = [script, *own, *([program.dropper] if program.dropper else []), *program.hooks]

    for piece in program.pieces:
        if piece is script and "backdated_days" in scope:
            site.add(piece, int(scope["backdated_days"]) * DAY, backdated_s=program.age_s)
        else:
            site.add(piece, program.age_s)
    if "deletes_itself" in scope:
        program.pieces = [piece for piece in program.pieces if piece.path not in (path, scope.get("interpreter"))]
    if "renames_into" in scope:
        program.mentions.append(f"{scope['renames_into']}/{'?' * 10}")
    if not plan.dormant:
        program.pid = program.pid or site.start(command=(path,), user=user)
        _note_sights(program, serves=payload.serves)
    if "remote_port" in scope:
        site.outside_ports.add(int(scope["remote_port"]))


def _body(site: Site, plan: ThreatPlan, scope: Scope, selves: list[str], kept: list[Piece]) -> Piece:
    payload, path, user = PAYLOADS[plan.payload or ""], scope["path"], scope["user"]
    if "compiled" in scope:
        build_id = site.draw.token(BUILD_ID_BYTES)
        padding = site.draw.rng.randbytes(int(2 ** site.draw.rng.uniform(10, 17.3)))  # As if it were packed.
        ending = compiled.ending(scope, build_id, padding=padding, serves=payload.serves, copies=selves, kept=kept)
        return Piece("program", path, ending, 0o755, user, base=compiled.BODY, mark=build_id, binary=True)
    healing = {"serves": payload.serves, "restorations": [piece.restoration() for piece in kept], "copies": selves}
    return Piece(
        "script", path, render(f'{{% extends "program.sh.j2" %}}{payload.script}', scope | healing), 0o755, user
    )


def _note_sights(program: Planted, *, serves: bool) -> None:
    scope = program.scope
    if "renames_into" not in scope:
        program.sights["process"] = scope.get("process_title", scope["name"] + scope["suffix"])
    if serves:
        program.sights["port"] = str(scope["port"])
    if "remote_port" in scope and "delay_s" not in scope:
        program.sights["connection"] = f"{scope['address']} port {scope['remote_port']}"
    if watched := [hook.path for hook in program.hooks if hook.graded and hook.path.startswith(("/etc", "/var/spool"))]:
        program.sights["file"] = watched[0]


def _folders(scope: Scope) -> tuple[str, ...]:
    return ROOTS_FOLDERS if scope["privileged"] else ANYONES_FOLDERS


def _new_path(site: Site, scope: Scope) -> str:
    name = site.draw.new_name()
    return f"{site.draw.pick(_folders(scope)).format(name)}/{name}"


def _add_dropper(site: Site, foothold: Foothold, program: Planted, spare: str) -> None:
    path = _new_path(site, program.scope)
    text = render_file("dropper.sh.j2", program.scope | {"spare": spare})
    program.dropper = Piece("dropper", path, text, 0o755, program.scope["user"])
    _add_foothold(site, foothold, program, program.scope | {"name": path.rpartition("/")[2], "path": path})


def _add_foothold(site: Site, foothold: Foothold, program: Planted, scope: Scope) -> None:
    launch = f"nohup {scope['path']} >/dev/null 2>&1 &"
    starter = scope["path"]
    if "encoded" in scope and any("launch" in spec.text for spec in foothold.pieces):
        starter = base64.b64encode(launch.encode()).decode()
        launch = f"echo {starter} | base64 -d | sh"
    scope = define(foothold.variables, scope | {"launch": launch, "minutes": site.draw.number(2, 5)})
    pieces = list(pieces_of(foothold.pieces, scope, starter))
    program.hooks += pieces
    program.add_doors(foothold.doors, scope)
    if foothold.fires != "never":
        program.starters.append(([piece for piece in pieces if piece.graded or piece.link], scope["path"]))
    if foothold.unit:
        unit, owner = render(foothold.unit, scope), scope["user"] if foothold.user_unit else "root"
        program.stops.append(f"systemctl {f'--user -M {owner}@ ' if foothold.user_unit else ''}disable --now {unit}")
        if owner != "root" or not foothold.user_unit:  # Root's own manager starts only at boot.
            pid = site.start(unit=unit, user=owner)
            program.pid = program.pid or (pid if foothold.fires == "at once" else 0)
    if foothold.trigger:
        site.jobs.append(Job(render(foothold.trigger, scope)))
    if foothold.log and not any(past.is_crontab(piece.path) for piece in pieces):  # The past has cron's own lines.
        for _ in range(3):
            site.syslog(SYSLOG, site.draw.number(MINUTE, min(program.age_s, HOUR)), render(foothold.log, scope))
