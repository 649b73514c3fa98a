"""Which layers of the box image some episodes need, so that they can be built before the first one starts."""

import contextlib
from collections.abc import Iterable
from itertools import islice

from arena.backends.choice import BackendChoice
from arena.errors import BadInput
from arena.tracks.host.scenarios import hosts_for, incident_of
from arena.tracks.registry import task_of
from arena.wire import Reset
from threats.catalogue import HOSTS
from threats.errors import BadScenario
from threats.fleet.hosts import SHOP
from threats.incident.host import host_of
from threats.machine import PACKAGES_LAYER
from threats.specs import Host

LOOK_AHEAD = 300  # A run may be endless. So many episodes nearly always show every host that it has.


def layers_for(resets: Iterable[Reset]) -> list[tuple[str, ...]]:
    hosts: list[Host] = []
    for reset in islice(resets, LOOK_AHEAD):
        with contextlib.suppress(BadInput, BadScenario):  # The episode itself will say what is wrong.
            # Every host of a fleet has some of the shop's layers.
            hosts += [SHOP] if task_of(reset)[0].name == "fleet" else hosts_for(reset)
    return _layers_of(hosts)


def require_packages(backend: BackendChoice, reset: Reset) -> None:
    """For a server, whose clients must not decide what its machine downloads and keeps."""

    def refuse(stage: str) -> None:
        raise BadInput("this incident's packages are not installed here; run `arena audit` on it once, on the server")

    layers = host_of(incident).layers if (incident := incident_of(reset)) else []
    if layers and layers[-1].startswith(PACKAGES_LAYER):
        backend.usable().prepare(layers=layers[:-1])
        backend.usable().prepare(refuse, layers)  # A build tells of its start before it does anything.


def every_layer() -> list[tuple[str, ...]]:
    return _layers_of(HOSTS.built_in.values())


def _layers_of(hosts: Iterable[Host]) -> list[tuple[str, ...]]:
    return sorted({tuple(host.layers) for host in hosts if host.layers})
