"""The boxes of one episode, which share a clock and end together."""

from collections.abc import Sequence
from contextlib import ExitStack

from arena.backends.choice import BackendChoice
from arena.box.box import Box
from arena.wire import Clock
from grader.state import Query
from threats.machine import Machine

NOTHING = Query()


class World:
    """A case with no machine has an empty world, which needs no back end."""

    def __init__(
        self,
        backend: BackendChoice,
        machines: Sequence[Machine] = (),
        query: Query = NOTHING,
        clock: Clock = "steps",
    ) -> None:
        self.backend, self.realtime = backend, clock == "realtime"
        with ExitStack() as started:
            self.boxes = {
                machine.hostname: started.enter_context(Box(backend.usable(), machine, query, realtime=self.realtime))
                for machine in machines
            }
            self.close = started.pop_all().close

    @property
    def console(self) -> Box:
        """The box that holds the agent's shell, which is the case's first."""
        return next(iter(self.boxes.values()))

    def tick(self) -> None:
        """Let a step's minute pass. On the realtime clock, each box keeps time by itself."""
        if not self.realtime:
            for box in self.boxes.values():
                box.tick()

    def freeze(self) -> None:
        """On the step clock, nothing happens while the agent thinks."""
        if not self.realtime:
            for box in self.boxes.values():
                box.freeze()

    def reboot(self) -> None:
        for box in self.boxes.values():
            box.reboot()
