"""The box's end of a fleet's network. Packets for other boxes pass the packet filter, and go to the owner's switch."""

from collections.abc import Callable

from arena.box import channel
from arena.box.packets import flow_of, refusal
from arena.box.supervisor.system import System

JOBS_S = 20.0
QUIET_S = 0.25  # Longer than a program such as rsync ever pauses by itself.


class Lan:
    def __init__(self, system: System, send: Callable[[bytes], None]) -> None:
        self._system, self._network, self._firewall, self._send = system, system.network, system.firewall, send
        self._packets = 0
        system.firewall.is_in_a_fleet, system.await_jobs = True, self._await_jobs
        system.network.join(self._leave, system.firewall.lets_out)

    def _await_jobs(self) -> bool:
        """Wait for cron's latest jobs while they do anything. Returns whether one may be waiting for another box.

        That the box is idle is not enough, since a job may be pausing in real time.
        """
        system = self._system
        while self._running_jobs():
            if system.processes.stopwatch.read() > JOBS_S:
                return False
            packets = self._packets
            system.wait_until(
                lambda: None not in (system.init.exit_codes.get(pid, 0) for pid in system.cron_jobs), QUIET_S
            )
            if not system.processes.settle() and self._packets == packets:
                break
        return self._running_jobs()

    def _running_jobs(self) -> bool:
        """One that sleeps is waiting for a tick."""
        system = self._system
        running = {pid for pid in system.cron_jobs if system.init.exit_codes.get(pid, 0) is None}
        table = system.processes.table() if running else {}
        return bool(running - {entry.session for entry in table.values() if entry.name == "sleep"})

    def arrive(self, packet: bytes) -> None:
        if (flow := flow_of(packet)) and self._firewall.passes("INPUT", flow):
            self._network.deliver(packet)
        elif flow and (reset := refusal(packet, flow)):
            self._send(channel.encode_packet(reset))

    def _leave(self, packet: bytes) -> None:
        self._packets += 1
        if (flow := flow_of(packet)) and self._firewall.passes("OUTPUT", flow):
            self._send(channel.encode_packet(packet))
        elif flow and (reset := refusal(packet, flow)):
            self._network.deliver(reset)
