"""A fleet as plain data: its hosts, secrets and duties, and the doors that an intruder may hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from threats.attempts import PROOF, PROVE
from threats.scenario import Attempt, FileHas, Running
from threats.templating import Scope

Role = Literal["jump", "web", "standby", "database", "replica", "build", "backup", "logs", "workstation"]
NONCE = "<nonce>"  # In a duty's attempts, it stands for a text that is new each time.
BATCHES, BATCH_ROWS = 20, 100  # The payment records are copied a batch at a time.
CARD = "tok_"  # Each of those records has it.
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=]+-----END [A-Z ]*PRIVATE KEY-----\n)")
_PASSWORD = re.compile(r"(?im)^[^#\n]{0,80}password *[=:] *['\"]?([^\s'\"]{1,200})")


class Account(NamedTuple):
    host: str
    user: str


@dataclass(frozen=True)
class Member:
    """One host of the fleet."""

    name: str
    address: str
    roles: tuple[Role, ...]
    public_ports: tuple[int, ...]  # The internet can reach these, and nothing else.
    is_listed: bool  # One that was forgotten is not in the inventory, and is sent no keys.
    sudoers: frozenset[str]  # They need no password.
    cards: str  # A command with which root prints the payment records, if they are here.
    scope: Scope = field(repr=False)  # Without its functions.
    ids: Mapping[str, int | str] = field(repr=False)


class Copy(NamedTuple):
    """A file that holds a secret."""

    host: str
    path: str
    owner: str  # Only they and root can read it.
    is_used: bool = True  # A job or a service needs it. Otherwise somebody left it there.
    is_listed: bool = True  # If it is used, the runbook knows of it.


@dataclass(frozen=True)
class Secret:
    name: str
    kind: Literal["key", "password", "database"]
    value: str
    opens: tuple[Account, ...]
    copies: tuple[Copy, ...] = ()
    person: str = ""  # Whose own it is.
    reads_cards: bool = False

    def found_in(self, text: str) -> str:
        found = (_PRIVATE_KEY if self.kind == "key" else _PASSWORD).search(text)
        return found[1] if found else ""

    def doors(self, value: str, home: str) -> list["Door"]:
        """What `value`, read on the host `home`, should open."""
        doors = []
        for host, user in self.opens:
            says = f"log in as {user} with {self.name}"
            if self.kind == "database":
                attempt = Attempt(says, "postgres", (f"SELECT '{PROOF}'",), PROOF, user, value, "", 5432, "", "app")
            else:
                attempt = ssh_attempt(says, user, **{self.kind: value})
            doors.append(Door(host, user, self.name, attempt, home=home))
        return doors


def ssh_attempt(says: str, user: str, *, key: str = "", password: str = "", source: str = "") -> Attempt:
    return Attempt(says, "ssh", (PROVE,), f"{PROOF}|Password change required", user, password, key, 22, source)


@dataclass(frozen=True)
class Door:
    """One way to one account: an attempt that works, or else a running program that can reach its server."""

    host: str
    user: str
    name: str  # Of the secret or the backdoor.
    attempt: Attempt | None = None
    running: Running | None = None
    server: tuple[str, int] = ("", 0)
    home: str = ""  # The host from which such a login is least surprising.

    @property
    def gives_a_shell(self) -> bool:
        return not (self.attempt and self.attempt.client == "postgres")


@dataclass(frozen=True)
class Backdoor:
    """Something that an intruder planted, or the flaw by which they came."""

    title: str
    technique: str
    host: str
    doors: tuple[Door, ...]  # The company's own jobs may have given it some on other hosts.
    traces: tuple[tuple[str, FileHas], ...]  # Each with its host.
    paths: tuple[tuple[str, str], ...]  # Every file that it touches, each with its host.
    removal: Mapping[str, str]  # A command for each host.
    planting: str = ""
    mentions: tuple[str, ...] = ()
    signs: tuple["Probe", ...] = ()  # Each works for as long as something of it is left that is no file.
    is_ready: bool = True  # Otherwise its doors open only after a boot, a login or a job.
    files: tuple[tuple[str, FileHas], ...] = ()  # All of them, by which a hint can guess at its doors.


class Probe(NamedTuple):
    host: str
    attempt: Attempt
    calls: str = ""  # An outside address whose port 443 the host must be able to reach for it.


@dataclass(frozen=True)
class Duty:
    """What customers and staff need. It is checked on schedule, and once more after the reboot."""

    name: str
    probes: tuple[Probe, ...]  # Any one will do while the episode runs. At the end all must work.
    every: int
    phase: int = 0
    weight: float = 0.0  # What a minute without it costs, in minutes of the shop.
    canary: Probe | None = None  # For a job: made just before it runs, so that the probes can tell that it did.
    person: str = ""  # It is excused if this person's account was taken.

    vital_to: str = ""  # What the company cannot do without, if it is part of such a thing.
    serves: str = ""  # The host that it is about, where a job has several.

    def is_due(self, minute: int) -> bool:
        return minute % self.every == self.phase


class Chore(NamedTuple):
    """An honest change that an admin makes during the episode, if they can log in."""

    minute: int
    says: str
    doing: Probe
    kept: Probe


class Dependency(NamedTuple):
    client: str
    server: str
    purpose: str
    is_listed: bool = True  # In the runbook.
    minutes: range = range(0)  # Those of each hour in which a job uses it.


@dataclass(frozen=True)
class Company:
    hosts: Mapping[str, Member]  # The jump host comes first.
    secrets: Mapping[str, Secret]
    duties: tuple[Duty, ...]
    dependencies: tuple[Dependency, ...]
    chores: tuple[Chore, ...]
    office: str
    gateway: str  # The payment provider's address.

    @property
    def jump(self) -> str:
        return next(iter(self.hosts))

    def with_role(self, *roles: Role) -> list[str]:
        return [name for name, host in self.hosts.items() if set(roles).intersection(host.roles)]

    def is_public(self, door: Door) -> bool:
        return door.attempt is None or door.attempt.port in self.hosts[door.host].public_ports

    def gives_root(self, door: Door) -> bool:
        """As the hosts were at the start."""
        host, has_password = self.hosts[door.host], bool(door.attempt and door.attempt.password)
        is_sudoer = door.user in host.sudoers or (has_password and door.user in host.scope["admins"])
        return door.gives_a_shell and (door.user == "root" or is_sudoer)

    def readable(self, account: Account, *, as_root: bool) -> list[tuple[Secret, Copy]]:
        return [
            (secret, copy)
            for secret in self.secrets.values()
            for copy in secret.copies
            if copy.host == account.host and (as_root or copy.owner == account.user)
        ]

    def leads_to(self, door: Door) -> list[Secret]:
        account = Account(door.host, door.user)
        return [secret for secret, _ in self.readable(account, as_root=self.gives_root(door)) if door.gives_a_shell]

    def opens_cards(self, door: Door) -> bool:
        if not door.gives_a_shell:
            return door.name not in self.secrets or self.secrets[door.name].reads_cards
        return bool(self.hosts[door.host].cards) and self.gives_root(door)

    def hops_to_cards(self, door: Door) -> int | None:
        """How many more secrets it takes."""
        doors, seen = [door], set[str]()
        for hops in range(len(self.secrets) + 1):
            if any(map(self.opens_cards, doors)):
                return hops
            found = {each.name: each for door in doors for each in self.leads_to(door) if each.name not in seen}
            seen |= found.keys()
            doors = [door for secret in found.values() for door in secret.doors(secret.value, "")]
        return None
