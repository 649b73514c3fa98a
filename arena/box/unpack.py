"""Unpacks the tar archive on standard input into ./rootfs, owned by the boxes' ids."""

import os
import sys

from arena.box.ids import become_box_root
from arena.errors import SetupError

# Device nodes cannot be made in a user namespace. A box borrows the harmless ones from the machine.
DEVICES = ("console", "full", "null", "ptmx", "random", "tty", "urandom", "zero")

if __name__ == "__main__":
    try:
        become_box_root()
    except SetupError as error:
        sys.exit(str(error))
    skipped = " ".join(f"--exclude=./dev/{device}" for device in DEVICES)
    os.execv("/bin/sh", ["sh", "-c", f"rm -rf rootfs && mkdir rootfs && tar -x --numeric-owner {skipped} -C rootfs"])
