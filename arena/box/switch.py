"""A fleet's network. Its boxes share no kernel device, so their owner passes each packet on."""

import contextlib
import queue
import threading
from collections.abc import Callable
from functools import partial

from arena.box import channel
from arena.box.backend import Link
from arena.box.packets import Flow, flow_of, refusal
from arena.errors import BoxError

MAX_WAITING_PACKETS = 1000  # For each box. Later ones are dropped, as by any switch.
_NEVER_S = 10**8


class Switch:
    def __init__(self) -> None:
        self.allows: Callable[[Flow], bool] = lambda flow: True  # It is called in other threads.
        self._ports: dict[str, Port] = {}
        self._lock = threading.Lock()
        self._active: set[str] = set()
        self._is_on = False

    def plug_in(self, address: str, link: Link) -> Link:
        port = self._ports[address] = Port(link, partial(self._pass_on, address))
        return port

    def turn_on(self) -> None:
        """Once every box has started. Until then no packet passes, so the order of their starts changes nothing."""
        self._is_on = True

    def take_active(self) -> set[str]:
        """The addresses that have been sent a packet since the last call."""
        with self._lock:
            active, self._active = self._active, set()
        return active

    def _pass_on(self, sender: str, packet: bytes) -> None:
        if not (self._is_on and (flow := flow_of(packet))) or flow.source != sender:
            return
        if flow.target in self._ports and self.allows(flow):
            self._deliver(flow.target, packet)
        elif reset := refusal(packet, flow):
            self._deliver(sender, reset)

    def _deliver(self, address: str, packet: bytes) -> None:
        self._ports[address].send_packet(packet)
        with self._lock:
            self._active.add(address)


class Port:
    """A link that also carries packets, at any time and in order with the rest.

    It has a thread for each direction, so that a box which is slow to read holds up no other.
    """

    def __init__(self, link: Link, on_packet: Callable[[bytes], None]) -> None:
        self._link, self._on_packet = link, on_packet
        self.why_lost, self.why_silent, self.slowdown = link.why_lost, link.why_silent, link.slowdown
        self._unsent: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes | Exception] = queue.SimpleQueue()
        self._timeout_s = 0.0
        self._has_begun = False

    def send(self, data: bytes, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        if self._has_begun:
            self._unsent.put(partial(self._link.send, data, _NEVER_S))
            return
        self._has_begun = True
        try:
            self._link.send(data, _NEVER_S)
        finally:  # A supervisor that could not even start has left its reason to be read.
            for work in (self._write, self._read):
                threading.Thread(target=work, daemon=True).start()

    def send_aside(self, data: bytes) -> None:
        self._unsent.put(partial(self._link.send_aside, data))

    def send_packet(self, packet: bytes) -> None:
        if self._unsent.qsize() < MAX_WAITING_PACKETS:
            self.send_aside(channel.encode_packet(packet))

    def read_line(self) -> bytes:
        try:
            answer = self._answers.get(timeout=self._timeout_s)
        except queue.Empty:
            raise TimeoutError from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._unsent.put(None)
        self._link.close()

    def _write(self) -> None:
        while send := self._unsent.get():
            with contextlib.suppress(OSError):  # The reader finds out why.
                send()

    def _read(self) -> None:
        try:
            while True:
                if (line := self._link.read_line()).startswith(channel.PACKET):
                    self._on_packet(channel.decode_packet(line))
                else:
                    self._answers.put(line)
        except (OSError, EOFError, ValueError, BoxError) as error:
            self._answers.put(error)
