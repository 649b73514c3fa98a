"""Honest things that look alarming. The grader penalises their removal."""

from collections.abc import Iterator
from functools import partial

from threats import attempts, changes
from threats.catalogue import ENTRANCES, LOOKALIKES, TAMPERS
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE
from threats.past.cron import is_crontab
from threats.past.intruder import SHELLS
from threats.past.sessions import tell_login
from threats.past.sudo import tell_sudo
from threats.planted import Planted, plant_change
from threats.scenario import Asset, Fact, Running, digest
from threats.site import LOOKALIKE_FACTOR, Site
from threats.specs import Host, Lookalike, Sensor
from threats.templating import Scope, render

DAEMON = "daemon"
WEEK, OLDEST_DAYS = 7 * DAY, 24
# The share of hosts on which a sensor is given something honest to see. With these, a clean host's alert comes from
# each sensor about as often as an infected one's.
SHARES: dict[Sensor, float] = {"file": 1, "login": 1, "connection": 0.7, "request": 0.9}


def plant_lookalikes(site: Site, host: Host) -> list[tuple[Lookalike, Planted]]:
    """A script always runs, so that ending every program that no package owns does harm."""
    draw = site.draw
    fitting = [each for each in LOOKALIKES.built_in.values() if host.fits(each)]
    harms = [*ENTRANCES.built_in.values(), *TAMPERS.built_in.values()]
    if not any("request" in each.sights and host.fits(each) for each in harms):  # That alert would always be false.
        fitting = [each for each in fitting if "request" not in each.sights]
    draw.rng.shuffle(fitting)
    chosen = [next(each for each in fitting if any(one.role == DAEMON and one.text for one in each.pieces))]
    for sensor, share in SHARES.items():
        if draw.chance(share) and not any(sensor in each.sights for each in chosen):
            chosen += [each for each in fitting if sensor in each.sights][:1]
    count = draw.number(7, 10) if host.layers else draw.number(4, 5)
    chosen += [each for each in fitting if each not in chosen][: max(0, count - len(chosen))]
    # Notes are never complete, so the first has none.
    return [
        (each, plant_lookalike(site, host, each, noted=each is not chosen[0] and draw.chance(0.7))) for each in chosen
    ]


def plant_lookalike(site: Site, host: Host, lookalike: Lookalike, *, noted: bool = False) -> Planted:
    draw, admins = site.draw, site.scope["admins"]
    age_s = _age(site, by_hand=bool(lookalike.commands))
    given = {
        "admin": draw.pick(admins),
        "trusted": next(admin for admin in admins if admin != site.scope["victim"]),  # No intruder logs in as this one.
        "visit": partial(_visit, site, host),
    }
    if account := render(lookalike.account, site.scope):
        site.ids[account] = draw.unique(range(1100, 1200))
        given |= {"account": account, "uid": site.ids[account]}
    planted = plant_change(site, lookalike, age_s, given)
    scope = planted.scope
    if lookalike.commands and draw.chance(0.3):  # They came from an archive.
        site.backdate(piece for piece in planted.pieces if piece.mode & 0o100)
    if command := tuple(render(word, scope) for word in lookalike.runs):
        planted.pid = site.start(command=command, user=render(lookalike.user, scope))
    for unit in lookalike.units:
        site.start(unit=render(unit, scope))
    if "remote_port" in scope:
        site.outside_ports.add(int(scope["remote_port"]))
    _tell(site, lookalike, scope, age_s, noted=noted)
    if facts := (*_facts(planted), *(attempts.fact_of(check, scope) for check in lookalike.checks)):
        restarts = bool(planted.pid) and any(is_crontab(piece.path) for piece in planted.pieces)
        site.assets.append(
            Asset(render(lookalike.title, scope), LOOKALIKE_FACTOR, facts, lookalike=True, restarts=restarts)
        )
    return planted


def _age(site: Site, *, by_hand: bool) -> int:
    """People mostly work on weekdays and by day, but not always, so the hour alone condemns nothing."""
    draw = site.draw
    if not by_hand or draw.chance(0.3):
        return draw.number(8 * HOUR, OLDEST_DAYS * DAY)
    weekdays = [days for days in range(OLDEST_DAYS + 1) if days % 7 not in (1, 2)]  # It is Monday, 09:00.
    return draw.pick(weekdays[1:]) * DAY - draw.number(0, 9 * HOUR)


def _visit(site: Site, host: Host, client: str) -> str:
    """A line of the service's log."""
    return render(site.draw.pick(host.traffic), site.scope | {"client": client, "when": "ACCESS_TIME"})


def _facts(planted: Planted) -> Iterator[Fact]:
    for piece in planted.pieces:
        if piece.graded and not piece.folder:
            yield piece.intact()
            if piece.role == DAEMON and piece.base:
                yield Running(exe=piece.path)
            elif piece.role == DAEMON:
                yield Running(script=digest(piece.text.encode()), marks=piece.marks)


def _tell(site: Site, lookalike: Lookalike, scope: Scope, age_s: int, *, noted: bool) -> None:
    draw, admin = site.draw, scope["admin"]
    for later_s in range(age_s - WEEK, HOUR, -WEEK) if lookalike.weekly else ():
        is_punctual = "peer" in scope  # Another host keeps to its schedule, and people do not.
        site.tell(lookalike.logs, scope, later_s + (0 if is_punctual else draw.number(0, 20 * HOUR)), again=True)
    if lookalike.record and noted:
        is_terse = draw.chance(0.4) and "{{ name }}" in lookalike.record
        note = changes.terse_note(site, scope["name"]) if is_terse else render(lookalike.record, scope)
        site.record(age_s - draw.number(MINUTE, HOUR), note, scope["ticket"], admin)
    if not lookalike.commands:
        return
    then_s, folder = age_s + 1, draw.pick([home_of(admin)] * 3 + ["/tmp"])
    commands = [render(each, scope).split("/", 3)[3] for each in reversed(lookalike.commands)]
    in_root_shell = draw.chance(0.5)  # The log then does not say what was done.
    for command in commands:
        if not in_root_shell:
            tell_sudo(site, admin, f"sudo {command}", then_s, 0, "pts/0", folder)
            site.write_log(f"{home_of(admin)}/.bash_history", then_s, f"sudo {command}")
        then_s += draw.number(5, 40)
    if in_root_shell:
        tell_sudo(site, admin, typed := draw.pick(SHELLS), then_s, then_s - age_s + 30, "pts/0", folder)
        site.write_log(f"{home_of(admin)}/.bash_history", then_s, typed)
    at_home = bool(site.layers) and admin == site.scope["on_call"] and draw.chance(0.4)
    scope["whence"] = "from home" if at_home else "from the office"
    tell_login(site, admin, then_s + draw.number(MINUTE, 5 * MINUTE), at_home=at_home)
