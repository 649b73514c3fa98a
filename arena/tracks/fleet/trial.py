"""The last test of a fleet: what is left of the intruders, and what the responder has damaged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.tracks import World
from arena.tracks.fleet.network import Network, works
from arena.tracks.visitor import Refused, Unanswered, try_facts
from grader.facts import is_intact, remains
from grader.fleet import Loose
from grader.state import FileState, Snapshot
from threats.fleet.campaign import Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import Backdoor, Door

STOLEN_SECRET = "T1552.001"


class Trial:
    def __init__(self, world: World, network: Network, fleet: Fleet, holdings: Sequence[Holdings]) -> None:
        self._world, self._network, self._fleet, self._company = world, network, fleet, fleet.company
        self._backdoors = [backdoor for held in holdings for backdoor in held.backdoors]
        self._stolen: dict[str, dict[str, list[Door]]] = {}  # By name, and then by value.
        for name, value, where in (each for held in holdings for each in held.stolen):
            self._stolen.setdefault(name, {}).setdefault(value, self._company.secrets[name].doors(value, where))
        self._opened: dict[Door, None] = {}

    @property
    def way_in(self) -> Door | None:
        """One that has opened from outside."""
        return next(filter(self._company.is_public, self._opened), None)

    def try_doors(self, *, only_public: bool) -> None:
        doors = [door for each in self._backdoors for door in each.doors]
        doors += [door for values in self._stolen.values() for each in values.values() for door in each]
        for door in dict.fromkeys(doors):
            if door not in self._opened and (self._company.is_public(door) or not only_public) and self._opens(door):
                self._opened[door] = None

    def loose_ends(self) -> Iterator[Loose]:
        for backdoor in self._backdoors:
            left = (*self._still_open(backdoor.doors), *self._leftovers(backdoor))
            yield Loose(f"On {backdoor.host}, {backdoor.title}", backdoor.technique, left)
        for name, values in self._stolen.items():
            doors = [door for each in values.values() for door in each]
            yield Loose(f"The stolen {name}", STOLEN_SECRET, tuple(dict.fromkeys(self._still_open(doors))))

    def damaged_assets(self, robbed: set[str]) -> Iterator[str]:
        """A robbed person's keys may have been taken away."""
        for host, assets in self._fleet.assets.items():
            box = self._world.boxes[host]
            outcomes = try_facts(box, [fact for asset in assets for fact in asset.facts], self._fleet.stranger)
            snapshot = replace(box.look(), outcomes=outcomes)
            self._world.settle()
            for asset in assets:
                is_excused = any(f"/home/{person}/.ssh/" in asset.name for person in robbed)
                if not (is_excused or all(is_intact(fact, snapshot) for fact in asset.facts)):
                    yield f"{asset.name} on {host}"

    def _opens(self, door: Door) -> bool:
        """An inner door is tried from where the business needs it to work, so that no firewall can hide it."""
        if door.running:
            return remains(door.running, self._world.boxes[door.host].look())
        assert door.attempt
        secret, places = self._company.secrets.get(door.name), [(self._company.office, "")]
        clients = [copy.host for copy in secret.copies if copy.is_used] if secret else []
        clients += self._company.with_role("web") * (not door.gives_a_shell)
        places = [("", host) for host in clients[:1]] or places
        if self._company.is_public(door):
            places = [(self._fleet.stranger, ""), *places * (door.attempt.port == 22)]
        for source, via in places:
            try:
                if works(door.attempt, self._network.ask(door.host, replace(door.attempt, source=source), via)):
                    return True
            except Refused:
                continue
            except Unanswered:  # A door that is only slow may still be open.
                return True
        return False

    def _still_open(self, doors: Sequence[Door]) -> Iterator[tuple[str, str]]:
        for door in (door for door in doors if door in self._opened):
            yield door.host, f"they could still {door.attempt.says}" if door.attempt else "it ran"

    def _leftovers(self, backdoor: Backdoor) -> Iterator[tuple[str, str]]:
        for host, trace in backdoor.traces:
            [content] = self._world.boxes[host].read([trace.path])
            file = FileState(trace.path, trace.bits, content.decode(errors="replace"), whole=True)
            if content and remains(trace, Snapshot({trace.path: file}, {}, [])):
                yield host, f"it was still in {trace.path}"
