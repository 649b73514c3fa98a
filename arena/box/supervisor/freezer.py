"""Between steps, stops what the agent has left running, so that nothing happens while it thinks."""

import signal

from arena.box.supervisor.processes import Processes


class Freezer:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._planted = set(processes.table())  # These wait only in `sleep`, which follows the box's clock.
        self._frozen: list[int] = []

    def freeze(self, shell: int | None, terminal: int | None) -> None:
        """A person's jobs are left alone, since their bash would report each as stopped."""
        for pid, entry in self._processes.recent_table().items():
            is_spared = pid in self._planted or pid == shell or entry.session == terminal
            if not is_spared and entry.name != "sleep" and entry.state != "T":
                self._processes.signal(pid, signal.SIGSTOP)
                self._frozen.append(pid)

    def forget(self) -> None:
        """They have been ended, and others may get their pids."""
        self._frozen.clear()

    def thaw(self) -> None:
        """`su` stops itself if it has seen its child stopped. So children go first, and it may go twice."""
        stopped, self._frozen = self._frozen, []
        for _ in range(2):
            if stopped:
                for pid in reversed(stopped):
                    self._processes.signal(pid, signal.SIGCONT)
                self._processes.settle()
                table = self._processes.recent_table()
                stopped = [pid for pid in stopped if pid in table and table[pid].state == "T"]
