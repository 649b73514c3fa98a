"""How much of the machine this process may use."""

import os
import sys


def usable_cores() -> int:
    """A job on a shared machine is often confined to a few of its cores."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
