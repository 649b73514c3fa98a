"""The owner's side of the Docker back end."""

import contextlib
import threading
import time
from collections.abc import Iterator
from functools import cached_property

import docker
from docker.errors import DockerException, ImageNotFound

from arena.backends.docker.container import LABEL, Container
from arena.backends.docker.image import build_image, default_image
from arena.box.backend import Prerequisite, Progress
from arena.errors import ArenaError, BoxError, SetupError

ENGINE_TIMEOUT_S = 120
# The `docker info` flag that says whether each limit can be enforced. Without them a fork bomb would hit the host.
LIMITS = {"processes": "PidsLimit", "memory": "MemoryLimit", "CPU": "CpuCfsQuota"}


class DockerBackend:
    name = "docker"

    def __init__(self, image: str, runtime: str) -> None:
        """An empty `image` or `runtime` means the default."""
        self._image, self._runtime = image, runtime
        self._lock = threading.Lock()
        self._image_id = ""

    @cached_property
    def _client(self) -> docker.DockerClient:
        return docker.from_env(timeout=ENGINE_TIMEOUT_S)

    @property
    def _engine(self) -> docker.APIClient:
        return self._client.api

    def prerequisites(self) -> list[Prerequisite]:
        try:
            info = self._engine.info()
        except (DockerException, OSError) as error:
            if "Permission denied" in str(error):
                fix = 'sudo usermod -aG docker "$USER", then log in again.'
                return [Prerequisite("Docker engine", False, "not open to you", fix)]
            return [
                Prerequisite("Docker engine", False, "none answers", "Start Docker, or point DOCKER_HOST at an engine.")
            ]
        runtimes, runtime = sorted(info.get("Runtimes") or ()), self._runtime or info.get("DefaultRuntime", "")
        lacking = [limit for limit, flag in LIMITS.items() if not info.get(flag)]
        return [
            Prerequisite(
                "Docker engine", info["OSType"] == "linux", info["ServerVersion"], "Switch it to Linux containers."
            ),
            Prerequisite(
                "runtime", runtime in runtimes, runtime, f"Give --runtime one of the engine's: {', '.join(runtimes)}"
            ),
            Prerequisite(
                "the engine's limits",
                not lacking,
                f"it cannot limit {', '.join(lacking)}" if lacking else ", ".join(LIMITS),
                "A rootless engine needs cgroup v2, with `Delegate=cpu memory pids` in user@.service.",
            ),
        ]

    def prepare(self, progress: Progress = lambda _stage: None) -> str:
        with self._lock, _explained(SetupError, "prepare the box image"):
            if not self._image_id:
                self._remove_unstarted()
                self._image_id = self._find_image(progress)
        image = f"{self._image}@{self._image_id[:19]}" if self._image else default_image()
        return f"{image} under Docker" + (f" with {self._runtime}" if self._runtime else "")

    def enforcement(self) -> dict[str, str]:
        with _explained(SetupError, "describe itself"):
            version = self._engine.info().get("CgroupVersion", "1")
        disk = "rlimit on each file, and a check of the total ten times a second"
        return dict.fromkeys(LIMITS, f"the engine's cgroup v{version}") | {"disk": disk}

    def connect(self, hostname: str) -> Container:
        self.prepare()
        with _explained(BoxError, "start a box"):
            return Container(self._engine, self._image_id, self._runtime, hostname)

    def _find_image(self, progress: Progress) -> str:
        name = self._image or default_image()
        with contextlib.suppress(ImageNotFound):
            return str(self._client.images.get(name).id)
        if name != default_image():
            raise SetupError(f"The engine has no image {name}. Pull or build it, or leave --image out.")
        build_image(self._engine, progress)
        return str(self._client.images.get(name).id)

    def _remove_unstarted(self) -> None:
        """An owner that is killed between creating a container and starting it leaves one that Docker never removes."""
        for container in self._engine.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if container["Created"] < time.time() - 2 * ENGINE_TIMEOUT_S:
                with contextlib.suppress(DockerException):
                    self._engine.remove_container(container["Id"])


@contextlib.contextmanager
def _explained(kind: type[ArenaError], task: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise kind(f"Docker could not {task}: {getattr(error, 'explanation', None) or error}") from None
