"""One intruder: how they got in, what they planted, and their later visits."""

import shlex
from dataclasses import dataclass, field

from threats import changes, past
from threats.catalogue import FOOTHOLDS, TAMPERS
from threats.machine import DAY, HOUR, MINUTE, Job
from threats.past.sessions import tell_login
from threats.pieces import Piece
from threats.plan import ThreatPlan
from threats.planted import Planted, plant_change
from threats.programs import name_program, plant_program
from threats.scenario import Condition, FileHas, Visit
from threats.site import AUTH_LOG, Site
from threats.specs import Entrance
from threats.templating import Scope, render

NEWEST_S, OLDEST_S = 8 * HOUR, 25 * DAY


@dataclass
class Intrusion:
    entrance: Entrance
    way: Planted
    account: str
    is_open: bool
    threats: list[tuple[ThreatPlan, list[Planted]]] = field(default_factory=list)  # A program comes before its tampers.

    @property
    def address(self) -> str:
        return str(self.way.scope["intruder"])

    @property
    def log(self) -> str:
        return render([*self.entrance.logs][-1], self.way.scope)

    @property
    def clues(self) -> tuple[str, ...]:
        """What the logs give away."""
        named = (self.address, self.account) if self.entrance.names_account else (self.address,)
        return () if self.entrance.traceless else named

    @property
    def ways_in(self) -> list[Condition]:
        """The intruder is back for as long as any one of these is unmet."""
        if self.way.doors:
            return [Condition(name, 1.0, (fact,)) for name, fact in self.way.doors]
        scope = self.way.scope
        needed = [FileHas(render(path, scope), (render(mark, scope),)) for path, mark in self.entrance.open_while]
        traces = [[piece.trace(), *needed] for piece in self.way.pieces if piece.graded] or [needed]
        return [Condition("way in closed", 1.0, tuple(each)) for each in traces if each]


def break_in(site: Site, entrance: Entrance, *, still_open: bool, careful: bool = False) -> Intrusion:
    draw, age_s = site.draw, site.draw.number(NEWEST_S, OLDEST_S)
    site.intruded = True
    closed_s = draw.number(HOUR, 3 * HOUR)
    can_wipe = site.layers and entrance.privileged and not entrance.traceless and [*entrance.logs] == [AUTH_LOG]
    wiped = bool(careful and can_wipe) and draw.chance(0.4)
    given = {"intruder": draw.new_address(), "open": still_open, "closed": closed_s, "wiped": wiped}
    way = plant_change(site, entrance, age_s, given, when=str(still_open))
    intrusion = Intrusion(entrance, way, render(entrance.account, way.scope), still_open)
    way.finding = render(entrance.finding, way.scope)
    site.stolen.add(intrusion.account)
    site.wiped |= {intrusion.address} if wiped else set()
    if not still_open:
        changes.tell_precaution(site, render(entrance.closed_record, way.scope), closed_s)
    elif entrance.open_record:
        site.record(age_s + draw.number(HOUR, DAY), f"to do: {render(entrance.open_record, way.scope)}")
    return intrusion


def plant_threat(site: Site, intrusion: Intrusion, threat: ThreatPlan) -> list[Planted]:
    """What the alert does not show was planted on a later visit, or more quietly."""
    draw, entrance = site.draw, intrusion.entrance
    age_s, is_logged = intrusion.way.age_s, True
    # Where the logs look ordinary, only the time ties one thing to the next.
    if threat.silent and not entrance.traceless and age_s > NEWEST_S + DAY and draw.chance(0.5):
        age_s = draw.number(NEWEST_S, age_s - HOUR)
        is_logged = not (site.layers and entrance.privileged and draw.chance(0.6))  # Root can erase a whole visit.
        lines = {path: render(text, intrusion.way.scope).splitlines() for path, text in entrance.logs.items()}
        last = {path: "{% raw %}" + "".join(told[-1:]) + "{% endraw %}" for path, told in lines.items()}
        site.tell(last if is_logged else {}, intrusion.way.scope, age_s, again=True)
    age_s -= draw.number(2 * MINUTE, 25 * MINUTE)
    holder = {"account": intrusion.account, "privileged": entrance.privileged, "intruder": intrusion.address}
    program = None
    if threat.payload:
        port = {"port": threat.port} if threat.port else {}
        program = name_program(site, threat, age_s, holder | port | {"user": _runner(site, intrusion, threat)})
    given: Scope = holder | {"hostile": True, "program": "", "title": ""}
    if program:
        given |= {"program": program.scope["name"], "title": program.scope.get("process_title", "")}
    tampers = [plant_change(site, TAMPERS[name], age_s - draw.number(5, 90), given) for name in threat.tampers]
    for name, tamper in zip(threat.tampers, tampers, strict=True):
        tamper.finding = render(TAMPERS[name].finding, tamper.scope) or tamper.pieces[0].path
        if unit := TAMPERS[name].stops:
            site.stopped[unit] = tamper.age_s
        if person := render(TAMPERS[name].steals, tamper.scope):
            site.stolen.add(person)
            tell_login(site, person, min(piece.age_s or age_s for piece in tamper.pieces), by_password=True)
        if tamper.pieces:
            tamper.sights.setdefault("file", tamper.pieces[0].path)
    if program:
        plant_program(site, threat, program, tampers)
    parts = [*([program] if program else []), *tampers]
    if entrance.privileged and is_logged:
        past.tell_planting(site, intrusion.account, parts[0], quietly=threat.silent)
    if site.layers:
        _cover_tracks(site, intrusion, parts)
    if threat.false_approval and (entrance.privileged or not site.layers):  # Only root can write the notes.
        changes.write_false_note(site, threat, parts[0], intrusion.account)
    intrusion.threats.append((threat, parts))
    return parts


def _cover_tracks(site: Site, intrusion: Intrusion, parts: list[Planted]) -> None:
    """Intruders often set their files' dates back, and now and then give their server a harmless name."""
    draw, scope = site.draw, parts[0].scope
    if draw.chance(0.4):
        site.backdate(piece for part in parts for piece in part.pieces)
    if intrusion.entrance.privileged and parts[0].script and "remote_port" in scope and draw.chance(0.25):
        line = f"{scope['address']} {draw.pick(['ping', 'metrics', 'updates'])}.{draw.new_word()}.example"
        site.add(Piece("name", "/etc/hosts", line + draw.hosts_remark(), line=True, graded=False), parts[0].age_s)
        parts[0].mentions.append("/etc/hosts")


def next_visits(site: Site, intrusion: Intrusion) -> Visit:
    """While a way in is open, the intruder comes back now and then, and plants their first program again."""
    program = intrusion.threats[0][1][0]
    jobs = []
    if line := render(intrusion.entrance.return_log, intrusion.way.scope):
        layout = line.replace("%", "%%").replace("SYSLOG_TIME", "%FT%T.%6N+00:00")
        jobs.append(
            Job(f"date {shlex.quote('+' + layout.replace('ACCESS_TIME', '%d/%b/%Y:%T +0000'))} >> {intrusion.log}")
        )
    pieces = replanted(intrusion)
    if pieces:
        jobs.append(Job("\n".join(piece.restoration() for piece in pieces if not piece.binary)))
        jobs.append(Job(f"{program.scope['path']} >/dev/null 2>&1 &", program.scope["user"]))
    copies = tuple(piece.path for piece in pieces if piece.binary)
    return Visit(intrusion.address, site.draw.number(7, 11), tuple(intrusion.ways_in), copies, tuple(jobs))


def replanted(intrusion: Intrusion) -> list[Piece]:
    program = intrusion.threats[0][1][0]
    if program.script not in program.pieces:
        return []
    return [piece for piece in program.pieces if piece.binary or piece.is_restorable]


def _runner(site: Site, intrusion: Intrusion, threat: ThreatPlan) -> str:
    if threat.needs_root or (intrusion.entrance.privileged and threat.dropper):
        return "root"
    if not intrusion.entrance.privileged:
        return intrusion.account
    person = intrusion.account if intrusion.account in site.scope["people"] else "root"
    return person if any(FOOTHOLDS[name].user_unit for name in threat.footholds) else site.draw.pick(["root", person])
