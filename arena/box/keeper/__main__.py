"""Forks a keeper for each socket that arrives on standard input, until that closes."""

import gc
import os
import signal
import socket
import sys
import traceback
from multiprocessing.connection import Connection

# The machine's files may be unreadable once the identity is given up, so every import comes first.
from arena.box.ids import become_box_root
from arena.box.keeper.keeper import Keeper
from arena.box.keeper.syscalls import build_filter
from arena.errors import SetupError


def main() -> None:
    owner = socket.socket(fileno=sys.stdin.fileno())
    syscall_filter = build_filter()
    try:
        become_box_root()
    except SetupError as error:
        owner.send(str(error).encode())
        return
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # Keepers then share these pages instead of copying them.
    owner.send(b"ready")
    while fds := socket.recv_fds(owner, 16, 1)[1]:
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.dup2(os.open(os.devnull, os.O_RDONLY), owner.fileno())
                Keeper(Connection(fds[0]), syscall_filter).serve()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(fds[0])


main()
