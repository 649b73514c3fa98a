"""Shell integration: a person's bash says when it has read a command and when that has ended, and waits for an answer.

No hook starts a process. That would shift every later pid, so a replay's `kill` would miss.
"""

import contextlib
import fcntl
import os
import re
import signal
import socket
from collections.abc import Callable
from typing import NamedTuple

from arena.box.supervisor.events import Events

# As a login shell, bash keeps the socket, which it inherits, from its children.
BASH = ("bash", "--login", "--noprofile", "--norc", "-i")
SIGNAL = signal.SIGUSR2
MAX_REPORT_BYTES = 1 << 19
_GATE_BYTES = 4096
# Bash expands PS0 once it has read a whole command. No builtin can run there, but reading a file starts no process.
# So it reads the gate, a full pipe, which is closed only after a signal has been sent. The trap then comes first.
# Ctrl-C can cut a report short, or leave its answer unread. So each has both its ends marked, and a number.
SET_UP = r"""
exec 63>&3 62<&1 1>&2 3>&-
__report() {
    local - answer= number=$((++__reports))
    set +euvx
    [[ -o history ]] || { builtin echo 'Steps are read from the history, so keep it on.' >/dev/tty; builtin exit; }
    builtin shopt -s promptvars cmdhist lithist
    builtin trap '__report command $? "$_"' USR2
    builtin printf '\0%s %d %d ' "$1" "$number" "$2"
    [[ $1 == prompt ]] || HISTTIMEFORMAT= builtin history 1
    builtin printf '.\0'
    while [[ $answer != "$number "* ]]; do IFS= builtin read -r -d '' -u 63 answer || builtin exit; done
    case $1:${answer#* } in
    prompt:*) PS1=${answer#* } ;;
    *:drop) builtin trap - INT; builtin kill -INT $$ ;;
    esac
} >&63 2>/dev/null
unset PROMPT_COMMAND
readonly -f __report
readonly PS0='$(</dev/fd/62)' PROMPT_COMMAND='__report prompt $?' HISTCONTROL= HISTIGNORE= HISTSIZE=1000
trap '' XFSZ
shopt -s histreedit
IGNOREEOF=1000
alias ls='ls --color=auto' grep='grep --color=auto'
__report prompt 0
"""
# An entry of the history is its number, a mark or a space, a space, and its text.
_REPORT = re.compile(r"(?:prompt|command) (\d{1,9}) (\d{1,3}) (?: *\d+[ *] (.*)\n)?\.", re.DOTALL)


class Report(NamedTuple):
    number: int
    exit_code: int  # Of the command before.
    command: str | None  # None at a prompt.


class Hooks:
    """The supervisor's end, for one shell."""

    def __init__(self, events: Events, send_signal: Callable[[int], None]) -> None:
        self._events, self._send_signal = events, send_signal
        self.report: Report | None = None  # Bash is waiting for the answer to this.
        self._received = b""
        self._socket, self.far_end = socket.socketpair()
        self._socket.setblocking(False)
        events.watch(self._socket.fileno(), self._receive)
        self.gate, writing_end = os.pipe()
        fcntl.fcntl(writing_end, fcntl.F_SETPIPE_SZ, _GATE_BYTES)
        os.close(writing_end)
        self._bolt: int | None = None

    def answer(self, text: str) -> None:
        assert self.report
        number, self.report = self.report.number, None
        with contextlib.suppress(OSError):
            self._socket.send(f"{number} {text}\0".encode())

    def close(self) -> None:
        self._unbolt()
        self._events.forget(self._socket.fileno())
        self._socket.close()
        os.close(self.gate)

    def _receive(self) -> None:
        chunk = b""
        with contextlib.suppress(OSError):
            chunk = self._socket.recv(MAX_REPORT_BYTES)
        if not chunk:
            self._events.forget(self._socket.fileno())
        *pieces, rest = (self._received + chunk).split(b"\0")
        # A command that is too long to keep is still too long for a step once its middle is gone.
        self._received = rest if len(rest) < MAX_REPORT_BYTES else rest[:MAX_REPORT_BYTES] + rest[-2:]
        for piece in pieces:
            if found := _REPORT.fullmatch(piece.decode(errors="replace")):
                self.report = Report(int(found[1]), int(found[2]), found[3] and found[3].rstrip("\n"))
                self._shut_gate()

    def _shut_gate(self) -> None:
        if self._bolt is None:
            self._bolt = os.open(f"/proc/self/fd/{self.gate}", os.O_WRONLY | os.O_NONBLOCK)
            with contextlib.suppress(BlockingIOError):
                while True:
                    os.write(self._bolt, b"\n" * _GATE_BYTES)
            self._events.watch(self._bolt, self._open_gate, writing=True)

    def _open_gate(self) -> None:
        self._send_signal(SIGNAL)
        self._unbolt()

    def _unbolt(self) -> None:
        if self._bolt is not None:
            self._events.forget(self._bolt)
            os.close(self._bolt)
            self._bolt = None
