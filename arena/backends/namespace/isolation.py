"""Isolates a box. The supervisor stays outside it, with no rights on the machine."""

import os
import resource
from collections.abc import Sequence
from functools import partial

from arena.backends.namespace.cgroups import Groups
from arena.backends.namespace.disk import DiskGuard, check_machines_disk
from arena.backends.namespace.init import GuestInit
from arena.backends.namespace.memory import MemoryEvents, enforce_memory_limit
from arena.backends.namespace.mounts import make_room_in_memory, mount_root
from arena.backends.namespace.network import VethNetwork
from arena.backends.namespace.sandbox import Sandbox
from arena.backends.namespace.wire import Wire
from arena.box import limits
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.planting import Planting
from arena.box.supervisor.processes import Processes
from arena.box.supervisor.system import System
from arena.box.supervisor.wall_clock import WallClock, next_start
from threats.machine import Machine

SIZE = f"size={limits.DISK_BYTES},nr_inodes={limits.FILE_COUNT}"


def isolate(
    machine: Machine,
    events: Events,
    layers: Sequence[str],
    disk: int | None,
    wire: Wire,
    rules: bytes,
    groups: Groups,
    *,
    in_container: bool = False,
) -> System:
    """Call `become_box_root` first. `layers` and `disk` are as for `mount_root`."""
    files = Files(mount_root(layers, SIZE, disk))
    wall_clock = WallClock(files, next_start())
    planting = Planting(files, machine.files, wall_clock.start)
    network = VethNetwork(wire, machine)
    sandbox = Sandbox(machine.hostname, rules, groups.entrances, in_container=in_container)
    network.step_outside(events)
    memory = MemoryEvents(groups.memory_counters)
    init = GuestInit(sandbox, events, memory)
    proc = f"/proc/self/fd/{os.open(f'/proc/{sandbox.init_pid}/root/proc', os.O_DIRECTORY)}"
    processes = Processes(proc, events)
    if not groups.memory_counters:
        events.guard(partial(enforce_memory_limit, processes))
    guard = None if disk is None else DiskGuard(proc)
    if guard:
        events.guard(guard.check)

    def check_machine() -> None:
        memory.check()
        if guard:
            check_machines_disk()

    # The supervisor reads what the agent writes, so it needs a limit too. Init has started, and does not inherit this.
    resource.setrlimit(resource.RLIMIT_AS, (limits.SUPERVISOR_MEMORY_BYTES, limits.SUPERVISOR_MEMORY_BYTES))
    make_room = guard.make_room if guard else make_room_in_memory
    return System(
        machine.hostname, files, events, init, processes, wall_clock, planting, network, make_room, check_machine
    )
