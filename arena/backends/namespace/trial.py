"""Does what a box needs of the kernel, with the same code and no image. It prints each need before trying it.

The argument is the cache folder.
"""

import os
import select
import shutil
import socket
import sys
from pathlib import Path

from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.mounts import SCRATCH, mount, mount_root
from arena.backends.namespace.network import VethNetwork
from arena.backends.namespace.sandbox import Sandbox
from arena.backends.namespace.scratch import Scratch
from arena.backends.namespace.wire import Wire
from arena.box import limits
from arena.box.supervisor.events import Events
from arena.box.supervisor.syscalls import compile_filter
from arena.errors import SetupError
from threats.machine import Machine

_SINK = "203.0.113.9", 4444
_PID, _USER = 500, 1000


def _try_all(scratch: Scratch) -> None:
    rules = compile_filter()
    print("user namespaces", flush=True)
    disk = become_box_root(scratch.claim())
    mount("tmpfs", SCRATCH, "tmpfs")

    print("overlay", flush=True)
    os.chdir(SCRATCH)
    for folder in ("dev/pts", "dev/shm", "proc", "folder/inner"):
        Path("image", folder).mkdir(parents=True)
    root = mount_root(["image"], "size=1M", disk)
    shutil.rmtree(f"{root}/folder")
    Path(root, "folder").mkdir()

    print("network", flush=True)
    network = VethNetwork(Wire(), Machine("trial", "10.1.2.3", (), (), outside_ports=(_SINK[1],)))
    sandbox = Sandbox("trial", rules, [], init=_act_as_init)
    events = Events()  # It holds the sink open.
    network.step_outside(events)
    with network.dial_out(*_SINK) as connection:
        select.select([], [connection], [], 5 * limits.SLOWDOWN)
        connection.getpeername()

    print("nested namespaces", flush=True)
    if sandbox.to_init.recv(16) != b"%d" % _PID:
        raise SetupError("Root in a box cannot mount /proc, choose a pid, or act as another user.")


def _act_as_init() -> None:
    os.write(1, b"%d" % (_PID - 1))
    if os.fork() == 0:
        os.chown("/folder", _USER, _USER)
        os.setuid(_USER)
        socket.socket(fileno=0).send(b"%d" % os.getpid())
    else:
        os.wait()


if __name__ == "__main__":
    print("overlay", flush=True)
    Scratch(cache=Path(sys.argv[1])).run(_try_all)
