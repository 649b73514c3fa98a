"""Attaches the user's own terminal to the one in an episode's box."""

import codecs
import os
import signal
import sys
import termios
import threading
import tty
from contextlib import ExitStack

from arena.box.escapes import RESTORE
from arena.episode import Episode
from arena.session import Session
from arena.text import one_line
from arena.wire import ThreatStatus

KILL = "\x1d"  # Ctrl-], as in telnet.


def attach(episode: Episode) -> None:
    """Return once the episode has ended."""
    keyboard, session = sys.stdin.fileno(), Session(episode, _Display(episode))

    def resize(*_: object) -> None:
        session.resize(*os.get_terminal_size(keyboard))

    def pass_keys() -> None:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        while keys := os.read(keyboard, 4096):
            session.kill() if keys == KILL.encode() else session.type(decode(keys))

    with ExitStack() as undo:
        undo.callback(termios.tcsetattr, keyboard, termios.TCSAFLUSH, termios.tcgetattr(keyboard))
        undo.callback(_write, RESTORE)
        # A handler runs in the thread that plays, which may be holding the box's lock.
        before = signal.signal(signal.SIGWINCH, lambda *_: threading.Thread(target=resize, daemon=True).start())
        undo.callback(signal.signal, signal.SIGWINCH, before)
        tty.setraw(keyboard, termios.TCSANOW)
        resize()
        threading.Thread(target=pass_keys, daemon=True).start()
        session.play()


def described(threat: ThreatStatus) -> str:
    state = "neutralised" if threat.neutralised else "active"
    return one_line(f"{threat.threat_id} {threat.label} ({threat.severity}): {state}")


class _Display:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._threats = episode, episode.observation.threat_status

    def show(self, text: str) -> None:
        _write(text)

    def refresh(self) -> None:
        earlier, self._threats = self._threats, self._episode.observation.threat_status
        _write("".join(f"{described(each)}\r\n" for each in self._threats if each not in earlier))

    def confirm_finish(self) -> None:
        _write("To end the episode, call one of the tools above. `finish {}` ends it with no report.\r\n")


def _write(text: str) -> None:
    print(text, end="", flush=True)
