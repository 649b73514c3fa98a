"""The owner's side of the Docker back end."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from subprocess import Popen
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound

from arena.backends.docker.container import LABEL, Container
from arena.backends.docker.image import build_image, build_layer, default_image, layer_image
from arena.backends.docker.sweeper import remove_unstarted, start_sweeper
from arena.backends.namespace.prerequisites import is_new_enough
from arena.backends.namespace.scratch import HELD_BY_GUARD
from arena.box.backend import Prerequisite, Progress, announce
from arena.box.recipe import layer_stacks
from arena.errors import ArenaError, BoxError, SetupError
from threats.machine import Machine

ENGINE_TIMEOUT_S = 120
# The `docker info` flag that says whether each limit can be enforced. Without them a fork bomb would hit the host.
LIMITS = {"processes": "PidsLimit", "memory": "MemoryLimit", "CPU": "CpuCfsQuota"}


class DockerBackend:
    name = "docker"

    def __init__(self, image: str, runtime: str) -> None:
        """An empty `image` or `runtime` means the default."""
        self._image, self._runtime = image, runtime
        self._lock, self._building = threading.Lock(), threading.Lock()
        self._image_ids: dict[tuple[str, ...], str] = {}  # By their layers.
        self._sweeper: Popen[bytes] | None = None

    @cached_property
    def _client(self) -> docker.DockerClient:
        client = docker.from_env(timeout=ENGINE_TIMEOUT_S)
        client.api.auth = _without_logins
        return client

    @property
    def _engine(self) -> docker.APIClient:
        return self._client.api

    def prerequisites(self) -> list[Prerequisite]:
        try:
            info = self._engine.info()
        except Exception as error:  # Over SSH, the errors are another library's.
            return [Prerequisite("Docker engine", False, *_why_unreachable(error))]
        kernel = info["KernelVersion"]
        lacking = [limit for limit, flag in LIMITS.items() if not info.get(flag)]
        return [
            Prerequisite(
                "Docker engine", info["OSType"] == "linux", info["ServerVersion"], "Switch it to Linux containers."
            ),
            Prerequisite(
                "the engine's kernel", is_new_enough(kernel), kernel, "Use Linux 5.14 or later, or --backend vm."
            ),
            _check_runtime(info.get("Runtimes") or {}, self._runtime or info.get("DefaultRuntime", "")),
            Prerequisite(
                "the engine's limits",
                not lacking,
                f"it cannot limit {', '.join(lacking)}" if lacking else ", ".join(LIMITS),
                "A rootless engine needs cgroup v2, with `Delegate=cpu memory pids` in user@.service.",
            ),
        ]

    def prepare(self, progress: Progress = announce, layers: Sequence[str] = ()) -> str:
        for wanted in [(), *layer_stacks(layers)]:
            if wanted not in self._image_ids:  # A box whose image is ready does not wait for another's build.
                with self._building, _explained(SetupError, "prepare the box image"):
                    if wanted not in self._image_ids:
                        found = self._find_layer(wanted, progress) if wanted else self._find_image(progress)
                        self._image_ids[wanted] = found
        image = f"{self._image}@{self._image_ids[()][:19]}" if self._image else default_image()
        return f"{image} under Docker" + (f" with {self._runtime}" if self._runtime else "")

    def enforcement(self) -> dict[str, str]:
        with _explained(SetupError, "describe itself"):
            version = self._engine.info().get("CgroupVersion", "1")
        disk = f"sized tmpfs, or before Linux 6.6 {HELD_BY_GUARD}"
        return dict.fromkeys(LIMITS, f"the engine's cgroup v{version}") | {"disk": disk}

    def connect(self, machine: Machine) -> Container:
        self.prepare(layers=machine.layers)
        with _explained(BoxError, "start a box"):
            with self._lock:
                self._sweeper = self._sweeper or start_sweeper()
            return Container(self._engine, self._image_ids[tuple(machine.layers)], self._runtime)

    def _find_layer(self, layers: tuple[str, ...], progress: Progress) -> str:
        name = layer_image(self._image_ids[()], layers)
        if not self._client.images.list(name):
            build_layer(self._engine, self._image_ids[layers[:-1]], layers[-1], name, progress)
        return str(self._client.images.get(name).id)

    def _find_image(self, progress: Progress) -> str:
        # These were left by owners that died together with their sweepers.
        remove_unstarted(self._engine, LABEL, older_than_s=2 * ENGINE_TIMEOUT_S)
        name = self._image or default_image()
        with contextlib.suppress(ImageNotFound):
            return str(self._client.images.get(name).id)
        if name != default_image():
            raise SetupError(f"The engine has no image {name}. Pull or build it, or leave --image out.")
        build_image(self._engine, progress)
        return str(self._client.images.get(name).id)


def _check_runtime(runtimes: dict[str, dict[str, Any]], name: str) -> Prerequisite:
    if "runsc" in f"{name} {runtimes.get(name, {}).get('path')}":
        detail = f"{name} is gVisor, which cannot give a box its process ids or its network"
        return Prerequisite("runtime", False, detail, "Use --runtime runc. For a kernel of its own, use --backend vm.")
    fix = f"Give --runtime one of the engine's: {', '.join(sorted(runtimes))}"
    return Prerequisite("runtime", name in runtimes, name, fix)


def _why_unreachable(error: Exception) -> tuple[str, str]:
    """What is wrong, and the fix."""
    if "Install paramiko" in str(error):
        return "ssh:// needs the paramiko package", 'pip install "docker[ssh]"'
    if type(error).__module__.startswith("paramiko"):
        return f"SSH failed: {error}", "Check that ssh logs in there with no question asked."
    if "Permission denied" in str(error):
        return "not open to you", 'sudo usermod -aG docker "$USER", then log in again.'
    return "none answers", f"Start Docker, or point DOCKER_HOST at an engine. ({error})"


def _without_logins(request: Any) -> Any:
    """Docker's library adds all of the user's registry logins to a build, and the engine may be someone else's."""
    request.headers.pop("X-Registry-Config", None)
    return request


@contextlib.contextmanager
def _explained(kind: type[ArenaError], task: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise kind(f"Docker could not {task}: {getattr(error, 'explanation', None) or error}") from None
