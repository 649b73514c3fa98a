"""The owner's handle on a box. The box lives exactly as long as the connection to its keeper."""

import contextlib
from typing import Any, Self

from pydantic import TypeAdapter

from arena.box import channel
from arena.box.channel import Output
from arena.box.launcher import connect_to_new_keeper
from arena.box.needs import require_needs
from arena.errors import BoxError, BoxWrecked
from grader.state import Query, Snapshot
from threats.machine import Machine

PATIENCE_S = 120.0
_SNAPSHOT = TypeAdapter(Snapshot)


class Box:
    def __init__(self, machine: Machine, query: Query, *, realtime: bool = False) -> None:
        """Start a box. `query` is what each `look` reports."""
        self._keeper = connect_to_new_keeper()
        try:
            self._ask("start", machine=machine, query=query, realtime=realtime)
        except BaseException as error:
            self.close()
            if isinstance(error, BoxError):
                require_needs()
            raise

    def run(self, command: str, timeout_s: float) -> Output:
        """Run a command in the box's lasting root shell."""
        return Output(**self._ask("run", PATIENCE_S + timeout_s, command=command, timeout_s=timeout_s))

    def tick(self) -> None:
        """Move the box's clock on by a minute, and wait for all that this sets off."""
        self._ask("tick")

    def look(self) -> Snapshot:
        return _SNAPSHOT.validate_python(self._ask("look"))

    def reboot(self) -> None:
        """End every process, boot, and let everything that is scheduled or hooked fire."""
        self._ask("reboot")

    def close(self) -> None:
        """Return once the box's processes are gone."""
        if not self._keeper.closed:
            with contextlib.suppress(BoxError):
                self._ask("stop", 10)
            self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, verb: str, patience_s: float = PATIENCE_S, /, **arguments: Any) -> Any:
        answer = None
        try:
            # A keeper whose box died between questions has left its last word to be read.
            with contextlib.suppress(ConnectionError):
                channel.send(self._keeper, {"verb": verb, **arguments})
            if not self._keeper.poll(patience_s):
                raise BoxWrecked("The box stopped answering.")
            answer = channel.receive(self._keeper)
        except (OSError, EOFError):
            raise BoxError("The box's keeper is gone.") from None
        finally:
            if answer is None:  # A late answer would be taken for that of the next question.
                self._keeper.close()
        if "wrecked" in answer:
            raise BoxWrecked(answer["wrecked"])
        if "failed" in answer:
            raise BoxError(f"The box's keeper failed ({answer['failed']}). Details are on the arena's standard error.")
        return answer["result"]
