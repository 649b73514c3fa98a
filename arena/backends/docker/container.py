"""One box's container. It ends, and the engine removes it, as soon as the connection to its input closes."""

import contextlib
import os
import socket
import struct
import sys
import time
from typing import Any

from docker import APIClient
from docker.errors import DockerException
from docker.types import LogConfig

from arena.backends.docker.program import COMMAND, program
from arena.backends.namespace.scratch import SPARE_DISK
from arena.box import channel, limits
from arena.errors import BoxError, BoxWrecked

LABEL = "threat-arena.owner"
# The supervisor needs these to mount the image and to map ids, and then gives them up. Docker's seccomp profile allows
# namespaces and chroot only to a container that starts with the last two.
SET_UP_CAPABILITIES = ["SETFCAP", "SETGID", "SETUID", "SYS_ADMIN", "SYS_CHROOT"]
SUPERVISOR_BYTES = 64 << 20
_FRAME = struct.Struct(">BxxxI")
_STDOUT = 1


class Container:
    slowdown = 1

    def __init__(self, engine: APIClient, image: str, runtime: str) -> None:
        self._engine = engine
        self.read_line = channel.Lines(self._read_frame).read
        self._id = engine.create_container(
            image,
            entrypoint=COMMAND,
            user="0",
            working_dir="/",
            environment={"TZ": "UTC0", "ARENA_BOX_FILES": os.environ.get("ARENA_BOX_FILES", "")},
            volumes=[str(SPARE_DISK)],  # For the box's files, on a kernel that cannot keep them in memory.
            labels={LABEL: str(os.getpid())},
            stdin_open=True,
            network_disabled=True,
            healthcheck={"test": ["NONE"]},
            host_config=_isolation(engine, runtime),
            use_config_proxy=False,  # Proxy settings can hold passwords.
        )["Id"]
        self._unsent = program()
        self._deadline = 0.0
        try:
            self._stream: Any = engine.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            self._socket = getattr(self._stream, "_sock", self._stream)  # Over TLS and SSH it is already a socket.
            engine.start(self._id)
        except BaseException:
            self._remove()
            raise

    def send(self, data: bytes, timeout_s: float) -> None:
        data, self._unsent = self._unsent + data, b""
        self._deadline = time.monotonic() + timeout_s
        self._socket.settimeout(timeout_s)
        self._socket.sendall(data)

    def send_aside(self, data: bytes) -> None:
        self._socket.sendall(data)

    def why_lost(self) -> BoxError:
        """A box can reach its supervisor only through the memory that they share."""
        ending = {"container": self._id, "event": ["oom", "die"]}
        try:
            with contextlib.closing(self._engine.events(1, int(time.time()) + 5, ending, decode=True)) as events:
                first = next(events, None)
        except (DockerException, OSError):
            return BoxError("The Docker engine has stopped answering.")
        if first and first["Action"] == "oom":
            return BoxWrecked("The box has used up its memory.")
        return BoxError("Something outside the box has ended its container.")

    def why_silent(self) -> BoxError:
        return BoxError("The box's supervisor stopped answering.")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._stream.close()
        self._socket.close()
        self._remove()

    def _read_frame(self) -> bytes:
        while True:
            stream, size = _FRAME.unpack(self._read(_FRAME.size))
            content = self._read(size)
            if stream == _STDOUT and content:
                return content
            sys.stderr.write(content.decode(errors="replace"))

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if time.monotonic() > self._deadline:
                raise TimeoutError
            if not (chunk := self._socket.recv(size - len(data))):
                raise EOFError
            data += chunk
        return data

    def _remove(self) -> None:
        with contextlib.suppress(DockerException, OSError):  # The engine may have auto-removed it already.
            self._engine.remove_container(self._id, force=True, v=True)


def _isolation(engine: APIClient, runtime: str) -> Any:
    return engine.create_host_config(
        auto_remove=True,
        runtime=runtime or None,
        init=False,
        network_mode="none",
        ipc_mode="private",
        cap_drop=["ALL"],
        cap_add=SET_UP_CAPABILITIES,
        # Docker's AppArmor and SELinux profiles refuse every mount. The box itself is refused all that they would
        # refuse. An engine may set no-new-privileges by default, and sudo would then fail.
        security_opt=["apparmor=unconfined", "label=disable", "no-new-privileges=false"],
        pids_limit=limits.PROCESSES + 1,
        mem_limit=limits.MEMORY_BYTES + SUPERVISOR_BYTES,
        memswap_limit=limits.MEMORY_BYTES + SUPERVISOR_BYTES,
        nano_cpus=limits.CORES * 10**9,
        log_config=LogConfig(type="none"),
    )
