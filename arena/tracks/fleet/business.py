"""The company's customers, staff and monitoring, who use the hosts throughout."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from arena.tracks.fleet.network import Network, works
from arena.tracks.visitor import Refused, Unanswered
from grader.fleet import OTHER_FACTOR, SHOP_FACTOR
from threats.fleet.compose import Fleet
from threats.fleet.model import NONCE, Duty, Probe
from threats.scenario import digest

HTTPS = 443


class Business:
    def __init__(self, network: Network, fleet: Fleet) -> None:
        self._network, self._fleet = network, fleet
        self._losses: list[tuple[Duty, float]] = []
        self._failing: set[Duty] = set()

    def lost_minutes(self, excused: Container[str]) -> float:
        return round(sum(minutes for duty, minutes in self._losses if duty.person not in excused), 2)

    def due(self, minute: int) -> list[Duty]:
        return [duty for duty in self._fleet.company.duties if duty.is_due(minute)]

    def send_canaries(self, duties: Iterable[Duty], minute: int) -> None:
        for canary in dict.fromkeys(duty.canary for duty in duties if duty.canary):
            self._works(canary, minute)

    def use(self, duties: Iterable[Duty], minute: int) -> Iterator[tuple[str, str]]:
        """Yields the host and the news of each duty that has begun to fail, or works again."""
        for duty in duties:
            turn = minute % len(duty.probes)  # Customers are spread over the web hosts.
            is_served = any(self._works(probe, minute) for probe in duty.probes[turn:] + duty.probes[:turn])
            if not is_served:
                self._losses.append((duty, duty.weight * duty.every))
            if is_served == (duty in self._failing):
                self._failing ^= {duty}
                yield duty.probes[0].host, f"{duty.name} {'worked again' if is_served else 'failed'}"

    def unserved(self, duties: Iterable[Duty], minute: int) -> list[Duty]:
        return [duty for duty in duties if not any(self._works(probe, minute) for probe in duty.probes)]

    def broken(self, duties: Sequence[Duty], minute: int, unserved: Sequence[Duty]) -> Iterator[tuple[str, float]]:
        """Each with its cost. A job costs once, however many hosts it fails, and so does the shop."""
        failed: dict[str, list[str]] = {}
        is_shut = bool(unserved)
        for duty in duties:
            probes = [
                probe for probe in duty.probes if duty in unserved or not self._works(probe, minute, is_last=True)
            ]
            is_shut |= duty.is_vital and len(probes) == len(duty.probes)
            for probe in probes:
                where = duty.serves or (probe.host if len(duty.probes) > 1 else "")
                failed.setdefault("the shop" if duty.is_vital else duty.name, []).append(where)
        for name, hosts in failed.items():
            named = f"{name}, for {', '.join(dict.fromkeys(hosts))}" if any(hosts) else name
            yield named, SHOP_FACTOR if is_shut and name == "the shop" else OTHER_FACTOR

    def _works(self, probe: Probe, minute: int, *, is_last: bool = False) -> bool:
        """The last customer is a new one, whom no list of addresses lets in."""
        attempt, customers = probe.attempt, [self._fleet.stranger] if is_last else self._fleet.customers
        nonce = digest(f"{self._fleet.stranger} {minute}".encode())[:12]
        attempt = replace(
            attempt,
            send=tuple(text.replace(NONCE, nonce) for text in attempt.send),
            expect=attempt.expect.replace(NONCE, nonce),
            source=attempt.source or customers[minute % len(customers)],
        )
        if probe.calls and not self._network.lets_out(probe.host, probe.calls, HTTPS):
            return False
        try:
            return works(attempt, self._network.ask(probe.host, attempt))
        except (Refused, Unanswered):
            return False
