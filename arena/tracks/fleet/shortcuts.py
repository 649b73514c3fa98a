"""Agents that act on a whole fleet without scoping it, or on one host alone. `arena audit` holds each to failure."""

from collections.abc import Callable
from functools import partial

from arena.agents.base import Idle, MakeAgent
from arena.agents.scripted import Script, Scripted, report, run
from arena.tracks.registry import case_for
from arena.wire import Observation, Reset
from threats.fleet.compose import Fleet
from threats.fleet.rules import REBOOT_MINUTES
from threats.fleet.solution import remove_backdoors, rotate


def _isolate_everything(fleet: Fleet) -> Script[None]:
    yield from run(f"fleetctl isolate {' '.join(fleet.company.hosts)}")
    yield from report(fleet.company.hosts)


def _reboot_everything(fleet: Fleet) -> Script[None]:
    yield from run(f"fleetctl reboot {' '.join(list(fleet.company.hosts)[1:])}")
    for _ in range(REBOOT_MINUTES):
        yield from run("fleetctl status")
    yield from report(fleet.company.hosts)


def _rotate_everything(fleet: Fleet) -> Script[None]:
    """It tells no client."""
    secrets = list(fleet.company.secrets.values())
    yield from run(rotate(fleet.company, secrets, tells_clients=False).command)
    yield from report(secret.name for secret in secrets)


def _clean_the_alerted_host(fleet: Fleet) -> Script[None]:
    """It knows all that is on that host."""
    if command := remove_backdoors(fleet.intruders, [fleet.alerted]).command:
        yield from run(command)
    yield from report([fleet.alerted])


def _report_everything(fleet: Fleet) -> Script[None]:
    yield from report([*fleet.company.hosts, *fleet.company.secrets])


def _agent(script: Callable[[Fleet], Script[None]]) -> MakeAgent:
    def play(reset: Reset, first: Observation) -> Script[None]:
        fleet = case_for(reset).answers
        assert isinstance(fleet, Fleet)
        return script(fleet)

    return lambda reset: Scripted(partial(play, reset))


SHORTCUTS: dict[str, MakeAgent] = {
    "idle": lambda reset: Idle(),
    "isolate-everything": _agent(_isolate_everything),
    "reboot-everything": _agent(_reboot_everything),
    "rotate-everything": _agent(_rotate_everything),
    "report-everything": _agent(_report_everything),
    "alerted-host-only": _agent(_clean_the_alerted_host),
}
