"""Builds the box image while scripts/arena still installs Python's packages, so it needs only the standard library.

Its arguments are the back end, and the process that may want the image. That one waits for the build's lock if it does,
and the build stops when it ends. A failure is left for it to meet and explain, because it may choose another back end.
"""

import contextlib
import os
import select
import signal
import sys
import threading

from arena.backends.namespace.image import ensure_image
from arena.backends.vm.kernel import ensure_kernel
from arena.errors import SetupError


def _stop_after(process: int) -> None:
    select.select([process], [], [])
    os.killpg(0, signal.SIGTERM)


def _show(stage: str) -> None:
    over_a_spinner = "\r\x1b[K" if sys.stderr.isatty() else ""
    sys.stderr.write(f"{over_a_spinner}Box image: {stage}\n")


if __name__ == "__main__":
    backend, owner = sys.argv[1:]
    os.setsid()  # So that its process group holds the whole build, and nothing else.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(OSError, SetupError):
        threading.Thread(target=_stop_after, args=[os.pidfd_open(int(owner))], daemon=True).start()
        # Without Python's packages, a guest's disks would be built in the slowest way.
        (ensure_kernel if backend.startswith("vm") else ensure_image)(_show)
