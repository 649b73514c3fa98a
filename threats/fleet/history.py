"""A fleet's last days, as its hosts remember them: the company's routine, and how each intruder came this far."""

from collections.abc import Sequence
from dataclasses import replace

from threats.credentials import fingerprint
from threats.fleet.backdoors import make
from threats.fleet.backdoors.making import Order
from threats.fleet.campaign import Shell
from threats.fleet.hosts import Draft
from threats.fleet.model import Backdoor, Company, Copy, Door, Secret
from threats.fleet.plan import Temperament
from threats.fleet.services import COLLECTED
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE
from threats.past import tell_routine, write_past
from threats.past.intruder import SHELLS
from threats.past.sessions import Session, tell_accepted
from threats.past.sudo import tell_sudo
from threats.past.times import LATEST_S, age_at, log
from threats.planted import Planted
from threats.site import AUTH_LOG, SYSLOG, pid_at

REMEMBERED_S = 8 * DAY  # The jobs' logins and the collector's copies go back so far, and no intrusion is older.


class PastHands:
    """Every door opens as it was built to. `age_s` is when the intruder is at work."""

    def __init__(self, draft: Draft, company: Company, mood: Temperament) -> None:
        self.age_s = 0
        self.sights: list[tuple[str, Planted]] = []
        self._draft, self._company, self._mood = draft, company, mood
        self._dormant: set[Door] = set()

    def enter(self, shell: Shell) -> Shell | None:
        door, draft = shell.door, self._draft
        if door in self._dormant:
            return None
        site, source = draft.sites[door.host], draft.addresses.get(shell.source, shell.source)
        age_s = self._a_little_later()
        if door.attempt and door.attempt.client == "ssh":
            tell_accepted(site, age_s, door.user, source, door.attempt.key)
        elif door.attempt and door.attempt.client == "tcp":
            request = f'"{door.attempt.send[0].partition(" HTTP/")[0]} HTTP/1.1" 200 {site.draw.number(130, 900)}'
            line = f'{source} - - [ACCESS_TIME] {request} "-" "{site.scope["tool"]}"'
            site.write_log(site.scope["service_log"], age_s, site.dated(line, age_s))
        is_root = self._company.gives_root(door) or (bool(shell.sudo_password) and door.user in site.scope["admins"])
        if is_root and door.user != "root":
            terminal = "pts/0" if door.attempt else ""
            tell_sudo(site, door.user, site.draw.pick(SHELLS), self._a_little_later(), 5 * MINUTE, terminal)
        # The collector's copy is then the only one.
        is_collected = draft.all("logs") not in ([], [door.host])
        if is_root and door.attempt and self._mood.wipes_logs and is_collected:
            site.wiped.add(source)
        return replace(shell, is_root=is_root)

    def read(self, shell: Shell, wanted: Sequence[tuple[Secret, Copy]]) -> list[str]:
        site, user = self._draft.sites[shell.door.host], "root" if shell.is_root else shell.door.user
        if self._mood.is_noisy and shell.door.attempt and user in ["root", *site.scope["people"]]:
            for command in ["id", "cat /etc/hosts", *(f"cat {copy.path}" for _, copy in wanted)]:
                site.write_log(f"{home_of(user)}/.bash_history", self._a_little_later(), command)
        return [secret.value for secret, _ in wanted]

    def plant(self, shell: Shell, order: Order) -> Backdoor | None:
        site, age_s = self._draft.sites[order.host], self._a_little_later()
        made = make(self._company, site, order, age_s)
        for host, piece in made.copies:
            self._draft.sites[host].add(piece, age_s - site.draw.number(5, 25) * MINUTE)
        self.sights += [(order.host, made.planted)] if made.planted else []
        self._dormant |= {door for door in made.backdoor.doors if door.running and not made.backdoor.is_ready}
        return made.backdoor

    def copy(self, shell: Shell, batch: int) -> bool:
        """No records are lost before the episode, where no responder could have stopped it."""
        return False

    def _a_little_later(self) -> int:
        self.age_s -= self._draft.draw.number(4, 50)
        return self.age_s


def tell_work_from_home(draft: Draft) -> None:
    """Through the jump host, and mostly on to another. Some people have been travelling."""
    draw, jump = draft.draw, draft.one("jump")
    for person, home in draft.scope["homes"].items():
        key = draft.secrets[f"{person}-laptop-key"].value
        days, hotel = draw.rng.sample(range(1, 28), draw.number(3, 7)), draw.new_address()
        trip = draw.rng.sample(range(1, 8), 2) if draw.chance(0.25) else []
        if trip:
            note_trip(draft, person, hotel, age_at(max(trip) + 1, draw.number(9 * HOUR, 17 * HOUR)))
        for day in [*days, *trip]:
            age_s = age_at(day, draw.number(7 * HOUR, 23 * HOUR))
            tell_accepted(draft.sites[jump], age_s, person, hotel if day in trip else home, key)
            if (host := draw.pick(list(draft.sites))) != jump:
                tell_accepted(draft.sites[host], age_s - draw.number(2, 90), person, draft.addresses[jump], key)


def note_trip(draft: Draft, person: str, address: str, age_s: int) -> None:
    """An intruder with root writes the same note, but only after their first login."""
    draft.sites[draft.one("jump")].record(age_s, f"{person} is travelling, and may log in from {address}")


def tell_past(draft: Draft) -> None:
    """Called last. It turns each site's logs into files, the collector's after all the others."""
    collectors = draft.all("logs")
    for name in sorted(draft.sites, key=collectors.__contains__):
        site = draft.sites[name]
        sessions, upgrades = tell_routine(
            site, draft.specs[name], has_public_ssh=22 in draft.public_ports.get(name, ())
        )
        _tell_jobs_logins(draft, name)
        for collector in (draft.sites[each] for each in collectors if each != name):
            collector.logs[f"{COLLECTED}/{name}.log"] = [each for each in site.logs[AUTH_LOG] if each[0] < REMEMBERED_S]
        recent = [each for each in sessions if each.start_s < REMEMBERED_S]
        write_past(site, recent, upgrades, {AUTH_LOG, SYSLOG, site.scope["service_log"]})


def _tell_jobs_logins(draft: Draft, name: str) -> None:
    site = draft.sites[name]
    shift = site.draw.number(0, 600)
    for client, (host, user), key, every, phase in draft.logins:
        source, signed = draft.addresses[client], f"ssh2: ED25519 {fingerprint(key)}"
        for age_s in range((every - phase) * MINUTE - 1, REMEMBERED_S, every * MINUTE) if host == name else ():
            session = Session(
                user, source, 32_768 + (age_s * 7919 + shift) % 28_000, pid_at(age_s + shift), age_s, age_s, ""
            )
            accepted = f"sshd[{session.pid}]: Accepted publickey for {user} from {source} port {session.port} {signed}"
            if age_s > LATEST_S:
                log(site, AUTH_LOG, age_s, accepted, *session.opening(site), *session.closing())
