"""Completes the container's isolation. The supervisor drops to the rights of the box's root before it plants files."""

import ctypes
import os
import signal
import struct
import sys
from functools import partial
from pathlib import Path

from arena.backends.docker.inside.disk import DiskGuard, check_engines_disk
from arena.backends.docker.inside.hidden_descriptors import HiddenDescriptors
from arena.backends.docker.inside.init import SupervisorInit
from arena.backends.docker.inside.network import TunNetwork
from arena.backends.docker.inside.owner import SealedOwner
from arena.box import limits
from arena.box.linux import bound_capabilities, checked, libc
from arena.box.supervisor.events import Events
from arena.box.supervisor.files import Files
from arena.box.supervisor.planting import Planting
from arena.box.supervisor.processes import Processes
from arena.box.supervisor.supervisor import Supervisor
from arena.box.supervisor.syscalls import build_filter
from arena.box.supervisor.system import System
from arena.box.supervisor.wall_clock import WallClock, next_start
from threats.machine import Machine

_SET_NAME = 15
_CAPABILITY_VERSION = 0x2008_0522


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # PID 1 gets only the signals that it handles.
    owner = SealedOwner()
    Supervisor(owner, partial(_build, owner)).serve()
    os._exit(0)


def _build(owner: SealedOwner, machine: Machine, events: Events) -> System:
    os.umask(0o022)
    network = TunNetwork(machine, events)
    build_filter().load()
    _drop_capabilities()
    _pose_as_init()
    sys.meta_path.clear()  # Forbid imports, because the agent can edit the image's Python library.
    files = Files("/")
    files.remove("/.dockerenv")
    disk = DiskGuard()
    events.guard(disk.check)
    events.guard(owner.check_pipe)
    wall_clock = WallClock(files, next_start())
    planting = Planting(files, machine.files, wall_clock.start)
    processes, init = Processes("/proc", events), SupervisorInit(events)
    return System(
        machine.hostname,
        files,
        events,
        init,
        processes,
        wall_clock,
        planting,
        network,
        disk.make_room,
        check_engines_disk,
        HiddenDescriptors().hide,
    )


def _drop_capabilities() -> None:
    kept = limits.CAPABILITIES.values()
    bound_capabilities(kept)
    mask = sum(1 << number for number in kept)
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    checked(libc.capset(header, struct.pack("6I", mask, mask, 0, 0, 0, 0)))


def _pose_as_init() -> None:
    """Show in `ps` as /sbin/init, like PID 1 of the namespace back end."""
    libc.prctl(_SET_NAME, b"init", 0, 0, 0)
    size = len(Path("/proc/self/cmdline").read_bytes())
    arguments = ctypes.c_void_p.in_dll(libc, "program_invocation_name")
    ctypes.memmove(arguments, b"/sbin/init".ljust(size, b"\0"), size)
