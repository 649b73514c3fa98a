"""Isolates a box. The supervisor stays outside it, under a user id with no rights on the machine."""

import contextlib
import os
import re
import resource
import signal
from collections.abc import Sequence
from functools import partial

from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.init import GuestInit
from arena.backends.namespace.network import Network
from arena.backends.namespace.sandbox import Sandbox, mount_root
from arena.box import limits
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.planting import plant
from arena.box.supervisor.processes import Processes
from arena.box.supervisor.system import System
from threats.machine import Machine

_OWN_KIB = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", re.MULTILINE)


def build(machine: Machine, events: Events, *, rules: bytes, groups: Sequence[int], guard_memory: bool) -> System:
    become_box_root()
    files = Files(mount_root())
    plant(files, machine.files)
    network = Network(machine.address)
    sandbox = Sandbox(machine.hostname, rules, groups)
    network.step_outside(machine.outside_ports, events)
    init = GuestInit(sandbox, events)
    proc = os.open(f"/proc/{sandbox.init_pid}/root/proc", os.O_DIRECTORY)
    processes = Processes(f"/proc/self/fd/{proc}", events)
    if guard_memory:
        events.guard(partial(_enforce_memory_limit, processes))
    # The supervisor reads what the agent writes, so it needs a limit too. Init has started, and does not inherit this.
    resource.setrlimit(resource.RLIMIT_AS, (limits.SUPERVISOR_MEMORY_BYTES, limits.SUPERVISOR_MEMORY_BYTES))
    return System(machine.hostname, machine.address, files, events, init, processes)


def _enforce_memory_limit(processes: Processes) -> None:
    """Do a memory cgroup's job: end the largest processes until the rest fit."""
    sizes = {}
    for pid in processes.proc.pids():
        with contextlib.suppress(ValueError):
            sizes[pid] = sum(map(int, _OWN_KIB.findall(processes.proc.read(f"{pid}/status")))) << 10
    total = 0
    for pid in sorted(sizes, key=sizes.__getitem__):
        total += sizes[pid]
        if total > limits.MEMORY_BYTES:
            processes.signal(pid, signal.SIGKILL)
