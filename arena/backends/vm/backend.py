"""Decides which guest gets each box."""

import threading
from collections.abc import Sequence
from pathlib import Path

from arena.backends.disks import disk_path
from arena.backends.vm.guest import Guest
from arena.backends.vm.image import ensure_disks
from arena.backends.vm.prerequisites import check_prerequisites
from arena.backends.vm.qemu import MAX_DISKS, slowdown
from arena.box.backend import Link, Prerequisite, Progress, announce
from arena.box.recipe import layer_stacks, recipe_version
from threats.machine import Machine

PER_EPISODE = "vm-per-episode"


class VmBackend:
    def __init__(self, *, keep_warm: bool) -> None:
        """With `keep_warm`, the latest guest outlasts its boxes."""
        self.name, self._keep_warm = "vm" if keep_warm else PER_EPISODE, keep_warm
        self._lock = threading.RLock()
        self._guests: list[Guest] = []

    def prerequisites(self) -> list[Prerequisite]:
        return check_prerequisites()

    def prepare(self, progress: Progress = announce, layers: Sequence[str] = ()) -> str:
        ensure_disks(progress, layers)
        return f"{recipe_version()} in {'an emulated' if slowdown() > 1 else 'a'} virtual machine"

    def enforcement(self) -> dict[str, str]:
        means = dict.fromkeys(("processes", "memory", "CPU"), "the guest's cgroup v2") | {"disk": "sized tmpfs"}
        return means | ({"time": f"{slowdown()} times as long for work, under emulation"} if slowdown() > 1 else {})

    def connect(self, machine: Machine) -> Link:
        self.prepare(layers=machine.layers)
        needed = {disk_path(layers) for layers in layer_stacks(machine.layers)}
        with self._lock:
            self._guests = [guest for guest in self._guests if guest.is_running]
            fitting = [each for each in self._guests if each.can_take(needed)]
            if not fitting:
                self._guests += (fitting := [Guest(_with_other_layers(needed))])
            link = fitting[-1].connect(self._end_idle_guests)
            self._end_idle_guests()
            return link

    def _end_idle_guests(self) -> None:
        with self._lock:
            for guest in self._guests[:-1] if self._keep_warm else self._guests:
                if not guest.box_count:
                    guest.end()


def _with_other_layers(needed: set[Path]) -> list[Path]:
    """A running guest gets no more disks, so it starts with the newest ones that later boxes may need."""
    others = set(disk_path().parent.glob("*-*")) - needed
    return [*needed, *sorted(others, key=lambda disk: -disk.stat().st_mtime)][: MAX_DISKS - 1]
