"""Builds one box and does what its owner asks, until the owner hangs up."""

import contextlib
import os
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from arena.box import channel
from arena.box.keeper.clock import Clock
from arena.box.keeper.events import Events
from arena.box.keeper.files import Files
from arena.box.keeper.init import Init
from arena.box.keeper.inspector import Inspector
from arena.box.keeper.manager_socket import ManagerSocket
from arena.box.keeper.network import Network
from arena.box.keeper.planting import plant
from arena.box.keeper.processes import Processes
from arena.box.keeper.reboot import reboot
from arena.box.keeper.sandbox import Sandbox, mount_root
from arena.box.keeper.services import Services
from arena.box.keeper.shell import Shell
from arena.box.keeper.system import System
from arena.errors import BoxWrecked
from grader.state import Query
from threats.machine import File, Job, Start


class Keeper:
    def __init__(self, owner: Connection, syscall_filter: bytes) -> None:
        self._owner, self._syscall_filter = owner, syscall_filter
        self._events = Events()
        self._request: dict[str, Any] | None = None
        self._keep_time: Callable[[], float | None] = lambda: None
        self._verbs: dict[str, Callable[..., object]] = {"start": self._start, "stop": lambda: None}
        self._events.watch(owner.fileno(), self._receive)

    def serve(self) -> None:
        while True:
            answer: dict[str, object]
            try:
                while self._request is None:
                    self._events.pump(self._keep_time())
                answer = {"result": self._verbs[self._request.pop("verb")](**self._request)}
            except BoxWrecked as wreck:
                answer = {"wrecked": str(wreck)}
            except Exception as error:
                traceback.print_exc()
                answer = {"failed": type(error).__name__}
            with contextlib.suppress(OSError):
                channel.send(self._owner, answer)
            self._request = None
            if "result" not in answer:
                return

    def _receive(self) -> None:
        try:
            self._request = channel.receive(self._owner)
        except (EOFError, OSError):
            os._exit(0)  # At once, even in the middle of a command. The box dies with its keeper.

    def _start(self, machine: dict[str, Any], query: dict[str, Any], realtime: bool) -> None:
        events = self._events
        files = Files(mount_root())
        plant(files, [File(**file) for file in machine["files"]])
        network = Network(machine["address"])
        sandbox = Sandbox(machine["hostname"], self._syscall_filter)
        network.step_outside(machine["outside_ports"])
        init = Init(sandbox.to_init, events)
        system = System(machine["hostname"], files, events, init, Processes(sandbox.init_pid, events))
        services = Services(system)
        ManagerSocket(system, services)
        for start in (Start(**start) for start in machine["starts"]):
            if start.unit:
                services.start(start.unit, start.pid)
            else:
                system.run([start.program], start.user, pid=start.pid)
        jobs = [Job(**job) for job in machine["jobs"]]
        clock = Clock(system, services, network, jobs, realtime)
        clock.hold_sleeps()
        shell = Shell(system, clock.keep_real_time)
        self._keep_time = clock.keep_real_time

        def stop() -> None:
            events.forget(sandbox.to_init.fileno())
            self._keep_time = lambda: None
            sandbox.close()

        self._verbs = {
            "run": shell.run,
            "tick": clock.tick,
            "look": Inspector(system, network, Query(**query)).look,
            "reboot": lambda: reboot(system, services, clock, jobs),
            "stop": stop,
        }
