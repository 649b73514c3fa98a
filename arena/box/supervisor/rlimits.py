"""The limits that each process of a box carries."""

import contextlib
import resource

from arena.box import limits

PER_PROCESS = {
    resource.RLIMIT_AS: limits.MEMORY_BYTES,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_CPU: limits.CPU_S_PER_PROCESS,
    resource.RLIMIT_FSIZE: limits.BYTES_PER_FILE,
    resource.RLIMIT_NOFILE: limits.OPEN_FILES_PER_PROCESS,
}


def lower(wanted: dict[int, int]) -> None:
    for kind, limit in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (limit, limit))


def allow_many_open_files() -> None:
    """A supervisor keeps every watched file open, and an owner needs a socket or two for each box."""
    ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(ValueError):  # macOS reports a hard limit that it then refuses.
        resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))
