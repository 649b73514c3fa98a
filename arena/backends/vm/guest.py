"""A running guest, and the links to its supervisors. Nothing that it sends is trusted to be small or well formed."""

import contextlib
import itertools
import os
import queue
import socket
import struct
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.backends.vm.frames import READY, Frames, frame, frames
from arena.backends.vm.processor import has_kvm
from arena.backends.vm.qemu import Qemu, image_of, slowdown
from arena.backends.vm.source import FOR_BOXES, source_files
from arena.box import channel
from arena.errors import BoxError, SetupError

MAX_BOXES = 48  # So many full hosts take about a third of its memory.
BOOT_TIMEOUT_S = 60
SEND_TIMEOUT_S = 60  # The guest's relay reads all the time, so one that takes nothing for so long has hung.
_FRAME_COST_BYTES = 64  # About what Python needs to hold one, beyond its data.
START = "/busybox ln -s /dev/vport*p1 /dev/owner\nexec /usr/bin/python3 -m arena.backends.vm.relay"


class Inbox:
    """What the guest has sent for one box. Empty bytes are its end."""

    def __init__(self) -> None:
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._put_bytes = self._taken_bytes = 0
        self._is_over = False

    def put(self, data: bytes) -> None:
        if not self._is_over:
            self._put_bytes += len(data) + _FRAME_COST_BYTES
            self._is_over = not data or self._put_bytes - self._taken_bytes > channel.MAX_MESSAGE_BYTES
            self._chunks.put(b"" if self._is_over else data)

    def take(self, timeout_s: float) -> bytes:
        try:
            data = self._chunks.get(timeout=timeout_s)
        except queue.Empty:
            raise TimeoutError from None
        self._taken_bytes += len(data) + _FRAME_COST_BYTES
        return data


class Guest:
    def __init__(self, layers: Sequence[Path]) -> None:
        """Boot one that has the base image and the disks of these layers."""
        self._layers, self._owner = set(layers), os.getpid()
        self.may_have_hung = False
        self._socket, far_end = socket.socketpair()
        patience = struct.pack("ll", SEND_TIMEOUT_S * slowdown(), 0)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)
        self._sending, self._numbers = threading.RLock(), itertools.count(READY + 1)
        greeting = Inbox()
        self._inboxes, self._is_over = {READY: greeting}, False
        disks, mounts = image_of(layers)
        with far_end:
            port = ["-chardev", f"socket,id=owner,fd={far_end.fileno()}", "-device", "virtio-serial-pci,max_ports=2"]
            port += ["-device", "virtserialport,chardev=owner"]
            self._qemu = Qemu(mounts + START, [*disks, *port], source_files(FOR_BOXES), pass_fds=[far_end.fileno()])
        threading.Thread(target=self._sort_frames, daemon=True).start()
        try:
            if not greeting.take(BOOT_TIMEOUT_S * slowdown()):
                raise EOFError
        except BaseException as error:
            self.end()
            if isinstance(error, TimeoutError | EOFError):
                fix = " If KVM is at fault, set ARENA_KVM=off." if has_kvm() else ""
                raise SetupError(f"The virtual machine did not start.{fix}\n{self._qemu.last_words()}") from None
            raise
        self._inboxes.pop(READY, None)

    @property
    def is_running(self) -> bool:
        return self._owner == os.getpid() and not self._is_over

    @property
    def box_count(self) -> int:
        return len(self._inboxes)

    def can_take(self, layers: set[Path]) -> bool:
        return layers <= self._layers and self.box_count < MAX_BOXES and not self.may_have_hung

    def connect(self, on_close: Callable[[], None]) -> "GuestLink":
        inbox = Inbox()
        with self._sending:  # The relay takes a number that is higher than any before for a new box.
            box = next(self._numbers)
            self._inboxes[box] = inbox
            with contextlib.suppress(OSError):
                self.send(frame(box))
        if self._is_over:
            inbox.put(b"")

        def close() -> None:
            inbox.put(b"")  # This wakes a thread that is waiting to read.
            if self._inboxes.pop(box, None):
                with contextlib.suppress(OSError):
                    self.send(frame(box))
                on_close()

        return GuestLink(self, box, inbox, close)

    def send(self, whole_frame: bytes) -> None:
        with self._sending:
            try:
                self._socket.sendall(whole_frame)
            except BaseException:  # After part of a frame, nothing more could be understood.
                self.end()
                raise

    def end(self) -> None:
        if self._owner == os.getpid():
            self._is_over = True
            self._qemu.end()

    def _sort_frames(self) -> None:
        received = Frames()
        with contextlib.suppress(OSError):
            while chunk := self._socket.recv(channel.CHUNK_BYTES):
                for box, data in received.feed(chunk):
                    if inbox := self._inboxes.get(box):
                        inbox.put(data)
        self.end()
        with self._sending:
            self._socket.close()
        for inbox in list(self._inboxes.values()):
            inbox.put(b"")


class GuestLink:
    def __init__(self, guest: Guest, box: int, inbox: Inbox, close: Callable[[], None]) -> None:
        self._guest, self._box, self.close = guest, box, close
        self.slowdown, self._timeout_s = slowdown(), 0.0
        self.read_line = channel.Lines(lambda: inbox.take(self._timeout_s)).read

    def send(self, data: bytes, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self.send_aside(data)

    def send_aside(self, data: bytes) -> None:
        for each in frames(self._box, data):
            self._guest.send(each)

    def why_lost(self) -> BoxError:
        return BoxError("The box's supervisor is gone." if self._guest.is_running else "The virtual machine has ended.")

    def why_silent(self) -> BoxError:
        self._guest.may_have_hung = True
        return BoxError("The box's supervisor stopped answering.")
