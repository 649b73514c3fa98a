"""One box's container. It ends, and the engine removes it, as soon as the connection to its input closes."""

import contextlib
import os
import re
import secrets
import socket
import struct
import sys
import time
from typing import Any

from docker import APIClient
from docker.errors import DockerException
from docker.types import LogConfig

from arena.backends.docker.program import COMMAND, program
from arena.backends.docker.seal import KEY_BYTES, SEAL_BYTES, Seal
from arena.box import channel, limits
from arena.errors import BoxError, BoxWrecked
from threats.machine import Machine

LABEL = "threat-arena.owner"
# The supervisor needs these to make eth0, to load its filter without no_new_privs, and to drop capabilities. It drops
# them before anything is planted.
SET_UP_CAPABILITIES = ("MKNOD", "NET_ADMIN", "SETPCAP", "SYS_ADMIN")
# Setting MaskedPaths replaces Docker's default list, so this repeats the defaults before adding to them.
MASKED = [
    *("/proc/acpi", "/proc/asound", "/proc/interrupts", "/proc/kcore", "/proc/keys", "/proc/latency_stats"),
    *("/proc/sched_debug", "/proc/scsi", "/proc/timer_list", "/proc/timer_stats", "/sys", "/proc/cmdline"),
    *("/proc/1/mem", "/proc/1/task/1/mem", "/proc/1/maps"),
]
_FRAME = struct.Struct(">BxxxI")
_PACKET = re.compile(channel.PACKET + rb"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?\n")
_STDOUT = 1
_ENDED_FROM_OUTSIDE = ("0", "137")  # Its input was closed, or it got SIGKILL with no `oom` event before that.
_GVISOR_THREADS_PER_PROCESS = 8  # Under gVisor, the pids limit counts host threads, not the processes in the box.


class Container:
    def __init__(self, engine: APIClient, image: str, runtime: str, machine: Machine) -> None:
        self._engine, self._has_peers = engine, bool(machine.peers)
        self._lines = channel.Lines(self._read_frame)
        self._id = engine.create_container(
            image,
            entrypoint=COMMAND,
            hostname=machine.hostname,
            user="0",
            working_dir="/",
            environment={"TZ": "UTC0"},
            labels={LABEL: str(os.getpid())},
            stdin_open=True,
            network_disabled=True,  # Otherwise /etc/hosts is a mount, which cannot be replaced.
            healthcheck={"test": ["NONE"]},
            host_config=_isolation(engine, runtime),
            use_config_proxy=False,  # Proxy settings can hold passwords.
        )["Id"]
        key = secrets.token_bytes(KEY_BYTES)
        self._seal = Seal(key)
        self._unsent = program() + key
        self._deadline = 0.0
        try:
            self._stream: Any = engine.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            self._socket = getattr(self._stream, "_sock", self._stream)  # Over TLS and SSH it is already a socket.
            engine.start(self._id)
        except BaseException:
            self._remove()
            raise

    def send(self, data: bytes, timeout_s: float) -> None:
        self._seal.record_request(data)
        data, self._unsent = self._unsent + data, b""
        self._deadline = time.monotonic() + timeout_s
        self._socket.settimeout(timeout_s)
        self._socket.sendall(data)

    def send_aside(self, data: bytes) -> None:
        self._socket.sendall(data)

    def read_line(self) -> bytes:
        line = self._lines.read()
        if self._has_peers and _PACKET.fullmatch(line):  # It needs no seal, since the box may send what it likes.
            return line
        seal, answer = line[:SEAL_BYTES], line[SEAL_BYTES:]
        if secrets.compare_digest(seal, self._seal.sign(answer)):
            return answer
        # A dying supervisor may not have signed our last request. Its message may also be forged, so do not parse it.
        final_message = re.match(rb'{"wrecked": "([\w .,\']{1,200})"', answer)
        raise BoxWrecked(
            final_message[1].decode() if final_message else "Something in the box has written to its init's pipes."
        )

    def why_lost(self) -> BoxError:
        ending = {"container": self._id, "event": ["oom", "die"]}
        try:
            with contextlib.closing(self._engine.events(1, int(time.time()) + 5, ending, decode=True)) as events:
                first = next(events, None)
        except (DockerException, OSError):
            return BoxError("The Docker engine has stopped answering.")
        if first and first["Actor"]["Attributes"].get("exitCode") not in _ENDED_FROM_OUTSIDE:
            return BoxWrecked("The box's init has died.")
        return BoxError("Something outside the box has ended its container.")

    def why_silent(self) -> BoxError:
        """A starved supervisor says so itself. One that sleeps has had a message taken from its pipes."""
        with contextlib.suppress(DockerException, OSError, ValueError):
            state = self._engine.inspect_container(self._id)["State"]
            states = dict(self._engine.top(self._id, "-o pid,stat")["Processes"])
            if not state["Paused"] and states.get(str(state["Pid"]), "").startswith("S"):
                return BoxWrecked("The box stopped answering.")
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
            sys.stderr.write(content.decode(errors="replace"))  # Only Python's own start-up errors reach stderr.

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
    config = engine.create_host_config(
        auto_remove=True,
        runtime=runtime or None,
        init=False,
        network_mode="none",
        ipc_mode="private",
        sysctls={"net.ipv4.ip_unprivileged_port_start": "0"},
        cap_drop=["ALL"],
        cap_add=[*limits.CAPABILITIES, *SET_UP_CAPABILITIES],
        device_cgroup_rules=["c 10:200 rwm"],
        security_opt=["no-new-privileges=false"],  # An engine may set it by default, and sudo would then fail.
        pids_limit=limits.PROCESSES * (_GVISOR_THREADS_PER_PROCESS if runtime.startswith("runsc") else 1),
        mem_limit=limits.MEMORY_BYTES,
        memswap_limit=limits.MEMORY_BYTES,
        nano_cpus=limits.CORES * 10**9,
        tmpfs={"/dev/shm": f"exec,size={limits.BYTES_PER_FILE},nr_inodes={limits.FILE_COUNT}"},
        log_config=LogConfig(type="none"),
    )
    config["MaskedPaths"] = MASKED
    return config
