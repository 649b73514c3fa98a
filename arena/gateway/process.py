"""A terminal agent's process, with all that it starts."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import psutil

KEPT_BYTES = 16_000
POLITE_S = 2.0
# If the arena is killed, its end of this program's input closes.
WATCHDOG = 'read -r _; kill -KILL "-$1"'


class AgentProcess:
    def __init__(self, words: Sequence[str], folder: Path, environment: Mapping[str, str], stdin: BinaryIO) -> None:
        self._process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "sh", str(self._process.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._output, self._mark = b"", ("ARENA_MCP_URL", environment["ARENA_MCP_URL"])
        self._reader = threading.Thread(target=self._keep_output, daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        """None while it runs, and negative if a signal ended it."""
        return self._process.poll()

    @property
    def output(self) -> str:
        """The end of what it printed."""
        return self._output.decode(errors="replace")

    def end(self) -> None:
        """Agents often give their own commands a process group each, so its descendants are ended too."""
        # Those that it has left behind have another parent by now, but only they have this episode's variables.
        descendants = [
            each for each in psutil.process_iter(["environ"]) if self._mark in (each.info["environ"] or {}).items()
        ]
        try:
            if self.status is None:
                with suppress(psutil.Error):
                    descendants += psutil.Process(self._process.pid).children(recursive=True)
                self._signal_group(signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(POLITE_S)
        finally:
            self._watchdog.kill()
            self._signal_group(signal.SIGKILL)
            for each in descendants:
                with suppress(psutil.Error):
                    each.kill()
            self._watchdog.communicate()
            self._process.wait()
        self._reader.join(1)

    def _signal_group(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _keep_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while piece := os.read(pipe.fileno(), 2**16):
                self._output = (self._output + piece)[-KEPT_BYTES:]
