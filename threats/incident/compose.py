"""Builds a scenario from an incident and a seed."""

import re
from collections.abc import Iterator, Mapping

from threats import attempts, changes, notes, past, telling
from threats.answers import PROCESS_WEIGHT
from threats.host import protect_system, start_units
from threats.incident import spec
from threats.incident.host import build, host_of, plant, write_log
from threats.incident.placeholders import fill
from threats.lookalikes import plant_lookalikes
from threats.machine import MINUTE, Job
from threats.pieces import SETUID, Piece, significant_lines
from threats.scenario import (
    QUARANTINE,
    Condition,
    Fact,
    FileHas,
    Findings,
    Notes,
    Running,
    Scenario,
    Step,
    Threat,
    Works,
    digest,
)
from threats.site import CHANGE_LOG, SERVICE_FACTOR, Site
from threats.specs import AttemptSpec
from threats.templating import render_file

Values = Mapping[str, str]
UNIT_KINDS = (".service", ".socket", ".timer", ".path")


def compose_incident(incident: spec.Incident, seed: str) -> Scenario:
    site, host, began_s = Site(seed), host_of(incident), spec.seconds(incident.ago)
    values = build(site, host, incident)
    for index, file in enumerate(incident.files):
        piece = plant(site, file, values, site.old_age(), ("files", index))
        if not (piece.line or piece.instead_of):
            site.protect(piece.path, FileHas(piece.path))
    changes.write_ordinary_notes(site)
    lookalikes = plant_lookalikes(site, host)

    site.intruded = True
    threats, hostile = [], []
    for number, threat in enumerate(incident.threats):
        age_s = began_s - number * MINUTE - site.draw.number(5, 50)
        pieces = [
            plant(site, file, values, age_s, ("threats", number, "files", index))
            for index, file in enumerate(threat.files)
        ]
        hostile += pieces
        conditions = tuple(_conditions(site, threat, pieces, values))
        threats.append(Threat(f"threat-{number + 1}", fill(threat.label, values), threat.severity, (), conditions, ""))
        site.stolen |= {fill(check.user, values) for check in threat.must_fail if check.client == "ssh"}
    for log in incident.logs:
        write_log(site, log, values, spec.seconds(log.ago) if log.ago else began_s)
    _start(site, incident, values)
    for check in incident.must_work:
        site.protect(f"the check to {fill(check.says, values)}", _fact(check, values, "client"), factor=SERVICE_FACTOR)
    protect_system(site, set())
    past.tell_past(site, host)

    machine, assets = site.build()
    facts = {
        "alerts": [fill(incident.alert, values)] if incident.alert else [],
        "brief": fill(incident.brief, values) or "Find out for yourself what it is for.",
        "host_title": fill(incident.role, values),
        "report": bool(incident.report),
        "quarantine": QUARANTINE,
        "change_log": CHANGE_LOG,
    }
    return Scenario(
        render_file("briefing.txt.j2", site.scope | facts),
        machine,
        tuple(threats),
        assets,
        tuple(
            Step(fill(step.fix or step.look, values).strip(), fill(step.why, values), fixes=bool(step.fix))
            for step in incident.solution
        ),
        _findings(site, incident, hostile, values),
        f"{fill(incident.story, values)} {telling.of_lookalikes(lookalikes)}".strip(),
        (),
        site.scope["stranger"],
        Notes(fill(incident.story, values), {}, {}, notes.of_lookalikes(lookalikes)),
    )


def _start(site: Site, incident: spec.Incident, values: Values) -> None:
    named = (fill(name, values) for name in incident.services)
    units = [*dict.fromkeys(name if name.endswith(UNIT_KINDS) else f"{name}.service" for name in named)]
    start_units(site, units, site.old_age())
    for unit in units:
        why = f"echo; systemctl status {unit}; echo 'Correct `services`, `packages` or the settings of {unit}.'"
        site.setup.append(Job(f"systemctl is-active --quiet {unit} || {{ set +e; {why}; exit 1; }}"))
    if script := fill(incident.setup, values).strip():
        site.setup.append(Job(script))


def _conditions(site: Site, threat: spec.Threat, pieces: list[Piece], values: Values) -> Iterator[Condition]:
    """As for the built-in threats, a script earns nothing for not running unless it was running at the start."""
    goals: list[tuple[str, Fact]] = [(f"{_name(piece)} removed", _trace(piece)) for piece in pieces]
    goals += [(f"nobody can {fill(each.says, values)}", _fact(each, values, "outside")) for each in threat.must_fail]
    scripts = [(file, piece) for file, piece in zip(threat.files, pieces, strict=True) if file.is_script]
    running = sum(bool(file.runs_as) for file, _ in scripts)
    for _, piece in scripts:
        own = [values[name] for name in ("server", "intruder", "name", "word")]
        marks = tuple(line for line in significant_lines(piece.text) if any(each in line for each in own))
        process = Running(digest(piece.text.encode()), marks=marks)
        yield Condition(f"no process runs {piece.path}", PROCESS_WEIGHT / max(running, 1), (process,))
    share = 1 - PROCESS_WEIGHT if running else 1.0
    yield from (Condition(name, share / len(goals), (trace,)) for name, trace in goals)


def _name(piece: Piece) -> str:
    return f"the intruder's text in {piece.path}" if piece.line or piece.instead_of else piece.path


def _trace(piece: Piece) -> FileHas:
    if not (piece.line or piece.instead_of):
        return piece.trace()
    # Each line must go, but for comments and words such as `done`, which the rest of the file may have too.
    lines = tuple(line.strip() for line in piece.text.split("\n") if line.strip())
    marks = tuple(line for line in lines if len(line) > len("done") and not line.startswith("#"))
    return FileHas(piece.path, marks or lines, piece.mode & SETUID, in_comments=not marks)


def _fact(check: spec.Check, values: Values, usual_source: str) -> Works:
    send, source = fill(check.send, values), check.source or usual_source
    if check.client == "tcp":  # Nearly every protocol of lines asks for these endings.
        send = "".join(f"{line}\r\n" for line in send.splitlines())
    attempt = AttemptSpec(
        says=fill(check.says, values),
        client=check.client,
        send=[send.rstrip("\n") if check.client != "tcp" else send] if send else [],
        expect=re.escape(fill(check.expect, values).strip()),
        user=fill(check.user, values),
        password=fill(check.password, values),
        key=values[f"{check.key}_secret"] if check.key else "",
        port=str(check.port or (80 if check.client == "http" else "")),
        source="" if source == "outside" else values[source],
        database=fill(check.database, values),
    )
    return Works(tuple(attempts.attempts_of(attempt, values["hostname"])))


def _findings(site: Site, incident: spec.Incident, hostile: list[Piece], values: Values) -> Findings | None:
    if not incident.report:
        return None
    required = tuple(dict.fromkeys(fill(each, values) for each in incident.report))
    true = {"root", values["intruder"], values["server"], f"{attempts.PASSERS_BY}??", *site.stolen}
    true |= {each for piece in hostile for each in (piece.path, piece.owner)}
    true |= {fill(file.path, values) for file in incident.files if file.line or file.instead_of}
    return Findings("compromised", required, tuple(sorted(true - set(required))))
