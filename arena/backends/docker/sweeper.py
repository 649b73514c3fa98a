"""Removes the containers that an owner had created but not started when it died. Docker removes only started ones."""

import contextlib
import os
import subprocess
import sys
import time

import docker
from docker.errors import DockerException

from arena.backends.docker.container import LABEL
from arena.backends.environment import python_path

# The engine may still be creating one for a request that the owner sent just before it died.
PAUSES_S = (0, 2, 8)


def start_sweeper() -> subprocess.Popen[bytes]:
    """Only a shell waits for this process to end, which it sees when its input closes."""
    sweep = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
    return subprocess.Popen(
        ["sh", "-c", 'read -r _; exec "$@"', "sh", *sweep],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | python_path(),
        start_new_session=True,
    )


def remove_unstarted(engine: docker.APIClient, label: str, older_than_s: float | None = None) -> None:
    for container in engine.containers(all=True, filters={"label": label, "status": "created"}):
        if older_than_s is None or container["Created"] < time.time() - older_than_s:
            with contextlib.suppress(DockerException):
                engine.remove_container(container["Id"], v=True)


if __name__ == "__main__":
    for pause_s in PAUSES_S:
        time.sleep(pause_s)
        remove_unstarted(docker.from_env().api, f"{LABEL}={sys.argv[1]}")
