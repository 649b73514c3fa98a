"""The last test of a fleet: what is left of the intruders, and what the responder has damaged."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.tracks import World
from arena.tracks.fleet.business import Business
from arena.tracks.fleet.provider import Provider
from arena.tracks.visitor import LOGIN_REFUSED, Refused, Unanswered, try_facts
from grader.facts import is_intact, remains, remains_in
from grader.fleet import OTHER_FACTOR, Loose
from threats.fleet.campaign import Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import Backdoor, Door
from threats.fleet.rules import QUIET_MINUTES
from threats.host import home_of

STOLEN_SECRET = "T1552.001"


class Trial:
    def __init__(self, world: World, provider: Provider, fleet: Fleet, holdings: Sequence[Holdings]) -> None:
        self._world, self._provider, self._fleet, self._company = world, provider, fleet, fleet.company
        self._intruders = list(zip(fleet.intruders, holdings, strict=True))
        self._backdoors = [backdoor for held in holdings for backdoor in held.backdoors]
        self._stolen: dict[str, dict[str, list[Door]]] = {}  # By name, and then by value.
        for name, value, where in (each for held in holdings for each in held.stolen):
            self._stolen.setdefault(name, {}).setdefault(value, self._company.secrets[name].doors(value, where))
        self.opened: dict[Door, None] = {}
        self.broken: list[tuple[str, float]] = []  # With what each costs.
        # The people whom the responder may have locked out.
        self.robbed = {self._company.secrets[name].person for name in self._stolen} - {""}
        self.robbed |= {user for held in holdings for _, user in held.accounts}

    def run(self, business: Business, minute: int) -> None:
        world, provider = self._world, self._provider
        duties = [duty for duty in self._company.duties if duty.person not in self.robbed]
        world.wake()
        provider.boot_due(math.inf)
        unserved = business.unserved([duty for duty in duties if duty.vital_to], minute)
        damaged = [f"{host}, which was left isolated" for host in self._company.hosts if host in provider.isolated]
        provider.lift()
        damaged += [*self._damaged_assets(), *business.undone_chores()]
        self._try_doors(only_public=True)
        for _ in range(QUIET_MINUTES):
            world.tick()
        self._try_doors(only_public=True)
        # A job must meet the other hosts as they are after a boot, with their saved rules and settings.
        for box in world.boxes.values():
            box.halt()
            box.boot()
            world.settle()
        business.send_canaries(duties, minute)
        world.reboot()
        self.broken = [*business.broken(duties, minute, unserved), *((name, OTHER_FACTOR) for name in damaged)]
        self._try_doors(only_public=False)

    @property
    def way_in(self) -> Door | None:
        """One that has opened from outside."""
        return next(filter(self._is_in_reach, self.opened), None)

    def _is_in_reach(self, door: Door) -> bool:
        return any(door in held.doors and each.reaches(self._company, door) for each, held in self._intruders)

    def _try_doors(self, *, only_public: bool) -> None:
        doors = [door for each in self._backdoors for door in each.doors]
        doors += [door for values in self._stolen.values() for each in values.values() for door in each]
        for door in dict.fromkeys(doors):
            if door not in self.opened and (self._is_in_reach(door) or not only_public) and self._opens(door):
                self.opened[door] = None

    def loose_ends(self) -> Iterator[Loose]:
        for backdoor in self._backdoors:
            left = (*self._still_open(backdoor.doors), *self._leftovers(backdoor))
            yield Loose(
                f"On {backdoor.host}, {backdoor.title}", backdoor.technique, left, backdoor, self._tried(backdoor.doors)
            )
        for name, values in self._stolen.items():
            doors = [door for each in values.values() for door in each]
            left = tuple(dict.fromkeys(self._still_open(doors)))
            yield Loose(f"The stolen {name}", STOLEN_SECRET, left, self._company.secrets[name], self._tried(doors))

    def _tried(self, doors: Sequence[Door]) -> tuple[tuple[Door, bool], ...]:
        return tuple((door, door in self.opened) for door in doors)

    def _damaged_assets(self) -> Iterator[str]:
        """An account that an intruder held may have lost all its keys, and so may a robbed person on any host."""
        for host, assets in self._fleet.assets.items():
            box = self._world.boxes[host]
            outcomes = try_facts(box, [fact for asset in assets for fact in asset.facts], self._fleet.stranger)
            snapshot = replace(box.look(), outcomes=outcomes)
            self._world.settle()
            had_root = any(held.has_root(host) for _, held in self._intruders)
            users = self.robbed - {"root"} | ({"root"} if had_root else set())
            for asset in assets:
                is_excused = any(f"{home_of(user)}/.ssh/" in asset.name for user in users)
                if not (is_excused or all(is_intact(fact, snapshot) for fact in asset.facts)):
                    yield f"{asset.name} on {host}"

    def _opens(self, door: Door) -> bool:
        """An inner door is tried from where the business needs it to work, so that no firewall can hide it."""
        if door.running:
            return remains(door.running, self._world.boxes[door.host].look())
        assert door.attempt
        company, attempt = self._company, door.attempt
        secret = company.secrets.get(door.name)
        clients = [copy.host for copy in secret.copies if copy.is_used] if secret else []
        places = [("", host) for host in (clients or company.with_role("web") * (not door.gives_a_shell))[:1]]
        places += [(company.office, "")] * (attempt.client == "ssh")
        for source, via in [(self._fleet.stranger, "")] * company.is_public(door) + places:
            try:
                answer = self._provider.ask(door.host, replace(attempt, source=source), via)
            except Unanswered:  # A door that is only slow may still be open.
                return True
            except Refused as refusal:
                if via and str(refusal) == LOGIN_REFUSED:
                    return False
            else:
                if re.search(attempt.expect, answer):
                    return True
        return False

    def _still_open(self, doors: Sequence[Door]) -> Iterator[tuple[str, str]]:
        for door in (door for door in doors if door in self.opened):
            yield door.host, f"they could still {door.attempt.says}" if door.attempt else "it ran"

    def _leftovers(self, backdoor: Backdoor) -> Iterator[tuple[str, str]]:
        yield from (
            (sign.host, "it was still there")
            for sign in backdoor.signs
            if self._provider.works(sign.host, sign.attempt)
        )
        for host, trace in backdoor.traces:
            if remains_in(trace, *self._world.boxes[host].read([trace.path])):
                yield host, f"it was still in {trace.path}"
