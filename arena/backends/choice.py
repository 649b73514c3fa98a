"""Which back end runs the boxes."""

import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import get_args

from arena.backends.names import Name
from arena.backends.namespace.backend import NamespaceBackend
from arena.backends.vm.backend import PER_EPISODE, VmBackend
from arena.backends.vm.qemu import slowdown
from arena.box.backend import Backend, shortfall
from arena.errors import BadInput, SetupError

NAMES = get_args(Name)
quiet = threading.Event()  # A pool's workers set this, since their owner says which back end was chosen.
_lock = threading.Lock()


@dataclass(frozen=True)
class BackendChoice:
    """Plain data, so that a pool can send it to its workers. Each finds out for itself what its machine can run."""

    name: str
    image: str
    runtime: str
    cgroups: bool

    def candidates(self) -> Iterator[Backend]:
        """The back ends that this choice allows, best first."""
        if self.name in ("auto", "namespace"):
            yield _namespace(cgroups=self.cgroups)
        if self.name in ("auto", "docker"):
            yield _docker(self.image, self.runtime)
        if self.name in ("auto", "vm", PER_EPISODE):
            yield _vm()

    def usable(self) -> Backend:
        """The first candidate whose prerequisites are met. An episode asks once, for all of its boxes."""
        with _lock:
            backend = _first_usable(self)
        return VmBackend(keep_warm=False) if self.name == PER_EPISODE else backend


def choose_backend(
    name: str | BackendChoice | None = None, image: str | None = None, runtime: str | None = None
) -> BackendChoice:
    """Whatever is not given comes from its `ARENA_` variable."""
    if isinstance(name, BackendChoice):
        return name
    name = (name or os.environ.get("ARENA_BACKEND", "")).strip().lower() or "auto"
    image, runtime = image or os.environ.get("ARENA_IMAGE", ""), runtime or os.environ.get("ARENA_RUNTIME", "")
    if name not in NAMES:
        names = ", ".join(NAMES)
        raise BadInput(f"There is no back end {name!r}. Set `backend` or ARENA_BACKEND to one of: {names}.")
    if name not in ("auto", "docker") and (image or runtime):
        raise BadInput("--image and --runtime are for Docker. Leave them out, or use --backend docker.")
    cgroups = os.environ.get("ARENA_CGROUPS", "").lower() not in ("off", "0", "false", "no")
    return BackendChoice("docker" if image or runtime else name, image, runtime, cgroups)


@cache
def _first_usable(choice: BackendChoice) -> Backend:
    reasons: list[str] = []
    for backend in choice.candidates():
        if not (missing := shortfall(backend.prerequisites())):
            if (remark := _remark(backend, reasons)) and not quiet.is_set():
                print(remark, file=sys.stderr, flush=True)
            return backend
        reasons.append(f"The {backend.name} back end lacks:\n{missing}")
    raise SetupError("\n".join(["This machine cannot run boxes yet.", *reasons]))


def _remark(chosen: Backend, reasons: list[str]) -> str:
    """What was chosen and what would be faster, unless it is the fastest."""
    lines = [f"Boxes run on the {chosen.name} back end. Namespaces would be faster.", reasons[0]] if reasons else []
    if chosen.name == "vm" and slowdown() > 1:
        lines.append(
            f"The virtual machine is emulated and slow, so time limits allow {slowdown()} times as long for work. "
            "Access to /dev/kvm would make it much faster."
        )
    return "\n".join(lines)


_namespace = cache(NamespaceBackend)
_vm = cache(partial(VmBackend, keep_warm=True))


@cache
def _docker(image: str, runtime: str) -> Backend:
    from arena.backends.docker.backend import DockerBackend  # The engine's library is slow to import.

    return DockerBackend(image, runtime)
