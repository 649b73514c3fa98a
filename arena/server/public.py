"""What a stranger may play on a public server, and how much."""

import math
import time
from collections import OrderedDict
from collections.abc import Sequence
from contextvars import ContextVar
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

from arena.server.failures import NotPublic, OverLimit
from arena.server.messages import ClientReset
from arena.server.settings import Settings
from arena.tracks.registry import max_steps, task_of
from arena.wire import Reset
from threats.genomes import EVOLVED

# Whose request is being answered. Limits go by address, since a visitor can drop a cookie.
VISITOR: ContextVar[str] = ContextVar("visitor", default="")
HOUR_S = 3600
IPV6_PREFIX = 56  # One household commonly has a network of this size.
SESSIONS_PER_HOUR = 300
# The first two are shared among clients by name, and the others would have the server build what a stranger wrote.
CLOSED_FIELDS = ("suite", "curriculum", "scenario", "genome")


def visitor_at(host: str) -> str:
    """All whose address cannot be read count as one visitor."""
    try:
        address = ip_address(host)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), IPV6_PREFIX), strict=False))
    return str(address)


class Rate:
    """A token bucket for each visitor. It holds `most`, and fills from empty in `span_s`."""

    def __init__(self, most: int, span_s: float) -> None:
        self._span_s, self._each_s = span_s, span_s / most
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def wait_s(self, amount: float = 1) -> float:
        """Until the visitor has so much."""
        owed_s = self._full_at.get(VISITOR.get(), -math.inf) - time.monotonic()
        return max(owed_s + amount * self._each_s - self._span_s, 0)

    def spend(self, amount: float = 1) -> None:
        now, visitor = time.monotonic(), VISITOR.get()
        self._full_at[visitor] = max(self._full_at.pop(visitor, now), now) + amount * self._each_s
        while next(iter(self._full_at.values()), math.inf) < now:
            self._full_at.popitem(last=False)

    def take(self, what: str) -> None:
        if wait_s := math.ceil(self.wait_s()):
            raise OverLimit(f"your address has reached this server's limit on {what}; wait {wait_s} s", wait_s)
        self.spend()


class Holding(NamedTuple):
    """Who holds a slot, and for what."""

    visitor: str
    is_fleet: bool


class Public:
    """Touched only from the event loop."""

    def __init__(self, settings: Settings) -> None:
        self.episode_limit_s = settings.episode_limit_s
        self.sessions = Rate(SESSIONS_PER_HOUR, HOUR_S)
        self._at_once = settings.visitor_episodes
        self._starts = Rate(settings.visitor_episodes_per_hour, HOUR_S)

    def check(self, asked: ClientReset) -> None:
        if closed := [name for name in CLOSED_FIELDS if getattr(asked, name) is not None]:
            raise NotPublic(f"a public server takes no {closed[0]}; leave it out, or run a server of your own")
        if task_of(asked)[1].id == EVOLVED:
            raise NotPublic(f"a public server keeps no curriculum for {EVOLVED}; choose another task")
        if max_steps(asked) > (most := max_steps(asked.updated(max_steps=None))):
            raise NotPublic(f"a public server gives this task at most {most} steps; lower max_steps, or leave it out")

    def admit(self, reset: Reset, held: Sequence[Holding]) -> Holding:
        holding = Holding(VISITOR.get(), task_of(reset)[0].name == "fleet")
        if sum(each.visitor == holding.visitor for each in held) >= self._at_once:
            raise OverLimit(f"your address may play {self._at_once} at once on this server; finish an episode first")
        if holding.is_fleet and any(each.is_fleet for each in held):  # One slot may then hold twelve boxes.
            raise OverLimit("a public server plays one fleet at a time; try again later, or choose another task")
        self._starts.take("new episodes")
        return holding
