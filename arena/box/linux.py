"""Linux constants and libc calls that Python's standard library lacks."""

import ctypes
import os

# Programs that run under a box's user ids use this PATH, because they cannot read the real user's folders.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
NEW_MOUNTS = 0x0002_0000
NEW_USERS = 0x1000_0000
NEW_NETWORK = 0x4000_0000

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """The result of a libc call, or its errno as an exception."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
