"""Which layers of the box image some episodes need, so that they can be built before the first one starts."""

import contextlib
from collections.abc import Iterable
from itertools import islice

from arena.errors import BadInput
from arena.tracks.host.scenarios import hosts_for
from arena.tracks.registry import task_of
from arena.wire import Reset
from threats.catalogue import HOSTS
from threats.errors import BadScenario
from threats.fleet.hosts import SHOP
from threats.specs import Host

LOOK_AHEAD = 300  # A run may be endless. So many episodes nearly always show every host that it has.


def layers_for(resets: Iterable[Reset]) -> list[tuple[str, ...]]:
    hosts: list[Host] = []
    for reset in islice(resets, LOOK_AHEAD):
        with contextlib.suppress(BadInput, BadScenario):  # The episode itself will say what is wrong.
            # Every host of a fleet has some of the shop's layers.
            hosts += [SHOP] if task_of(reset)[0].name == "fleet" else hosts_for(reset)
    return _layers_of(hosts)


def every_layer() -> list[tuple[str, ...]]:
    return _layers_of(HOSTS.built_in.values())


def _layers_of(hosts: Iterable[Host]) -> list[tuple[str, ...]]:
    return sorted({tuple(host.layers) for host in hosts if host.layers})
