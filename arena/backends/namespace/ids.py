"""The 65,536 user ids that boxes run as. None of them has any right on the machine."""

import os
import pwd
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.box.linux import NEW_MOUNTS, NEW_USERS, checked, libc
from arena.errors import SetupError

ID_COUNT = 65_536
# Root may map any range. This one lies above those that useradd and systemd hand out.
ROOT_FIRST_ID = 0x7000_0000
_KINDS = ("uid", "gid")


def first_id(kind: str) -> int:
    """The machine's id for root in a box. `kind` is "uid" or "gid"."""
    if os.geteuid() == 0:
        return ROOT_FIRST_ID
    user = pwd.getpwuid(os.geteuid())
    ranges = Path(f"/etc/sub{kind}")
    for line in ranges.read_text().split() if ranges.exists() else []:
        owner, *numbers = line.split(":")
        if owner in (user.pw_name, str(user.pw_uid)) and int(numbers[1]) >= ID_COUNT:
            return int(numbers[0])
    raise SetupError(
        f"{ranges} gives {user.pw_name} no range of {ID_COUNT} ids.\nAdd a free one, such as: "
        f"sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 {user.pw_name}"
    )


def become_box_root(folder: Path | None = None, *, same_ids: bool = False) -> int | None:
    """Move this single-threaded process into a new user and mount namespace, and give up its own identity.

    Returns `folder`, opened while the way to it was still allowed. With `same_ids` it gives up only its capabilities.
    """
    if same_ids:
        _enter_namespaces(partial(write_maps, maps=own_ids()))
    else:
        _enter_namespaces(partial(_map_spare_ids, firsts={kind: first_id(kind) for kind in _KINDS}))
    opened = os.open(folder, os.O_PATH) if folder else None
    os.setgroups([])
    os.setresgid(0, 0, 0)
    os.setresuid(0, 0, 0)
    return opened


def own_ids() -> dict[str, str]:
    """Maps that give a new user namespace this one's ids. A rootless engine's are two ranges, which must stay apart."""
    maps = dict.fromkeys(_KINDS, "")
    for kind in maps:
        for line in Path(f"/proc/self/{kind}_map").read_text().splitlines():
            first, _, count = map(int, line.split())
            if first < ID_COUNT:
                maps[kind] += f"{first} {first} {min(count, ID_COUNT - first)}\n"
        if sum(map(int, maps[kind].split()[2::3])) < ID_COUNT:
            raise SetupError(f"A box needs {ID_COUNT} ids, and /etc/sub{kind} gives the engine fewer.")
    return maps


def write_maps(pid: int, maps: dict[str, str]) -> None:
    for kind, ranges in maps.items():
        Path(f"/proc/{pid}/{kind}_map").write_text(ranges)


def _enter_namespaces(map_ids: Callable[[int], None]) -> None:
    pid = os.getpid()
    wait_end, go_end = os.pipe()
    # A map can only be written from outside the namespace.
    mapper = os.fork()
    if mapper == 0:
        status = 1
        try:
            os.close(go_end)
            if os.read(wait_end, 1):
                map_ids(pid)
                status = 0
        finally:
            os._exit(status)
    try:
        checked(libc.unshare(NEW_USERS | NEW_MOUNTS))
        os.write(go_end, b"1")
    except OSError as error:
        raise SetupError(f"This machine refuses user namespaces ({error.strerror}).") from None
    finally:
        os.close(go_end)
        os.close(wait_end)
        mapped = os.waitpid(mapper, 0)[1] == 0
    if not mapped:
        raise SetupError("The ids of a user namespace could not be mapped.")


def _map_spare_ids(pid: int, firsts: dict[str, int]) -> None:
    if os.geteuid() == 0:
        write_maps(pid, {kind: f"0 {first} {ID_COUNT}" for kind, first in firsts.items()})
    else:
        for kind, first in firsts.items():
            subprocess.run([f"new{kind}map", str(pid), "0", str(first), str(ID_COUNT)], check=True)
