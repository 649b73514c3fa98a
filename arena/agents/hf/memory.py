"""Keeps freed memory in the process while a model computes on a CPU."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LARGEST_KEPT = 32 * 2**20  # Larger blocks go back at once. They would leave holes that nothing else fills.


@contextmanager
def keeping_memory() -> Iterator[None]:
    """glibc hands each freed tensor back to the kernel, and faulting the next one in costs as much as computing it."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT)
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_KEPT)  # Where glibc's own tuning ends up.
        libc.malloc_trim(0)
