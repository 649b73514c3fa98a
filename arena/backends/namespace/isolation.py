"""Isolates a box. The supervisor stays outside it, under a user id with no rights on the machine."""

import os
import resource
from functools import partial

from arena.backends.namespace.cgroups import Groups
from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.init import GuestInit
from arena.backends.namespace.memory import MemoryEvents, enforce_memory_limit
from arena.backends.namespace.mounts import mount_root
from arena.backends.namespace.network import VethNetwork
from arena.backends.namespace.sandbox import Sandbox, make_room
from arena.box import limits
from arena.box.recipe import layer_folders
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.planting import Planting
from arena.box.supervisor.processes import Processes
from arena.box.supervisor.system import System
from arena.box.supervisor.wall_clock import WallClock, next_start
from threats.machine import Machine


def build(machine: Machine, events: Events, *, rules: bytes, groups: Groups) -> System:
    folders = layer_folders(machine.layers)  # Their names come from files that only the owner may read.
    become_box_root()
    files = Files(mount_root(folders, f"size={limits.DISK_BYTES},nr_inodes={limits.FILE_COUNT}"))
    wall_clock = WallClock(files, next_start())
    planting = Planting(files, machine.files, wall_clock.start)
    network = VethNetwork(machine)
    sandbox = Sandbox(machine.hostname, rules, groups.entrances)
    network.step_outside(events)
    memory = MemoryEvents(groups.memory_counters)
    init = GuestInit(sandbox, events, memory)
    proc = os.open(f"/proc/{sandbox.init_pid}/root/proc", os.O_DIRECTORY)
    processes = Processes(f"/proc/self/fd/{proc}", events)
    if not groups.memory_counters:
        events.guard(partial(enforce_memory_limit, processes))
    # The supervisor reads what the agent writes, so it needs a limit too. Init has started, and does not inherit this.
    resource.setrlimit(resource.RLIMIT_AS, (limits.SUPERVISOR_MEMORY_BYTES, limits.SUPERVISOR_MEMORY_BYTES))
    return System(
        machine.hostname, files, events, init, processes, wall_clock, planting, network, make_room, memory.check
    )
