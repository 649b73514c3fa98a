"""Makes a namespace box inside the container, with the container's files as its image."""

import contextlib
import os
from functools import partial
from pathlib import Path

from arena.backends.namespace.cgroups import Groups, own_controllers
from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.isolation import isolate
from arena.backends.namespace.mounts import BIND, make_read_only, mount, unmount
from arena.backends.namespace.scratch import SPARE_DISK, needs_disk
from arena.backends.namespace.wire import Wire
from arena.box.supervisor.events import Events
from arena.box.supervisor.owner import Owner
from arena.box.supervisor.supervisor import Supervisor
from arena.box.supervisor.syscalls import compile_filter
from arena.box.supervisor.system import System
from arena.errors import BoxError, SetupError
from threats.machine import IMAGE_TIME, Machine

IMAGE = "/mnt"
_ADDED_BY_THE_ENGINE = ("/.dockerenv", "/etc/hostname", "/etc/mtab", "/etc/resolv.conf")
_LINKS = {"fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2"}


def serve() -> None:
    Supervisor(Owner(0, 1)).serve(lambda: partial(_build, compile_filter()))
    os._exit(0)


def _build(rules: bytes, machine: Machine, events: Events) -> System:
    try:
        # They tell whose fault it was when the kernel ends a process.
        counters = [fd for controller in own_controllers() for fd in controller.open_memory_counters()]
        if not counters:
            raise SetupError("The container cannot read its memory cgroup.")
        _lay_out_image()
        mount("proc", "/proc", "proc")  # A user namespace may mount /proc only where one is in full view.
        disk = become_box_root(SPARE_DISK if needs_disk() else None, same_ids=True)
        return isolate(machine, events, [IMAGE], disk, Wire(), rules, Groups([], counters), in_container=True)
    except (OSError, SetupError) as error:
        raise BoxError(f"This engine cannot make a whole box: {error}\nUse runc, or --backend vm.") from None


def _lay_out_image() -> None:
    """The container's own files, without what the engine has added."""
    os.umask(0o022)
    mount("/", IMAGE, flags=BIND)
    for path in _ADDED_BY_THE_ENGINE:
        with contextlib.suppress(OSError):
            unmount(path)
        Path(IMAGE + path).unlink(missing_ok=True)
    devices = Path(IMAGE, "dev")
    for entry in devices.iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
    for folder in ("pts", "shm"):
        (devices / folder).mkdir(exist_ok=True)
    for name, target in _LINKS.items():
        (devices / name).symlink_to(target)
        os.utime(devices / name, (IMAGE_TIME, IMAGE_TIME), follow_symlinks=False)
    make_read_only("/dev")  # The box borrows these devices, and its root owns them.
