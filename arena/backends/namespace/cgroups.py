"""Control groups for boxes, v1 or v2. They are made below this process's own, so that its limits still hold."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arena.box import limits

PREFIX = "threat-arena"
_PERIOD_US = 100_000
# A controller counts as usable if its first file can be written. The rest depend on how the kernel was built.
SETTINGS: dict[int, dict[str, dict[str, object]]] = {
    1: {
        "pids": {"pids.max": limits.PROCESSES},
        "memory": {"memory.limit_in_bytes": limits.MEMORY_BYTES, "memory.memsw.limit_in_bytes": limits.MEMORY_BYTES},
        "cpu": {"cpu.cfs_quota_us": limits.CORES * _PERIOD_US},
    },
    2: {
        "pids": {"pids.max": limits.PROCESSES},
        "memory": {"memory.max": limits.MEMORY_BYTES, "memory.swap.max": 0},
        "cpu": {"cpu.max": f"{limits.CORES * _PERIOD_US} {_PERIOD_US}"},
    },
}
MEMORY_COUNTERS = {1: ("memory.oom_control", "memory.failcnt", "memory.memsw.failcnt"), 2: ("memory.events",)}


class Groups(NamedTuple):
    """Open files of one box's groups."""

    entrances: list[int]  # A single-threaded process joins by writing "0" to each.
    memory_counters: list[int]


@dataclass(frozen=True)
class Controller:
    name: str
    version: int
    parent: Path

    def make(self, group: str) -> Path:
        """Make the group if need be and set its limit. Returns the file that a process joins it by."""
        folder = self.parent / group
        folder.mkdir(exist_ok=True)
        (name, value), *extras = SETTINGS[self.version][self.name].items()
        _set(folder / name, value)
        for name, value in extras:
            with contextlib.suppress(OSError):
                _set(folder / name, value)
        # Moving one thread takes no machine-wide lock, but only v1 allows it.
        return folder / ("tasks" if self.version == 1 else "cgroup.procs")

    def open_memory_counters(self, group: str = "") -> list[int]:
        files = [self.parent / group / name for name in MEMORY_COUNTERS[self.version] if self.name == "memory"]
        return [os.open(file, os.O_RDONLY) for file in files if file.exists()]


class Cgroups:
    def __init__(self, candidates: Iterable[Controller]) -> None:
        self._unused: set[Path] = set()
        self.controllers: list[Controller] = []
        for controller in candidates:
            with contextlib.suppress(OSError):
                _remove_stale_groups(controller.parent)
                if controller.version == 2:
                    _enable_for_children(controller)
                try:
                    controller.make(self._name("trial"))
                finally:
                    (controller.parent / self._name("trial")).rmdir()
                self.controllers.append(controller)

    def make(self, box: int) -> Groups:
        files = {controller.make(self._name(box)) for controller in self.controllers}
        counters = [fd for controller in self.controllers for fd in controller.open_memory_counters(self._name(box))]
        return Groups([os.open(file, os.O_WRONLY) for file in files], counters)

    def release(self, box: int) -> None:
        self._unused |= {controller.parent / self._name(box) for controller in self.controllers}

    def remove_released(self) -> bool:
        """Return whether all released groups are gone. One cannot be removed until its last process has died."""
        for folder in list(self._unused):
            with contextlib.suppress(OSError):
                folder.rmdir()
            if not folder.exists():
                self._unused.remove(folder)
        return not self._unused

    def _name(self, box: object) -> str:
        return f"{PREFIX}-{os.getpid()}-{box}"


def own_controllers() -> Iterator[Controller]:
    memberships = [line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines()]
    own = {name: Path(path) for names, path in memberships for name in names.split(",")}
    missing = set(SETTINGS[1])
    for fields in map(str.split, Path("/proc/self/mountinfo").read_text().splitlines()):
        (root, mount_point), (kind, _, options) = fields[3:5], fields[-3:]
        for name in sorted(missing):
            if kind == "cgroup" and name in options.split(","):
                version, path = 1, own[name]
            elif kind == "cgroup2" and name not in own:
                version, path = 2, own[""]
            else:
                continue
            if path.is_relative_to(root):
                missing.remove(name)
                yield Controller(name, version, mount_point / path.relative_to(root))


def _enable_for_children(controller: Controller) -> None:
    """A v2 group with processes cannot enable controllers for its children, so move out if we are its only process."""
    parent = controller.parent
    if (parent / "cgroup.procs").read_text().split() == [str(os.getpid())]:
        (parent / "launcher").mkdir(exist_ok=True)
        _set(parent / "launcher/cgroup.procs", 0)
    is_root = not (parent / "cgroup.type").exists()
    if is_root and controller.name in (parent / "cgroup.subtree_control").read_text().split():
        return
    if is_root or (parent / "cgroup.procs").read_text():
        raise OSError("The group is not ours to change.")
    _set(parent / "cgroup.subtree_control", f"+{controller.name}")


def _remove_stale_groups(parent: Path) -> None:
    """Remove the groups of launchers that were themselves killed."""
    for folder in parent.glob(f"{PREFIX}-*-*"):
        if not Path("/proc", folder.name.split("-")[-2]).exists():
            with contextlib.suppress(OSError):
                folder.rmdir()


def _set(file: Path, value: object) -> None:
    with file.open("r+b", buffering=0) as setting:  # Not "w": that would make a plain file where there is no cgroup.
        setting.write(str(value).encode())
