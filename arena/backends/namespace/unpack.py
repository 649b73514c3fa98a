"""Unpacks the tar archive on standard input into FOLDER/rootfs, owned by the boxes' ids."""

import fcntl
import os
import sys

from arena.backends.namespace.ids import become_box_root
from arena.box.linux import SYSTEM_PATH
from arena.errors import SetupError

# Device nodes cannot be made in a user namespace. A box borrows the harmless ones from the machine.
DEVICES = ("console", "full", "null", "ptmx", "random", "tty", "urandom", "zero")

if __name__ == "__main__":
    os.chdir(sys.argv[1])
    # tar inherits this lock, so a tar that outlives a killed build cannot run alongside the next build's.
    folder = os.open(".", os.O_DIRECTORY)
    os.set_inheritable(folder, True)
    fcntl.flock(folder, fcntl.LOCK_EX)
    try:
        become_box_root()
    except SetupError as error:
        sys.exit(str(error))
    skipped = " ".join(f"--exclude=./dev/{device}" for device in DEVICES)
    script = f"rm -rf rootfs && mkdir rootfs && tar -x --numeric-owner {skipped} -C rootfs"
    os.execve("/bin/sh", ["sh", "-c", script], {"PATH": SYSTEM_PATH})
