"""Writes `rootfs`, in the working folder, to standard output as a tar archive with the ids that a box sees."""

import os

from arena.backends.namespace.ids import become_box_root
from arena.box.linux import SYSTEM_PATH

if __name__ == "__main__":
    become_box_root()
    os.execvpe("tar", ["tar", "-c", "--numeric-owner", "-C", "rootfs", "."], {"PATH": SYSTEM_PATH})
