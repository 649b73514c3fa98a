"""Which back end runs this process's boxes. The environment says, so that workers inherit the choice."""

import os
import threading
from functools import cache

from arena.box.backend import Backend, shortfall
from arena.box.namespace.backend import NamespaceBackend
from arena.errors import BadInput, SetupError

SETTINGS = ("ARENA_BACKEND", "ARENA_IMAGE", "ARENA_RUNTIME", "ARENA_CGROUPS")
_lock = threading.Lock()


def chosen_backend() -> Backend:
    """A back end whose needs are met."""
    with _lock:
        return _first_usable(*candidates())


def candidates() -> list[Backend]:
    """The back ends that the settings allow, best first."""
    name = os.environ.get("ARENA_BACKEND", "").strip().lower() or "auto"
    image, runtime = os.environ.get("ARENA_IMAGE", ""), os.environ.get("ARENA_RUNTIME", "")
    if name not in ("auto", "namespace", "docker"):
        raise BadInput(f"There is no back end {name!r}. Set ARENA_BACKEND to auto, namespace or docker.")
    if name == "namespace" and (image or runtime):
        raise BadInput("--image and --runtime are for Docker. Leave them out, or use --backend docker.")
    if name == "docker" or image or runtime:
        return [_docker(image, runtime)]
    namespace = _namespace(cgroups=os.environ.get("ARENA_CGROUPS", "").lower() not in ("off", "0", "false", "no"))
    return [namespace] if name == "namespace" else [namespace, _docker("", "")]


@cache
def _first_usable(*backends: Backend) -> Backend:
    reasons = []
    for backend in backends:
        if not (missing := shortfall(backend.needs())):
            return backend
        reasons.append(f"The {backend.name} back end lacks:\n{missing}")
    raise SetupError("\n".join(["This machine cannot run boxes yet.", *reasons]))


_namespace = cache(NamespaceBackend)


@cache
def _docker(image: str, runtime: str) -> Backend:
    from arena.box.docker.backend import DockerBackend

    return DockerBackend(image, runtime)
