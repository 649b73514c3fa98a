"""The box's own time. A tick is a minute: sleeps run out, services restart and scheduled jobs run."""

import math
import re
import signal
import time

from arena.box import limits
from arena.box.supervisor.cron import CronJob, at_jobs, cron_jobs
from arena.box.supervisor.proc_folder import Entry
from arena.box.supervisor.services import Services
from arena.box.supervisor.system import CRON_INFO, HIDDEN_SHELL, System
from threats.machine import Job

HOLD, WAKE = signal.SIGURG, signal.SIGWINCH  # See guest/sleep.c.
TICK = 61  # A compiled program that handles this signal gets it each minute.
_SPAN = re.compile(r"([0-9]{0,12}\.?[0-9]{1,12})([smhd]?)")
_SECONDS_PER = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


class Clock:
    def __init__(self, system: System, services: Services, realtime: bool) -> None:
        self._system, self._services = system, services
        self._wake_at: dict[int, float] = {}
        self._next_real_tick = time.monotonic() + limits.REALTIME_TICK_S if realtime else None

    def keep_real_time(self) -> float | None:
        """In real-time mode, tick if one is due and return the seconds until the next. Otherwise return None."""
        if self._next_real_tick is None:
            return None
        if time.monotonic() >= self._next_real_tick:
            self.tick()
            self._next_real_tick = time.monotonic() + limits.REALTIME_TICK_S
        return max(self._next_real_tick - time.monotonic(), 0.001)

    def tick(self) -> None:
        system = self._system
        self.hold_sleeps()
        system.minute += 1
        system.wall_clock.go_to(system.minute)
        system.cron_jobs.clear()
        self._services.tick()
        table = self.wake_sleeps(system.minute)
        if system.processes.is_working("/usr/sbin/cron", table):
            self.run_cron([job for job in cron_jobs(system) if job.is_due(system.minute)])
        if system.processes.is_working("/usr/sbin/atd", table):
            self.run_at_jobs(system.wall_clock.start // 60 + system.minute)
        self.hold_sleeps()

    def hold_sleeps(self) -> dict[int, Entry]:
        """Make every background `sleep` wait for ticks, so that an agent's thinking time changes nothing."""
        processes = self._system.processes
        table = processes.background()
        self._wake_at = {pid: minute for pid, minute in self._wake_at.items() if pid in table}
        for pid, entry in table.items():
            if entry.name == "sleep" and pid not in self._wake_at:
                processes.signal(pid, HOLD)
                self._wake_at[pid] = self._system.minute + _seconds(processes.arguments(pid)[1:]) / 60
        return table

    def wake_sleeps(self, until_minute: float) -> dict[int, Entry]:
        processes = self._system.processes
        table = self.hold_sleeps()
        # Sort by parent for a repeatable order: sleeps that start at the same moment get their pids in any order.
        for pid in sorted(self._wake_at, key=lambda pid: table[pid].parent):
            if self._wake_at[pid] <= until_minute:
                processes.signal(pid, WAKE)
                processes.settle()
        for pid, entry in table.items():
            if entry.handled >> (TICK - 1) & 1 and not entry.handled >> (TICK - 2) & 1:  # Some programs handle all.
                processes.signal(pid, TICK)
                processes.settle()
        return table

    def run_cron(self, jobs: list[CronJob]) -> None:
        for job in jobs:
            shell = job.environment.get("SHELL", "/bin/sh")
            if pid := self._system.run([shell, "-c", job.command], job.user, environment=job.environment):
                self._system.log(f"CRON[{pid}]", f"({job.user}) CMD ({job.command})", CRON_INFO)
                self._system.cron_jobs.append(pid)
                self._system.await_jobs()

    def run_at_jobs(self, until_minute: float) -> None:
        for path, minute in at_jobs(self._system.files):
            if minute <= until_minute:
                self._system.run(["/bin/sh", "-c", '. "$0"', path])
                self._system.files.remove(path)

    def run_outside_jobs(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._system.run(HIDDEN_SHELL, job.user, environment={"JOB": job.command})


def _seconds(arguments: list[str]) -> float:
    spans = [_SPAN.fullmatch(argument) for argument in arguments]
    return sum(float(span[1]) * _SECONDS_PER[span[2]] if span else math.inf for span in spans)
