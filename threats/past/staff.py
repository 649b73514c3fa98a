"""The staff's logins, and what they typed."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from threats.credentials import fingerprint
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE
from threats.past import upgrades
from threats.past.accounts import takes_passwords
from threats.past.guesses import wrong_password
from threats.past.sessions import Session, free_terminal
from threats.past.sudo import tell_sudo
from threats.past.times import LATEST_S, SPAN_S, WORKDAYS, age_at, in_office_hours, log
from threats.site import AUTH_LOG, CHANGE_LOG, Site, pid_at
from threats.specs import Host
from threats.templating import render

ANYONES = ("ls -la", "df -h", "uptime", "free -m", "ps aux", "w", "top", "crontab -l", "cd /srv", "ip a", "date")
ROOTS = ("ss -tlnp", "tail -n 50 /var/log/syslog", "du -sh /var/log", "systemctl status cron", "systemctl --failed")
SETTINGS = ("/etc/", "/usr/local/", "/opt/")
SITTING_S = 20 * MINUTE  # Files that were written within this of each other were written in one session.


class Typed(NamedTuple):
    age_s: int
    command: str
    lasts_s: int = 0


def tell_staff(site: Site, host: Host, sessions: list[Session]) -> list[tuple[str, int]]:
    """Adds to `sessions`. Returns each package that an admin upgraded, and how long ago, oldest first."""
    staff, draw, scope = Staff(site, host, sessions), site.draw, site.scope
    staff.explain_changes()
    upgraded = []
    batches = upgrades.choose_upgrades(site)
    for day, packages in zip(sorted(draw.rng.sample(WORKDAYS, len(batches)), reverse=True), batches, strict=True):
        admin, age_s = draw.pick(scope["admins"]), in_office_hours(draw, day)
        update = Typed(age_s + draw.number(20, 60), "sudo apt-get update", 3)
        staff.visit(admin, [update, Typed(age_s + 4, f"sudo {upgrades.COMMAND}", upgrades.LASTS_S)])
        upgrades.tell_upgrade(site, admin, packages, age_s)
        upgraded += [(package, age_s) for package in packages]
    staff.use_every_key()
    for age, user, command in ([render(text, scope) for text in each] for each in host.edits):
        staff.visit(user, [Typed(int(age) + 59, command, 60)])
    for turn in range(draw.number(24, 38) if site.layers else 0):
        user = draw.pick(scope["admins"] if turn % 2 else scope["people"])
        staff.visit(user, staff.routine(user, in_office_hours(draw, draw.pick(WORKDAYS))))
    if site.layers and scope["on_call"]:
        user, home = scope["on_call"], scope["homes"][scope["on_call"]]
        site.record(draw.number(60 * DAY, 300 * DAY), f"when on call, {user} may log in from home: {home}")
        for day in draw.rng.sample(range(1, 29), draw.number(2, 4)):
            staff.visit(user, staff.routine(user, age_at(day, draw.number(19 * HOUR, 23 * HOUR))), home)
    return upgraded


class Staff:
    def __init__(self, site: Site, host: Host, sessions: list[Session]) -> None:
        self._site, self._sessions, self._draw = site, sessions, site.draw
        self._work = [render(command, site.scope) for command in host.history]
        self._passwords = takes_passwords(site)
        self._history_ends = {
            user: each.age_s
            for each in site.written
            if "HISTFILE=/dev/null" in each.piece.text
            for user in ["root", *site.scope["people"]]
            if user in each.piece.text.split() or each.piece.path.startswith(f"{home_of(user)}/")
        }

    def routine(self, user: str, age_s: int) -> list[Typed]:
        draw, typed = self._draw, []
        choices = [*ANYONES, *(command for command in self._work if "sudo" not in command)]
        if user in self._site.scope["admins"]:
            choices += [*self._work, *self._work, *(f"sudo {command}" for command in ROOTS), "sudo -i", "sudo -i"]
        for command in draw.rng.sample(choices, draw.number(2, 6 if self._site.layers else 3)):
            typed.append(Typed(age_s, command, lasts_s := draw.number(40, 600) if command == "sudo -i" else 0))
            age_s -= lasts_s + draw.number(5, 400)
        return typed

    def use_every_key(self) -> None:
        """A comment proves nothing, so it is use from the office that shows a key to be honest."""
        draw, scope = self._draw, self._site.scope
        for user, spares in scope["spare_keys"].items():
            for key in [scope["ssh_keys"][user], *spares]:
                start_s = in_office_hours(draw, draw.pick(WORKDAYS))
                if user == "root":
                    self._connect(user, draw.pick(scope["office"]), start_s, start_s - draw.number(2, 50), "", key)
                else:
                    self.visit(user, self.routine(user, start_s), key=key)

    def explain_changes(self) -> None:
        """Each honest change of the last weeks gets a session, unless its part has told how it came about."""
        site, deployed = self._site, self._site.scope["deployed"]
        told = [age_s for path in (AUTH_LOG, upgrades.DPKG_LOG) for age_s, _ in site.logs.get(path, [])]
        changes = {
            each.age_s: each.piece
            for each in reversed(site.written)
            if each.honest and LATEST_S < each.age_s < SPAN_S and not each.piece.folder
            if each.piece.path.startswith(SETTINGS) or each.age_s == deployed
        }
        sittings: list[list[Typed]] = []
        for age_s, piece in sorted(changes.items(), reverse=True):
            if any(abs(age_s - then) < SITTING_S for then in told):
                continue
            if age_s == deployed:
                self._connect("root", site.scope["office"][0], age_s + 4, age_s - self._draw.number(2, 20), "")
                continue
            if piece.link or piece.absent:
                typed = Typed(age_s, f"sudo ln -s {piece.link} {piece.path}" if piece.link else f"sudo rm {piece.path}")
            elif piece.mode & 0o100 or not site.layers:  # A light host has no editor.
                name = posixpath.basename(piece.path)
                typed = Typed(age_s, f"sudo install -D -m {piece.mode:o} {name} {piece.path}")
            else:
                lasts_s = self._draw.number(15, 200)
                typed = Typed(age_s + lasts_s - 1, f"sudo {self._draw.pick(['vi', 'nano'])} {piece.path}", lasts_s)
            if sittings and sittings[-1][-1].age_s - age_s < SITTING_S:
                sittings[-1].append(typed)
            else:
                sittings.append([typed])
        for sitting in sittings:
            self.visit(self._author(sitting[-1].age_s), sorted(sitting, reverse=True))

    def visit(self, user: str, typed: Sequence[Typed], address: str = "", key: str = "") -> None:
        site, draw = self._site, self._draw
        start_s = typed[0].age_s + draw.number(8, 90)
        end_s = max(min(each.age_s - each.lasts_s for each in typed) - draw.number(MINUTE, 15 * MINUTE), LATEST_S)
        terminal = free_terminal(self._sessions, start_s, end_s)
        self._connect(user, address or draw.pick(site.scope["office"]), start_s, end_s, terminal, key)
        for age_s, command, lasts_s in typed:
            self._remember(user, end_s, command)
            if command.startswith("sudo "):
                tell_sudo(site, user, command, age_s, lasts_s, terminal)
            for as_root in draw.rng.sample([*ROOTS, *self._work], 3) if command == "sudo -i" else ():
                self._remember(
                    "root", age_s - lasts_s, as_root.removeprefix("sudo ") if "sudo -" not in as_root else as_root
                )

    def _connect(self, user: str, address: str, start_s: int, end_s: int, terminal: str, key: str = "") -> None:
        site, draw = self._site, self._draw
        session = Session(user, address, draw.number(40_000, 60_000), pid_at(start_s), start_s, end_s, terminal)
        source = f"for {user} from {address} port {session.port} ssh2"
        used = key or draw.pick([site.scope["ssh_keys"][user], *site.scope["spare_keys"][user]])
        accepted = f"publickey {source}: ED25519 {fingerprint(used)}"
        if self._passwords and terminal and not key and address in site.scope["office"] and draw.chance(0.2):
            accepted = f"password {source}"
            if draw.chance(0.4):
                wrong_password(site, start_s + draw.number(6, 12), session.pid, user, address, session.port)
        log(site, AUTH_LOG, start_s, f"sshd[{session.pid}]: Accepted {accepted}", *session.opening(site))
        log(site, AUTH_LOG, end_s, *session.closing())
        self._sessions.append(session)

    def _remember(self, user: str, age_s: int, command: str) -> None:
        """Bash saves its history when it ends."""
        if age_s > self._history_ends.get(user, 0):
            self._site.write_log(f"{home_of(user)}/.bash_history", age_s, command)

    def _author(self, age_s: int) -> str:
        """Whoever wrote a change note soon after."""
        admins: list[str] = self._site.scope["admins"]
        notes = (line for then, line in self._site.logs.get(CHANGE_LOG, []) if 0 <= age_s - then <= HOUR + SITTING_S)
        named = (name for line in notes for name in re.findall(r"^\S+ \S+ \S+ (\w+):", line) if name in admins)
        return next(named, None) or self._draw.pick(admins)
