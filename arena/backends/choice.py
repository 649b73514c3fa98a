"""Which back end runs the boxes."""

import os
import threading
from dataclasses import dataclass
from functools import cache

from arena.backends.namespace.backend import NamespaceBackend
from arena.box.backend import Backend, shortfall
from arena.errors import BadInput, SetupError

_lock = threading.Lock()


@dataclass(frozen=True)
class BackendChoice:
    """Plain data, so that a pool can send it to its workers. Each finds out for itself what its machine can run."""

    name: str
    image: str
    runtime: str
    cgroups: bool

    def candidates(self) -> list[Backend]:
        """The back ends that this choice allows, best first."""
        docker = [] if self.name == "namespace" else [_docker(self.image, self.runtime)]
        return docker if self.name == "docker" else [_namespace(cgroups=self.cgroups), *docker]

    def usable(self) -> Backend:
        """The first candidate whose prerequisites are met."""
        with _lock:
            return _first_usable(self)


def choose_backend(
    name: str | BackendChoice | None = None, image: str | None = None, runtime: str | None = None
) -> BackendChoice:
    """Whatever is not given comes from its `ARENA_` variable."""
    if isinstance(name, BackendChoice):
        return name
    name = (name or os.environ.get("ARENA_BACKEND", "")).strip().lower() or "auto"
    image, runtime = image or os.environ.get("ARENA_IMAGE", ""), runtime or os.environ.get("ARENA_RUNTIME", "")
    if name not in ("auto", "namespace", "docker"):
        raise BadInput(f"There is no back end {name!r}. Set `backend` or ARENA_BACKEND to auto, namespace or docker.")
    if name == "namespace" and (image or runtime):
        raise BadInput("--image and --runtime are for Docker. Leave them out, or use --backend docker.")
    cgroups = os.environ.get("ARENA_CGROUPS", "").lower() not in ("off", "0", "false", "no")
    return BackendChoice("docker" if image or runtime else name, image, runtime, cgroups)


@cache
def _first_usable(choice: BackendChoice) -> Backend:
    reasons = []
    for backend in choice.candidates():
        if not (missing := shortfall(backend.prerequisites())):
            return backend
        reasons.append(f"The {backend.name} back end lacks:\n{missing}")
    raise SetupError("\n".join(["This machine cannot run boxes yet.", *reasons]))


_namespace = cache(NamespaceBackend)


@cache
def _docker(image: str, runtime: str) -> Backend:
    from arena.backends.docker.backend import DockerBackend  # The engine's library is slow to import.

    return DockerBackend(image, runtime)
