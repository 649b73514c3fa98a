"""Builds one box and does what its owner asks, until the owner hangs up."""

import base64
import json
import os
import traceback
from collections.abc import Callable
from typing import Any

from arena.box import channel
from arena.box.supervisor.clock import Clock
from arena.box.supervisor.events import Events
from arena.box.supervisor.inspector import Inspector
from arena.box.supervisor.listing import list_processes
from arena.box.supervisor.manager_socket import ManagerSocket
from arena.box.supervisor.owner import Owner
from arena.box.supervisor.reboot import reboot
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.box.supervisor.services import Services
from arena.box.supervisor.shell import Shell
from arena.box.supervisor.system import System
from arena.errors import BoxWrecked
from grader.state import Query
from threats.machine import File, Job, Machine, Start

# Each back end supplies this. It isolates the box and plants its files.
Build = Callable[[Machine, Events], System]


class Supervisor:
    def __init__(self, owner: Owner, build: Build) -> None:
        allow_many_open_files()
        self._owner, self._build = owner, build
        self._events = Events()
        self._request: dict[str, Any] | None = None
        self._received = bytearray()
        self._interrupted = False
        self._keep_time: Callable[[], float | None] = lambda: None
        self._verbs: dict[str, Callable[..., object]] = {"start": self._start, "stop": lambda: None}
        self._events.watch(owner.incoming, self._receive)

    def serve(self) -> None:
        while True:
            answer: dict[str, object]
            verb = ""
            try:
                while self._request is None:
                    self._events.pump(self._keep_time())
                verb = self._request.pop("verb")
                answer = {"result": self._verbs[verb](**self._request)}
            except BoxWrecked as wreck:
                answer = {"wrecked": str(wreck)}
            except MemoryError:
                answer = {"wrecked": "The box holds more than its supervisor can take in."}
            except Exception as error:
                answer = {"failed": type(error).__name__, "details": traceback.format_exc()}
            self._owner.write(channel.encode(answer))
            self._request = None
            if "result" not in answer or verb == "stop":
                return

    def _receive(self) -> None:
        """Read only one chunk, so that a half-sent request cannot block the event loop and its limit checks."""
        try:
            chunk = self._owner.read_some()
            self._received += chunk.replace(channel.INTERRUPT, b"")
            if not chunk or len(self._received) > channel.MAX_MESSAGE_BYTES:
                raise EOFError
            # The next request clears a Ctrl-C that arrived after its command had ended.
            self._interrupted = chunk.endswith(channel.INTERRUPT)
            if self._received.endswith(b"\n"):
                self._request = json.loads(self._received)
                self._received.clear()
        except (EOFError, OSError, ValueError):
            os._exit(0)  # Exit even in the middle of a command. The box dies with its supervisor.

    def _start(self, machine: dict[str, Any], query: dict[str, Any], realtime: bool) -> None:
        kinds = {"files": File, "starts": Start, "jobs": Job}
        parts: dict[str, Any] = {key: tuple(kind(**fields) for fields in machine[key]) for key, kind in kinds.items()}
        plan = Machine(**machine | parts)
        system = self._build(plan, self._events)
        services = Services(system)
        ManagerSocket(system, services)
        for start in plan.starts:
            if start.unit:
                services.start(start.unit, start.pid)
            else:
                system.run([start.program], start.user, pid=start.pid)
        jobs = list(plan.jobs)
        clock = Clock(system, services, jobs, realtime)
        clock.hold_sleeps()
        self._keep_time = clock.keep_real_time
        self._verbs = {
            "run": Shell(system, clock.keep_real_time, lambda: self._interrupted).run,
            "tick": clock.tick,
            "look": Inspector(system, Query(**query)).look,
            "read": lambda paths: [base64.b64encode(system.files.read_bytes(path)).decode() for path in paths],
            "write": system.files.write,
            "processes": lambda: list_processes(system),
            "reboot": lambda: reboot(system, services, clock, jobs),
            "stop": system.init.close,
        }
