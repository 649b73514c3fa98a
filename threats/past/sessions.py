"""SSH sessions, and what sshd writes about them."""

import re
from dataclasses import dataclass

from threats.credentials import fingerprint
from threats.machine import MINUTE
from threats.past.accounts import shown_uid
from threats.past.times import LATEST_S, log
from threats.site import AUTH_LOG, CHANGE_LOG, Site, pid_at

LONGEST_VISIT_S = 45 * MINUTE
_ACCEPTED = re.compile(r"(?:\.(\d{6})\+00:00⟧)? \S+ sshd\[(\d+)\]: Accepted \S+ for (\S+) from ([\d.]+) port (\d+)")


@dataclass(frozen=True)
class Session:
    user: str
    address: str
    port: int
    pid: int
    start_s: int
    end_s: int
    terminal: str  # A program that logs in asks for none, and so `last` does not show it.

    def opening(self, site: Site) -> list[str]:
        user = f"{self.user}(uid={shown_uid(site, self.user)})"
        return [
            f"sshd[{self.pid}]: pam_unix(sshd:session): session opened for user {user} by (uid=0)",
            f"sshd[{self.pid}]: pam_env(sshd:session): deprecated reading of user environment enabled",
        ]

    def closing(self) -> list[str]:
        child, source = self.pid + (0 if self.user == "root" else 6), f"{self.address} port {self.port}"
        return [
            f"sshd[{child}]: Received disconnect from {source}:11: disconnected by user",
            f"sshd[{child}]: Disconnected from user {self.user} {source}",
            f"sshd[{self.pid}]: pam_unix(sshd:session): session closed for user {self.user}",
        ]


def tell_login(site: Site, user: str, age_s: int, *, at_home: bool = False, by_password: bool = False) -> None:
    """An honest one. `complete_sessions` adds the rest."""
    address = site.scope["homes"][user] if at_home else site.draw.pick(site.scope["office"])
    tell_accepted(site, age_s, user, address, "" if by_password else site.scope["ssh_keys"][user])


def tell_accepted(site: Site, age_s: int, user: str, source: str, key: str) -> None:
    """Without a key, it was by password."""
    login = f"for {user} from {source} port {site.draw.number(40_000, 60_000)} ssh2"
    accepted = f"publickey {login}: ED25519 {fingerprint(key)}" if key else f"password {login}"
    site.syslog(AUTH_LOG, age_s, f"sshd[{pid_at(age_s)}]: Accepted {accepted}")


def free_terminal(sessions: list[Session], start_s: int, end_s: int) -> str:
    taken = {each.terminal for each in sessions if each.start_s >= end_s and each.end_s <= start_s}
    return next(name for number in range(len(taken) + 1) if (name := f"pts/{number}") not in taken)


def complete_sessions(site: Site) -> list[Session]:
    """The logins that parts have told of. One that has no end stays open for all that was done just after it."""
    entries = sorted(site.logs.get(AUTH_LOG, []), key=lambda entry: -entry[0])
    deeds = {each.age_s for each in site.written} | {age_s for age_s, _ in [*entries, *site.logs.get(CHANGE_LOG, [])]}
    sessions: list[Session] = []
    for place, (start_s, line) in enumerate(entries):
        if not (found := _ACCEPTED.search(line)):
            continue
        pid, user, address, port = int(found[2]), found[3], found[4], int(found[5])
        own = f"sshd[{pid}]: pam_unix(sshd:session): session "
        signs = (f"{own}closed", f"Disconnected from user {user} {address} port {port}")
        ends = [age_s for age_s, later in entries[place:] if signs[0] in later or signs[1] in later]
        if ends:
            end_s = ends[0]
        elif user not in site.scope["people"] and address.startswith("10.") and not _did_harm(site, start_s):
            end_s = max(start_s - site.draw.number(20, 50), 0)  # Another of the company's hosts ran a command.
        else:
            last_s = min(age_s for age_s in deeds if 0 <= start_s - age_s <= LONGEST_VISIT_S)
            end_s = min(start_s, max(last_s - site.draw.number(3 * MINUTE, 9 * MINUTE), LATEST_S))
        terminal = free_terminal(sessions, start_s, end_s) if start_s - end_s >= MINUTE else ""
        sessions.append(session := Session(user, address, port, pid, start_s, end_s, terminal))
        if not any(f"{own}opened" in later and start_s - age_s < MINUTE for age_s, later in entries[place:]):
            log(site, AUTH_LOG, start_s, *session.opening(site), after_us=int(found[1] or 0))
        if not ends:
            log(site, AUTH_LOG, end_s, *session.closing())
    return sessions


def _did_harm(site: Site, start_s: int) -> bool:
    return any(0 <= start_s - each.age_s <= LONGEST_VISIT_S for each in site.written if not each.honest)
