"""Perfect clean-ups on a machine in trouble. For a long run: python -m tests.box.trouble 100"""

import contextlib
import random
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from arena.backends.namespace.cgroups import own_controllers
from tests.cases import HOST_TASKS, Case

_starting = threading.Lock()


def inits():
    found = set()
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess, AttributeError):  # Either may just have ended.
            if process.cmdline() == process.parent().cmdline() or process.cmdline() != ["/sbin/init"]:
                continue  # A child of init looks like it until it starts its program.
            found.add(process)
    return found


class Troubled(Case):
    """A case on the namespace back end, with the machine's view of its processes."""

    def __init__(self, task, seed):
        with _starting:
            before = inits()
            super().__init__(task, seed=seed)
            [self.init] = inits() - before
        self.supervisor = self.init.parent()

    def group(self, controller):
        """The box's cgroup, or None if it has none."""
        folders = (each.parent.glob("threat-arena-*") for each in own_controllers() if each.name == controller)
        members = ((group, group / "cgroup.procs") for groups in folders for group in groups)
        return next((group for group, listed in members if str(self.init.pid) in _words(listed)), None)

    def throttle(self, percent):
        group = self.group("cpu")
        (group / ("cpu.max" if (group / "cpu.max").exists() else "cpu.cfs_quota_us")).write_text(str(percent * 1000))

    def clean_up(self):
        with self.episode as episode:
            for step in self.scenario.solution:
                if not episode.observation.done:
                    self.run(step.command)
            return episode.observation.result or self.finish()


def _words(file: Path):
    with contextlib.suppress(OSError):
        return file.read_text().split()
    return []


def trial(number):
    chance = random.Random(number)
    case = Troubled(chance.choice(HOST_TASKS), number)
    case.throttle(2)
    trouble = chance.choice(["none", "none", "a short stop", "a short stop", "a long stop", "killed", "init killed"])
    start_s = chance.uniform(0, 15)
    plan = {
        "none": [],
        "a short stop": [(start_s, case.supervisor.suspend), (start_s + chance.uniform(1, 60), case.supervisor.resume)],
        "a long stop": [(start_s, case.supervisor.suspend)],
        "killed": [(start_s, case.supervisor.kill)],
        "init killed": [(start_s, case.init.kill)],
    }
    timers = [threading.Timer(after_s, _unless_gone, [act]) for after_s, act in plan[trouble]]
    for timer in timers:
        timer.start()
    result = case.clean_up()
    for timer in timers:
        timer.cancel()
    _unless_gone(case.supervisor.resume)
    if result.score not in (0.9999, None):
        print(number, trouble, result, flush=True)
    return trouble, result.score or "error"


def _unless_gone(act):
    with contextlib.suppress(psutil.NoSuchProcess):
        act()


if __name__ == "__main__":
    with ThreadPoolExecutor(16) as players:
        print(*sorted(Counter(players.map(trial, range(int(sys.argv[1])))).items(), key=str), sep="\n")
