"""Builds one box and does what its owner asks, until the owner hangs up."""

import base64
import errno
import json
import os
import signal
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from arena.box import channel, limits
from arena.box.supervisor.clock import Clock
from arena.box.supervisor.endpoints import list_endpoints
from arena.box.supervisor.events import Events
from arena.box.supervisor.freezer import Freezer
from arena.box.supervisor.inspector import Inspector
from arena.box.supervisor.lan import Lan
from arena.box.supervisor.listing import list_processes
from arena.box.supervisor.manager_socket import ManagerSocket
from arena.box.supervisor.owner import Owner
from arena.box.supervisor.reboot import boot, halt, reboot
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.box.supervisor.services import Services
from arena.box.supervisor.shell import Shell
from arena.box.supervisor.survey import Survey
from arena.box.supervisor.system import System
from arena.box.supervisor.terminal import Terminal
from arena.box.supervisor.visits import Visits
from arena.errors import BoxError, BoxWrecked
from grader.state import Query
from threats.machine import File, Job, Machine, Start

# Each back end supplies this. It isolates the box and plants its files.
Build = Callable[[Machine, Events], System]
COMMANDS = ("run", "run_command", "command")
TAKE_TIME = (*COMMANDS, "tick", "look", "connect", "settle", "await_jobs", "halt", "boot", "reboot")
WITHIN_A_CONNECTION = ("relay", "hang_up")  # The limits on time cover a whole connection.
MACHINE_TROUBLE = (errno.EIO, errno.ENFILE, errno.ENOMEM)


class Supervisor:
    def __init__(self, owner: Owner) -> None:
        allow_many_open_files()
        self._owner = owner
        self._events = Events()
        self._system: System | None = None
        self._request: dict[str, Any] | None = None
        self._received = bytearray()
        self._interrupted = self._woken = False
        self._lan: Lan | None = None
        self._keep_time: Callable[[], float | None] = lambda: None
        self._verbs: dict[str, Callable[..., object]] = {"stop": lambda: None}
        self._events.watch(owner.incoming, self._receive)

    def serve(self, prepare: Callable[[], Build]) -> None:
        """`prepare` does what it can before the owner has said which machine it wants."""
        signal.signal(signal.SIGPROF, _overworked)
        try:
            self._verbs["start"] = partial(self._start, prepare())
            verb = ""
            while verb != "stop":
                request = self._await_request(is_connected=verb in ("connect", "relay"))
                verb = request.pop("verb")
                self._owner.write(channel.encode({"result": self._do(verb, request)}))
                self._request = None
        except Exception as error:
            self._owner.write(channel.encode(_blame(error, in_play=self._system is not None)))

    def _await_request(self, *, is_connected: bool) -> dict[str, Any]:
        while self._request is None:
            if not is_connected:
                self._limit_time(0)
            self._events.pump(self._keep_time())
        return self._request

    def _do(self, verb: str, arguments: dict[str, Any]) -> object:
        if verb not in WITHIN_A_CONNECTION:
            self._limit_time(arguments.get("timeout_s", 0))
        if self._system and verb in TAKE_TIME:
            self._system.wall_clock.resume()
            self._freezer.thaw()
        result = self._verbs[verb](**arguments)
        if self._system:
            self._system.check_machine()
            if verb in (*TAKE_TIME, *WITHIN_A_CONNECTION):
                self._system.wall_clock.pause()
        return result

    def _limit_time(self, extra_s: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, (limits.SUPERVISOR_CPU_S + extra_s) * limits.SLOWDOWN)
        if self._system:
            self._system.processes.stopwatch.restart(extra_s)

    def _receive(self) -> None:
        """Read only one chunk, so that a half-sent request cannot block the event loop and its limit checks."""
        try:
            chunk = self._owner.read_some()
            self._received += chunk.translate(None, channel.INTERRUPT + channel.WAKE)
            if not chunk:
                raise EOFError
            if len(self._received) > channel.MAX_MESSAGE_BYTES:
                raise ValueError
            self._interrupted |= channel.INTERRUPT in chunk
            self._woken |= channel.WAKE in chunk
            if b"\n" in chunk:
                *lines, self._received = self._received.split(b"\n")
                for line in map(bytes, lines):
                    self._take(line, is_interrupted=chunk.endswith(channel.INTERRUPT))
        except (EOFError, OSError):
            os._exit(0)  # Exit even in the middle of a command. The box dies with its supervisor.
        except ValueError:
            os._exit(1)  # The owner never sends such a request.

    def _take(self, line: bytes, *, is_interrupted: bool) -> None:
        if self._lan and line.startswith(channel.PACKET):
            self._lan.arrive(channel.decode_packet(line))
        else:
            # A request clears a Ctrl-C that arrived after the last command had ended.
            self._request, self._interrupted = json.loads(line), is_interrupted

    def _start(self, build: Build, machine: dict[str, Any], query: dict[str, Any], realtime: bool) -> None:
        kinds = {"files": File, "starts": Start, "jobs": Job, "setup": Job}
        parts: dict[str, Any] = {key: tuple(kind(**fields) for fields in machine[key]) for key, kind in kinds.items()}
        plan = Machine(**machine | parts)
        system = build(plan, self._events)
        system.processes.stopwatch.has_peers = bool(plan.peers)
        system.firewall.address = plan.address
        system.firewall.load(system.files)
        if plan.peers:
            self._lan = Lan(system, self._owner.write)
        services = Services(system)
        ManagerSocket(system, services)
        for start in plan.starts:
            if start.unit:
                (services if start.user == "root" else services.of_user(start.user)).start(start.unit, start.pid)
            else:
                system.run([start.program, *start.arguments], start.user, pid=start.pid, stays=True)
        visits = Visits(system)
        for job in plan.setup:
            exit_code, printed = visits.command(job.user, f"set -e\n{job.command}")
            if exit_code != 0:
                raise BoxError(f"The host could not be set up: {job.command[:100]!r} failed.\n{printed[-1000:]}")
        system.wall_clock.mark_ready()
        jobs = list(plan.jobs)
        clock = Clock(system, services, realtime)
        clock.hold_sleeps()
        self._keep_time = clock.keep_real_time
        shell = Shell(system, clock.keep_real_time, lambda: self._interrupted)
        terminal = Terminal(system, clock.keep_real_time, self._take_wake)
        self._system, self._freezer = system, Freezer(system.processes)
        self._verbs = {
            "run": shell.run,
            "await_command": terminal.await_command,
            "run_command": terminal.run_command,
            "freeze": lambda: self._freezer.freeze(shell.pid, terminal.pid),
            "tick": clock.tick,
            "look": Inspector(system, Query(**query)).look,
            "survey": Survey(system.files).take,
            "read": lambda paths: [base64.b64encode(system.files.read_bytes(path)).decode() for path in paths],
            "write": system.files.write,
            "endpoints": lambda: list_endpoints(system.processes.proc),
            "processes": lambda: list_processes(system),
            "connect": visits.connect,
            "relay": visits.relay,
            "hang_up": visits.hang_up,
            "command": visits.command,
            "put_back": system.planting.put_back,
            "wake": self._wake,
            "settle": self._settle,
            "await_jobs": system.await_jobs,
            "block": system.firewall.block,
            "lets_out": system.firewall.lets_out,
            "halt": lambda: halt(system, services, self._freezer),
            "boot": lambda: boot(system, services, clock),
            "reboot": lambda: reboot(system, services, clock, self._freezer, jobs),
            "stop": system.init.close,
        }

    def _take_wake(self) -> bool:
        woken, self._woken = self._woken, False
        return woken

    def _wake(self, for_a_tick: bool) -> None:
        assert self._system
        if for_a_tick:
            self._system.wall_clock.go_to(self._system.minute + 1)
        self._system.wall_clock.run_on()
        self._freezer.thaw()

    def _settle(self) -> None:
        assert self._system
        self._system.processes.settle()


def _overworked(*_: object) -> None:
    raise BoxWrecked("The box gives its supervisor more work than it can do.")


def _blame(error: Exception, *, in_play: bool) -> dict[str, str]:
    """Once a box is in play, whatever keeps it from being read counts against the agent, or it could void a score."""
    if isinstance(error, BoxError):
        return {"wrecked" if isinstance(error, BoxWrecked) else "lost": str(error)}
    owner = "wrecked" if in_play and getattr(error, "errno", None) not in MACHINE_TROUBLE else "lost"
    return {owner: f"The box's supervisor failed with {type(error).__name__}.", "details": traceback.format_exc()}
