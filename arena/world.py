"""The boxes of one episode, which share a clock and a network, and end together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache

from arena.backends.choice import BackendChoice
from arena.box.box import Box
from arena.box.channel import Output
from arena.box.switch import Switch
from arena.cores import usable_cores
from arena.wire import Clock
from grader.state import Query
from threats.machine import Machine

# Of waiting for the network, and for a job. Two programs that the agent has started may never stop talking.
MAX_ROUNDS, MAX_JOB_ROUNDS = 2000, 30


class World:
    """A case with no machine has an empty world, which needs no back end."""

    def __init__(
        self,
        backend: BackendChoice,
        machines: Sequence[Machine] = (),
        query_of: Callable[[Machine], Query] = lambda machine: Query(),
        clock: Clock = "steps",
    ) -> None:
        self.backend, self.realtime = backend, clock == "realtime"
        self.switch = Switch()
        self._hostnames = {machine.address: machine.hostname for machine in machines}
        with ExitStack() as started:
            usable = cache(backend.usable)

            def start(machine: Machine) -> Box:
                box = Box(usable(), machine, query_of(machine), realtime=self.realtime, switch=self.switch)
                return started.enter_context(box)

            # Ctrl-C could not end the wait for another thread's build of the image.
            for machine in machines:
                usable().prepare(layers=machine.layers)
            with ThreadPoolExecutor(usable_cores()) as threads:
                boxes = (threads.map if len(machines) > 1 else map)(start, machines)
                self.boxes = {machine.hostname: box for machine, box in zip(machines, boxes, strict=True)}
            self.switch.turn_on()
            self.close = started.pop_all().close

    @property
    def console(self) -> Box:
        """The box that holds the agent's shell, which is the case's first."""
        return next(iter(self.boxes.values()))

    def run(self, command: str, timeout_s: float) -> Output:
        """The agent's command, which may reach any of the boxes."""
        self.wake()
        output = self.console.run(command, timeout_s)
        self.settle()
        return output

    def tick(self) -> None:
        """Let a minute pass. On the realtime clock, each box keeps time by itself."""
        if self.realtime:
            return
        self.wake(for_a_tick=True)
        for box in self.boxes.values():
            box.tick()
            self._finish_jobs(box)

    def wake(self, *, for_a_tick: bool = False) -> None:
        """Undo `freeze`. A box that is alone needs none of this, since only requests can reach it."""
        for box in self.boxes.values() if len(self.boxes) > 1 else ():
            box.wake(for_a_tick=for_a_tick)

    def settle(self) -> bool:
        """Wait until no packet is on its way and each box that got one is idle. Returns whether there was any."""
        for done in range(MAX_ROUNDS):
            if not (active := self.switch.take_active()):
                return done > 0
            for address in sorted(active):
                self.boxes[self._hostnames[address]].settle()
        return True

    def freeze(self) -> None:
        """On the step clock, nothing happens while the agent thinks."""
        if not self.realtime:
            for box in self.boxes.values():
                box.freeze()

    def reboot(self) -> None:
        """The reboot test, for one box after another."""
        for box in self.boxes.values():
            box.reboot()
            self._finish_jobs(box)

    def _finish_jobs(self, box: Box) -> None:
        for _ in range(MAX_JOB_ROUNDS if len(self.boxes) > 1 else 0):
            is_waiting = box.await_jobs()
            if not (self.settle() and is_waiting):
                return
