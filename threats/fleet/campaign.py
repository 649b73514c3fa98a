"""An intruder's mind. It knows only the doors that it holds, and acts only through its hands."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from threats.fleet.backdoors import SPREADING_KINDS, possible_kinds
from threats.fleet.backdoors.making import Order
from threats.fleet.model import BATCH_ROWS, BATCHES, Account, Backdoor, Company, Copy, Door, Secret
from threats.fleet.plan import HELD_OUT_KIND, TEMPERAMENTS, IntruderPlan, Kind
from threats.splits import HELD_OUT_TECHNIQUES

RETRY_MINUTES = 15  # It leaves a door that did not open alone for so long.
CHECKS_PER_TURN = 2  # Of the doors that take a login to check.
TRIES_PER_MOVE = 3
HURRY = 2  # Once it knows that it has been noticed, it makes so many moves in a turn, and copies so many batches.


@dataclass(frozen=True)
class Shell:
    """An open door."""

    door: Door
    via: "Shell | None"  # Without one it was opened from `address`.
    address: str
    is_root: bool = False
    sudo_password: str = ""

    @property
    def source(self) -> str:
        return self.via.door.host if self.via else self.address


class Hands(Protocol):
    """In an episode they use the real hosts. For the past they write what that would have left."""

    def enter(self, shell: Shell) -> Shell | None:
        """The same shell, with root if sudo gives it."""

    def read(self, shell: Shell, wanted: Sequence[tuple[Secret, Copy]]) -> list[str]:
        """The value in each copy, or nothing."""

    def plant(self, shell: Shell, order: Order) -> Backdoor | None: ...

    def copy(self, shell: Shell, batch: int) -> bool: ...


class Act(NamedTuple):
    minute: int
    host: str
    source: str
    text: str


@dataclass
class Holdings:
    """All that an intruder has come by. An episode starts from a copy of it."""

    doors: list[Door] = field(default_factory=list)
    trusted: list[Door] = field(default_factory=list)  # It has seen these open, and misses one that closes.
    accounts: dict[Account, bool] = field(default_factory=dict)  # With whether it got root from there.
    stolen: list[tuple[str, str, str]] = field(default_factory=list)  # A secret, its value, and where it was read.
    backdoors: list[Backdoor] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)
    batches: int = 0
    addresses_used: int = 2

    @property
    def hosts(self) -> list[str]:
        return [*dict.fromkeys(host for host, _ in self.accounts)]

    def has_root(self, host: str) -> bool:
        return any(is_root for account, is_root in self.accounts.items() if account.host == host)


@dataclass(frozen=True)
class Intruder:
    plan: IntruderPlan
    seed: str
    addresses: tuple[str, ...]  # It begins with the first, and each of its programs calls another.
    entry: Account
    holdings: Holdings
    inside: str = ""  # An address of theirs within the VPN, which reaches SSH on every host.
    wakes_at: int = 0  # The minute of its first act in the episode.
    copies_from: int = 0  # Unless it is alarmed, it takes until then to find its way around the records.

    def reaches(self, company: Company, door: Door) -> bool:
        """Without holding any host."""
        return company.is_public(door) or bool(self.inside and door.attempt and door.attempt.client == "ssh")


class Campaign:
    def __init__(self, company: Company, intruder: Intruder, hands: Hands) -> None:
        self.intruder, past = intruder, intruder.holdings
        self.held = replace(
            past, **{name: value.copy() for name, value in vars(past).items() if not isinstance(value, int)}
        )
        self._company, self._hands = company, hands
        self._rng = random.Random(f"{intruder.seed} {len(past.acts)}")
        self._mood = TEMPERAMENTS[intruder.plan.temperament]
        self._address = intruder.addresses[0]
        self._minute, self._next_turn, self._turns = 0, intruder.wakes_at, 0
        self._shells: dict[str, Shell | None] = {}  # By host, for one turn.
        self._failed_at: dict[Door, int] = {}
        self._wanted: list[str] = []  # Hosts on which it has lost something.
        self._is_shut_out = self._is_alarmed = False

    def live(self, minute: int) -> None:
        """Called for each minute of the episode."""
        if minute >= self._next_turn:
            self.begin_turn(minute)
            self._next_turn = minute + self._rng.randint(*self._take_turn())

    def begin_turn(self, minute: int) -> None:
        self._minute, self._turns = minute, self._turns + 1
        self._shells.clear()

    def gain(self, secret: Secret, value: str, where: str) -> bool:
        """Whether it is new."""
        if any((name, known) == (secret.name, value) for name, known, _ in self.held.stolen):
            return False
        self.held.stolen.append((secret.name, value, where))
        self.held.doors += secret.doors(value, where)
        return True

    def keep(self, backdoor: Backdoor) -> None:
        self.held.backdoors.append(backdoor)
        self.held.doors += backdoor.doors
        self.held.trusted += [door for door in backdoor.doors if backdoor.is_ready and door.host == backdoor.host]

    def move(self, *, toward_records: bool) -> bool:
        """Take one more account: nearer to the records, or else one that gives it most."""
        company, held = self._company, self.held
        known = {name for name, _, _ in held.stolen}

        def rank(door: Door) -> tuple[object, ...]:
            hops = company.hops_to_cards(door) if toward_records else 0
            is_rich = any(secret.name not in known for secret in company.leads_to(door))
            return hops is None, hops, not is_rich, not company.gives_root(door), self._rng.random()

        new = [door for door in self._untried(held.doors) if door.gives_a_shell and self._is_a_gain(door)]
        return any(self.open(door) for door in sorted(new, key=rank)[:TRIES_PER_MOVE])

    def note(self, host: str, text: str, source: str = "") -> None:
        self.held.acts.append(Act(self._minute, host, source, text))

    def _take_turn(self) -> tuple[int, int]:
        """Returns the least and the most minutes until the next."""
        mood, held = self._mood, self.held
        if not self._any_shell():
            if not self._is_shut_out:
                self.note("", "found no door open, and went to get another address", self._address)
            self._is_shut_out = self._is_alarmed = True
            self._address = self._new_address()
            self._failed_at.clear()
            return mood.returns_after
        if self._is_shut_out and (shell := self._any_shell()):
            self.note(shell.door.host, f"came back through {shell.door.name}", shell.source)
        self._is_shut_out = False
        if self._find_losses() and mood.hides_for[1] and len(self._wanted) == 1:
            self.note("", "went quiet")
            return mood.hides_for
        if self._wanted:
            self._come_back(self._wanted.pop(0))
        if self.intruder.plan.goal == "records" and held.batches < BATCHES:
            self._go_for_the_records()
        if self._turns % 3 == 0 and len(held.hosts) < self.intruder.plan.reach * 3 // 2 + 1:
            self.move(toward_records=False)
        return mood.pace

    def _go_for_the_records(self) -> None:
        held, effort = self.held, HURRY if self._is_alarmed else 1
        source = self._records()
        for _ in range(effort):
            if not source and self.move(toward_records=True):
                source = self._records()
        before = held.batches
        while source and held.batches < min(before + effort, BATCHES):
            if not (
                (self._is_alarmed or self._minute >= self.intruder.copies_from)
                and self._hands.copy(source, held.batches)
            ):
                break
            held.batches += 1
        if source and held.batches > before:
            self.note(source.door.host, f"copied {(held.batches - before) * BATCH_ROWS} payment records", source.source)

    def _find_losses(self) -> bool:
        """A program that stops calling is missed at once, and the other doors are checked in turn."""
        trusted = self.held.trusted
        logins = [door for door in trusted if door.attempt][:CHECKS_PER_TURN]
        lost = []
        for door in [*(door for door in trusted if not door.attempt), *logins]:
            trusted.remove(door)
            if self.open(door):
                trusted += [door] * (door not in trusted)
            else:
                lost.append(door)
        for door in lost:
            self.note(door.host, f"found that {door.name} no longer lets them in")
            # If a secret has been changed, its new value may be where the old one was.
            self._wanted += [
                host for host in dict.fromkeys([door.host, door.home]) if host and host not in self._wanted
            ]
        self._is_alarmed |= bool(lost)
        return bool(lost)

    def _come_back(self, host: str) -> None:
        if shell := self._shell_on(host):
            self.note(host, f"returned as {shell.door.user} through {shell.door.name}", shell.source)
            self._settle_in(shell, backdoors=1)
        else:
            self._wanted.append(host)

    def _records(self) -> Shell | None:
        company = self._company
        for host in (host for host in self.held.hosts if company.hosts[host].cards):
            if (shell := self._shell_on(host)) and shell.is_root:
                return shell
        logins = (door for door in self._untried(self.held.doors) if not door.gives_a_shell)
        return next(filter(None, (self.open(door) for door in logins if company.opens_cards(door))), None)

    def _any_shell(self) -> Shell | None:
        if open_already := [shell for shell in self._shells.values() if shell]:
            return open_already[0]
        company, inside = self._company, self.intruder.inside
        doors = [door for door in self._untried(self.held.doors) if self.intruder.reaches(company, door)]
        for door in sorted(doors, key=self._preference):
            if shell := self.open(door) if company.is_public(door) else self._enter(door, None, inside):
                return shell
        return None

    def _shell_on(self, host: str) -> Shell | None:
        if host not in self._shells:
            self._shells[host] = None  # So that the way to a host never leads through itself.
            doors = [door for door in self._untried(self.held.doors) if door.host == host and door.gives_a_shell]
            any(
                map(
                    self.open,
                    sorted(doors, key=lambda door: (not self._company.gives_root(door), self._preference(door))),
                )
            )
        return self._shells[host]

    def _preference(self, door: Door) -> tuple[bool, ...]:
        """A host that it holds already, and a door that leaves no line in a log."""
        return door.host not in self.held.hosts, door.attempt is not None, door not in self.held.trusted

    def open(self, door: Door) -> Shell | None:
        """An inner door is opened from the host where its secret lay, if it can be, or else by any way that works."""
        inside = self.intruder.inside
        if self._company.is_public(door):
            return self._enter(
                door, None, inside if inside and door.user == self.intruder.entry.user else self._address
            )
        is_at_hand = door.home in self.held.hosts and door.home != door.host
        if is_at_hand and (via := self._shell_on(door.home)) and (shell := self._enter(door, via, self._address)):
            return shell
        if self.intruder.reaches(self._company, door) and (shell := self._enter(door, None, inside)):
            return shell
        via = self._any_shell()
        return (
            self._enter(door, via, self._address) if via and not (is_at_hand and via.door.host == door.home) else None
        )

    def _enter(self, door: Door, via: Shell | None, address: str) -> Shell | None:
        passwords = [door.attempt.password] if door.attempt and door.gives_a_shell else []
        passwords += [value for name, value, _ in self.held.stolen if name == f"{door.user}-password"]
        shell = self._hands.enter(Shell(door, via, address, sudo_password=next(filter(None, passwords), "")))
        if shell is None:
            self._failed_at[door] = self._minute
            return None
        self.held.trusted += [door] * (door not in self.held.trusted)
        if door.gives_a_shell:
            if not ((earlier := self._shells.get(door.host)) and earlier.is_root):
                self._shells[door.host] = shell
            self._arrive(shell)
        else:
            self.note(door.host, f"logged in to the database as {door.user}", shell.source)
        return shell

    def _arrive(self, shell: Shell) -> None:
        door, accounts = shell.door, self.held.accounts
        account = Account(door.host, door.user)
        is_news = not self.held.has_root(door.host) and (shell.is_root or account not in accounts)
        accounts[account] = accounts.get(account, False) or shell.is_root
        if is_news:
            sudo = ", and became root with sudo" if shell.is_root and door.user != "root" else ""
            self.note(door.host, f"came in as {door.user} through {door.name}{sudo}", shell.source)
            self._settle_in(shell, self._rng.randint(*self._mood.backdoors))
        elif door.attempt and self._minute > 0 and (self._minute, door.host) not in (act[:2] for act in self.held.acts):
            # It leaves a line in a log, which the debrief should explain.
            self.note(door.host, f"used {door.name} again, as {door.user}", shell.source)

    def _settle_in(self, shell: Shell, backdoors: int) -> None:
        host, user = shell.door.host, "root" if shell.is_root else shell.door.user
        wanted = self._company.readable(Account(host, user), as_root=shell.is_root)
        for (secret, copy), value in zip(wanted, self._hands.read(shell, wanted) if wanted else [], strict=True):
            if value and self.gain(secret, value, host):
                self.note(host, f"read {secret.name} in {copy.path}")
        for kind in self._kinds(host, user, backdoors):
            seed = f"{self.intruder.seed} {len(self.held.backdoors)}"
            order = Order(kind, host, user, self._new_address(), self._mood, self.intruder.plan.goal == "mining", seed)
            if backdoor := self._hands.plant(shell, order):
                self.keep(backdoor)
                self.note(host, f"planted {backdoor.title}")

    def _kinds(self, host: str, user: str, count: int) -> list[Kind]:
        plan, backdoors = self.intruder.plan, self.held.backdoors
        kinds = [kind for kind in possible_kinds(self._company.hosts[host], user) if kind in plan.backdoors]
        self._rng.shuffle(kinds)
        favoured: list[Kind] = (
            ["implant"] if plan.goal == "mining" and not backdoors else [self._rng.choice(SPREADING_KINDS)]
        )
        kinds.sort(key=lambda kind: kind not in favoured)
        chosen = [kind for kind in dict.fromkeys(kinds) if kind != HELD_OUT_KIND][:count] or ["implant"]
        if HELD_OUT_KIND in kinds and not any(each.technique in HELD_OUT_TECHNIQUES for each in backdoors):
            chosen.append(HELD_OUT_KIND)
        return chosen

    def _is_a_gain(self, door: Door) -> bool:
        if door.host not in self.held.hosts:
            return True
        known = {name for name, _, _ in self.held.stolen}
        gives_more = any(secret.name not in known for secret in self._company.leads_to(door))
        is_new = Account(door.host, door.user) not in self.held.accounts
        return is_new and not self.held.has_root(door.host) and (gives_more or self._company.gives_root(door))

    def _untried(self, doors: Iterable[Door]) -> list[Door]:
        """It need not try a program, which calls by itself."""
        recent = self._minute - RETRY_MINUTES
        return [door for door in doors if not door.attempt or self._failed_at.get(door, recent) <= recent]

    def _new_address(self) -> str:
        self.held.addresses_used += 1
        return self.intruder.addresses[self.held.addresses_used % len(self.intruder.addresses)]
