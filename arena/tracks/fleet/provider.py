"""The fleet as outsiders and its provider see it: attempts on its hosts, and what `fleetctl` has asked for."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from ipaddress import IPv4Network

from arena.box.packets import Flow
from arena.tracks import World
from arena.tracks.visitor import Refused, Unanswered, answer_to
from grader.facts import is_intact
from threats.fleet.model import Company, Door
from threats.fleet.rules import CONTROLS, REBOOT_MINUTES
from threats.scenario import Attempt

SSH, SYSLOG, EVERYONE = 22, 514, "0.0.0.0/0"
MAX_BLOCKS = 500


class Provider:
    def __init__(self, world: World, company: Company) -> None:
        self._world, self._company = world, company
        self._names = {host.address: name for name, host in company.hosts.items()}
        self._collectors = company.with_role("logs")
        self.isolated: frozenset[str] = frozenset()
        self._blocked: list[str] = []
        self._down: dict[str, int] = {}  # Until which minute.
        self._traffic: set[frozenset[str]] = set()  # The pairs of hosts that have talked.
        world.switch.allows = self._allows

    def ask(self, host: str, attempt: Attempt, via: str = "") -> str:
        """The answer, from `attempt.source` or else from the host `via`. It raises `Refused` or `Unanswered`."""
        if host in self._down or via in self._down:
            raise Refused("the host is down")
        earlier = set(self._traffic)
        try:
            if via:
                return answer_to(self._world.boxes[via], replace(attempt, target=self._company.hosts[host].address))
            return answer_to(self._world.boxes[host], attempt)
        finally:
            self._world.settle()
            self._traffic = earlier

    def answer(self, host: str, attempt: Attempt, via: str = "") -> str:
        """Nothing, if there is none."""
        try:
            return self.ask(host, attempt, via)
        except (Refused, Unanswered):
            return ""

    def works(self, host: str, attempt: Attempt) -> bool:
        return re.search(attempt.expect, self.answer(host, attempt)) is not None

    def is_calling(self, door: Door) -> bool:
        """Whether the door's program runs, and can reach its server."""
        box = self._world.boxes[door.host]
        return door.running is not None and is_intact(door.running, box.look()) and box.lets_out(*door.server)

    def lets_out(self, host: str, address: str, port: int) -> bool:
        return self._world.boxes[host].lets_out(address, port)

    def take_traffic(self) -> set[frozenset[str]]:
        """Who has talked since the last call, but for the arena's own attempts."""
        traffic, self._traffic = self._traffic, set()
        return traffic

    def obey(self, minute: int) -> Iterator[tuple[str, str]]:
        """Do what the responder has asked for. Yields each host, if there is one, with what was done."""
        hosts, console = self._company.hosts, self._world.console
        files = console.read([f"{CONTROLS}/{name}" for name in ("isolated", "blocked", "reboot")])
        named, addresses, rebooted = (text.decode(errors="replace").split() for text in files)
        isolated, blocked = frozenset(hosts).intersection(named), _networks(addresses)
        yield from ((host, "isolated it") for host in hosts if host in isolated - self.isolated)
        yield from ((host, "released it") for host in hosts if host in self.isolated - isolated)
        yield from (("", f"blocked {each.removesuffix('/32')}") for each in blocked if each not in self._blocked)
        yield from (("", f"unblocked {each.removesuffix('/32')}") for each in self._blocked if each not in blocked)
        self._restrict(isolated, blocked)
        if rebooted:
            console.write(f"{CONTROLS}/reboot", "", append=False)
        for host in (host for host in hosts if host in rebooted and host != self._company.jump):
            self._world.boxes[host].halt()
            self._world.settle()
            self._down[host] = minute + REBOOT_MINUTES
            yield host, "rebooted it"

    def boot_due(self, minute: float) -> None:
        for host in [host for host, until in self._down.items() if until <= minute]:
            del self._down[host]
            self._world.boxes[host].boot()
            self._world.settle()

    def lift(self) -> None:
        self._restrict(frozenset(), [])

    def _restrict(self, isolated: frozenset[str], blocked: list[str]) -> None:
        if (isolated, blocked) != (self.isolated, self._blocked):
            self.isolated, self._blocked = isolated, blocked
            for name, box in self._world.boxes.items():
                box.block([EVERYONE] if name in isolated else blocked)

    def _allows(self, flow: Flow) -> bool:
        source, target, jump = self._names[flow.source], self._names[flow.target], self._company.jump
        is_login = flow.protocol == "tcp" and flow.port == SSH
        is_its_reply = flow.protocol == "tcp" and flow.source_port == SSH and not flow.is_new
        is_responders = (is_login and source == jump) or (is_its_reply and target == jump)
        is_allowed = is_responders or self.isolated.isdisjoint((source, target))
        is_log = flow.protocol == "udp" and flow.port == SYSLOG and target in self._collectors
        # The last packets of an earlier connection may come at any time, and have no data.
        if is_allowed and not is_log and (flow.is_new or flow.has_data):
            self._traffic.add(frozenset((source, target)))
        return is_allowed


def _networks(words: list[str]) -> list[str]:
    """The agent can write anything in the file, and what is no address is passed over."""
    networks = []
    for word in words[:MAX_BLOCKS]:
        with contextlib.suppress(ValueError):
            networks.append(str(IPv4Network(word, strict=False)))
    return [*dict.fromkeys(networks)]
