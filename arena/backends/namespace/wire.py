"""Two network namespaces and a wire between them. Making these needs nothing of a case, so it can be done ahead."""

import contextlib
import os
import subprocess
from pathlib import Path

from arena.box.linux import NEW_NETWORK, SYSTEM_PATH, checked, libc

_SETTINGS = Path("/proc/sys/net/ipv4")
# Without tables of its own, which Linux gives from 6.2, listing a box's sockets would walk those of the whole machine.
_OWN_TABLES = {"tcp_child_ehash_entries": 1024, "udp_child_hash_entries": 128}


class End:
    """A new namespace, which this process enters, with an `ip` that waits there for its settings."""

    def __init__(self, *other_ends: int) -> None:
        checked(libc.unshare(NEW_NETWORK))
        self.namespace = os.open("/proc/self/ns/net", os.O_RDONLY)
        self._ip = subprocess.Popen(
            ["ip", "-batch", "-"], stdin=subprocess.PIPE, bufsize=0, pass_fds=other_ends, env={"PATH": SYSTEM_PATH}
        )
        self.send("link set lo up")

    def send(self, *commands: str) -> None:
        assert self._ip.stdin
        self._ip.stdin.write(_batch(commands))

    def finish(self, *commands: str) -> None:
        """Return once all that was sent has been done."""
        self._ip.communicate(_batch(commands))
        if self._ip.returncode:
            raise subprocess.CalledProcessError(self._ip.returncode, self._ip.args)

    def enter(self) -> None:
        checked(libc.setns(self.namespace, NEW_NETWORK))


class Wire:
    """It leaves this process inside, where the wire is eth0. Outside it is wan."""

    def __init__(self) -> None:
        self.outside = End()
        for name, entries in _OWN_TABLES.items():
            with contextlib.suppress(FileNotFoundError), (_SETTINGS / name).open("r+") as setting:
                setting.write(str(entries))
        self.inside = End(self.outside.namespace)
        # Root in the box has no rights over this namespace, yet its services use low ports.
        (_SETTINGS / "ip_unprivileged_port_start").write_text("0")
        # Unequal indexes make the kernel notice the link at once, not within a second.
        peer = f"name wan index 3 netns /proc/self/fd/{self.outside.namespace}"
        self.inside.send(f"link add eth0 index 2 type veth peer {peer}")


def _batch(commands: tuple[str, ...]) -> bytes:
    return "".join(f"{command}\n" for command in commands).encode()
