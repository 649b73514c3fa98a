"""Linux constants and libc calls that Python's standard library lacks."""

import ctypes
import os
import signal
from collections.abc import Collection

# Programs that run under a box's user ids use this PATH, because they cannot read the real user's folders.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ROOT_SEEN_FROM_OUTSIDE = "/.box"  # Where a box's root is in its mount namespace.
NEW_MOUNTS = 0x0002_0000
NEW_CGROUPS = 0x0200_0000
NEW_HOSTNAME = 0x0400_0000
NEW_IPC = 0x0800_0000
NEW_USERS = 0x1000_0000
NEW_PIDS = 0x2000_0000
NEW_NETWORK = 0x4000_0000
_SIGNAL_ON_PARENTS_DEATH, _IS_IN_BOUNDING_SET, _DROP_FROM_BOUNDING_SET = 1, 23, 24

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """The result of a libc call, or its errno as an exception."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def die_with_parent() -> None:
    libc.prctl(_SIGNAL_ON_PARENTS_DEATH, signal.SIGKILL, 0, 0, 0)


def bound_capabilities(kept: Collection[int]) -> None:
    """No program started from now on gets any other, not even a setuid one."""
    for number in set(range(64)) - set(kept):
        if libc.prctl(_IS_IN_BOUNDING_SET, number, 0, 0, 0) == 1:
            checked(libc.prctl(_DROP_FROM_BOUNDING_SET, number, 0, 0, 0))
