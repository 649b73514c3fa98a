"""The owner's handle on a box. The box lives exactly as long as the connection to its supervisor."""

import base64
import contextlib
import json
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from arena.box import channel, limits
from arena.box.backend import Backend
from arena.box.channel import Changes, ListedProcess, Output
from arena.box.switch import Switch
from arena.box.terminal import Terminal
from arena.errors import BoxError, BoxWrecked
from grader.state import Query, Snapshot
from threats.machine import Machine

TIMEOUT_S = limits.REAL_TIME_S + 10
# A connection is ended when its server has been silent for so long, or after so long in all, in the box's own time.
SILENCE_S, CONNECTION_S = 5.0, limits.BOX_TIME_S / 2
_CHANGES = TypeAdapter(Changes)
_LISTING = TypeAdapter(list[ListedProcess])


class Box(contextlib.AbstractContextManager["Box"]):
    def __init__(
        self, backend: Backend, machine: Machine, query: Query, *, realtime: bool = False, switch: Switch | None = None
    ) -> None:
        """Start a box. `query` is what each `look` reports, and `switch` leads to the machine's peers."""
        link = backend.connect(machine)
        self._supervisor = switch.plug_in(machine.address, link) if switch and machine.peers else link
        self._lost: BoxError | None = None
        self.timed_out = False  # Whether the latest connection ended because its server took too long.
        self._sending, self._asking = threading.Lock(), threading.RLock()
        self._snapshot = Snapshot({}, {}, [])
        self.terminal = Terminal(self._ask, lambda: self._send_aside(channel.WAKE))
        # Every file is followed, so that the list does not tell which are hostile.
        query = replace(query, followed=query.paths)
        try:
            self._ask("start", machine=machine, query=query, realtime=realtime)
        except BaseException as error:
            self.close()
            if isinstance(error, BoxWrecked):  # No agent has touched it yet.
                raise BoxError("The box died as it started. Run `arena doctor`.") from error
            raise

    def run(self, command: str, timeout_s: float) -> Output:
        """Run a command in the box's lasting root shell, or in a person's if it was typed there."""
        if command == self.terminal.held:
            return self.terminal.run(timeout_s)
        return Output(**self._ask("run", TIMEOUT_S + 2 * timeout_s, command=command, timeout_s=timeout_s))

    def interrupt(self) -> None:
        """Press Ctrl-C, from any thread. With no command running, it does nothing."""
        self._send_aside(channel.INTERRUPT)

    def processes(self) -> list[ListedProcess]:
        return _LISTING.validate_python(self._ask("processes"))

    def endpoints(self) -> frozenset[str]:
        """The TCP ports that it listens on, and the addresses that it talks to."""
        return frozenset(self._ask("endpoints"))

    def read(self, paths: Sequence[str]) -> list[bytes]:
        """The start of each regular file, and nothing for anything else."""
        return [base64.b64decode(content) for content in self._ask("read", paths=list(paths))]

    def survey(self) -> dict[str, str]:
        """A digest of each file and folder that has changed since the start, by its path."""
        return dict(self._ask("survey"))

    def write(self, path: str, text: str, *, append: bool) -> bool:
        """Whether it could be written."""
        return bool(self._ask("write", path=path, text=text, append=append))

    def command(self, user: str, command: str) -> tuple[int | None, str]:
        """Run it with /bin/sh, apart from the agent's shell. Returns its exit code, if it ended, and its output."""
        exit_code, printed = self._ask("command", user=user, command=command)
        return exit_code, printed

    def put_back(self, paths: Sequence[str]) -> None:
        """Plant again those of the machine's copies that are missing."""
        self._ask("put_back", paths=list(paths))

    @contextlib.contextmanager
    def connection(self, source: str, port: int, target: str = "") -> Iterator[socket.socket]:
        """A TCP connection from the outside address `source`, or else from the box to its peer `target`.

        `ConnectionRefusedError` says why it failed.
        """
        self.timed_out = False
        with contextlib.ExitStack() as ending:
            ending.callback(self._ask, "hang_up")
            ends = {"source": source, "target": target, "port": port}
            if failure := self._ask("connect", **ends, silence_s=SILENCE_S, limit_s=CONNECTION_S):
                raise ConnectionRefusedError(failure)
            near_end, far_end = map(ending.enter_context, socket.socketpair())
            ending.callback(ending.enter_context(ThreadPoolExecutor(1)).submit(self._relay, far_end).result)
            try:
                yield near_end
            finally:
                with contextlib.suppress(OSError):  # The client may have closed it.
                    near_end.shutdown(socket.SHUT_RDWR)

    def _relay(self, client: socket.socket) -> None:
        """Another thread delivers, or a client that answers a flood and this one would each wait for the other."""
        unsent, is_over = b"", False
        with client, ThreadPoolExecutor(1) as delivery:
            try:
                while not is_over:
                    with contextlib.suppress(BlockingIOError):
                        if not (chunk := client.recv(channel.CHUNK_BYTES, socket.MSG_DONTWAIT)):
                            return
                        unsent += chunk
                    data = base64.b64encode(unsent[: channel.CHUNK_BYTES]).decode()
                    answer, sent, is_over, self.timed_out = self._ask("relay", data=data)
                    unsent = unsent[sent:]
                    if answer:
                        delivery.submit(client.sendall, base64.b64decode(answer))
            except ConnectionResetError:
                return
            finally:
                with contextlib.suppress(OSError):
                    client.shutdown(socket.SHUT_RD)

    def tick(self) -> None:
        """Move the box's clock on by a minute, and wait for all that this sets off."""
        self._ask("tick")

    def freeze(self) -> None:
        """Stop what the agent has left running, until the next command, tick or look."""
        self._ask("freeze")

    def wake(self, *, for_a_tick: bool) -> None:
        """Undo `freeze`, so that its peers can use it. Before a tick its date moves on, since theirs may come first."""
        self._ask("wake", for_a_tick=for_a_tick)

    def settle(self) -> None:
        """Wait until it has dealt with every packet that it was sent."""
        self._ask("settle")

    def await_jobs(self) -> bool:
        """Wait for the jobs that cron has just started. Returns whether one may be waiting for a peer."""
        return bool(self._ask("await_jobs"))

    def block(self, networks: Sequence[str]) -> None:
        """Cut it off from these outside addresses, and from no others."""
        self._ask("block", networks=list(networks))

    def lets_out(self, target: str, port: int) -> bool:
        """Whether it could connect to that outside address."""
        return bool(self._ask("lets_out", target=target, port=port))

    def halt(self) -> None:
        self._ask("halt")

    def boot(self) -> None:
        self._ask("boot")

    def look(self) -> Snapshot:
        self._snapshot = _CHANGES.validate_python(self._ask("look")).applied_to(self._snapshot)
        return self._snapshot

    def reboot(self) -> None:
        """End every process, boot, and let everything that is scheduled or hooked fire."""
        self._ask("reboot")

    def close(self) -> None:
        """Return once the box's processes are gone. If another thread is waiting for an answer, it gets none."""
        if self._asking.acquire(blocking=False):
            with contextlib.suppress(BoxError):
                self._ask("stop", 10)
            self._asking.release()
        self._hang_up(BoxError("The box is closed."))

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send_aside(self, data: bytes) -> None:
        with self._sending, contextlib.suppress(OSError):
            if not self._lost:
                self._supervisor.send_aside(data)

    def _hang_up(self, why: BoxError) -> None:
        self.terminal.close()
        with self._sending:
            if not self._lost:
                self._lost = why
                self._supervisor.close()

    def _ask(self, verb: str, wait_s: float = TIMEOUT_S, /, **arguments: Any) -> Any:
        # If an onlooker's question found the box wrecked, the next step must get the same error.
        if self._lost:
            raise self._lost
        try:
            with self._asking:
                return self._exchange(channel.encode({"verb": verb, **arguments}), wait_s)
        except BaseException as error:  # A late answer would be taken for that of the next question.
            self._hang_up(error if isinstance(error, BoxError) else BoxError("The box is closed."))
            raise

    def _exchange(self, question: bytes, wait_s: float) -> Any:
        try:
            # A supervisor whose box died between questions has left its last word to be read.
            with self._sending, contextlib.suppress(ConnectionError):
                self._supervisor.send(question, wait_s * self._supervisor.slowdown)
            answer = json.loads(self._supervisor.read_line())
        except TimeoutError:
            raise self._supervisor.why_silent() from None
        except (OSError, EOFError, ValueError):
            raise self._lost or self._supervisor.why_lost() from None
        if "details" in answer:
            print(answer["details"], file=sys.stderr)
        if "wrecked" in answer:
            raise BoxWrecked(str(answer["wrecked"])[:200])
        if "lost" in answer:
            raise BoxError(answer["lost"])
        return answer["result"]
