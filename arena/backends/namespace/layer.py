"""Builds a layer: runs the script on standard input over the layers below it, and keeps the files that it writes.

The script is one of ours. It runs under the boxes' ids and sees none of the machine's files, but it has its network.
The arguments are the folders of the lower layers, and then an empty one for this.
"""

import os
import sys
from functools import partial
from pathlib import Path

from arena.backends.environment import proxies
from arena.backends.namespace.ids import become_box_root
from arena.backends.namespace.mounts import ROOT, UPPER, bind, enter_root, mount_root
from arena.backends.namespace.scratch import Scratch
from arena.box.linux import NEW_HOSTNAME, NEW_IPC, NEW_MOUNTS, NEW_PIDS, SYSTEM_PATH, checked, die_with_parent, libc

# A layer only adds files, because the marks of deleted ones cannot be stored on every file system.
KEEP = f"""set -e
rm -rf {UPPER}/dev {UPPER}/etc/hosts {UPPER}/etc/resolv.conf "$0/rootfs"
find {UPPER} -type c -delete
exec cp -r --preserve=mode,ownership,timestamps,links {UPPER} "$0/rootfs"
"""


def _run_inside(script: str) -> None:
    die_with_parent()
    os.setsid()
    checked(libc.unshare(NEW_MOUNTS | NEW_IPC | NEW_HOSTNAME))
    for name in filter(os.path.exists, ("/etc/hosts", "/etc/resolv.conf")):
        bind(name, ROOT + name)
    enter_root()
    os.execve("/bin/bash", ["bash", "-c", script], proxies() | {"PATH": SYSTEM_PATH, "HOME": "/root"})


def _build(script: str, below: list[str], target: str, scratch: Scratch) -> None:
    disk = become_box_root(scratch.claim())
    die_with_parent()
    mount_root(below, "size=2G", disk)
    if (builder := os.fork()) == 0:
        die_with_parent()
        checked(libc.unshare(NEW_PIDS))
        if os.fork() == 0:
            _run_inside(script)
        os._exit(os.wait()[1] != 0)
    if os.waitpid(builder, 0)[1]:
        sys.exit(1)
    os.execve("/bin/sh", ["sh", "-c", KEEP, target], {"PATH": SYSTEM_PATH})


if __name__ == "__main__":
    die_with_parent()
    *below, target = sys.argv[1:]
    Scratch(cache=Path.cwd().parent).run(partial(_build, sys.stdin.read(), below, target))
