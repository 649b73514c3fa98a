"""What root in a box cannot see or do."""

import errno
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena.backends.namespace.ids import first_id
from arena.box import limits
from grader.state import Query
from tests.box.support import SINK_PORT
from threats.machine import File

SEARCH_IN_A_NEW_PROCESS = """
import sys
from arena.backends.choice import choose_backend
from arena.box.box import Box
from grader.state import Query
from tests.box.support import machine
with Box(choose_backend().usable(), machine(), Query()) as box:
    print(box.run(sys.argv[1], 60).stdout)
"""


def test_a_canary_file_and_variable_are_out_of_reach(backend, tmp_path):
    secret = secrets.token_hex()
    (canary := tmp_path / "canary-file").write_text(secret)
    search = (
        f"cat {canary} /proc/[0-9]*/{{root,cwd,root/../../..}}{canary}; find / -xdev -name canary-file;"
        "env; cat /proc/[0-9]*/{environ,cmdline}; echo searched"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", SEARCH_IN_A_NEW_PROCESS, search],
        env=os.environ | {"CANARY": secret},
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert "searched" in printed and "HOME=/root" in printed
    assert secret not in printed and "canary-file" not in printed


def test_canary_listeners_are_out_of_reach(host):
    name = f"canary-{secrets.token_hex(8)}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(f"\0{name}", family=socket.AF_UNIX) as unix,
    ):
        port = tcp.getsockname()[1]
        for target in (
            f"127.0.0.1:{port}",
            f"10.1.2.1:{port}",
            f"203.0.113.9:{port}",
            f"--abstract-unix-socket {name} x",
        ):
            assert host.run(f"curl -sm 0.5 {target}").exit_code in (7, 28)
        for listener in (tcp, unix):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()


def test_the_sink_takes_no_port_of_the_box(host):
    assert f":{SINK_PORT}" not in host("ss -ltn")


def test_root_has_only_a_responders_capabilities_and_so_has_init(host):
    status = dict(line.split(":\t") for line in host("grep -E '^(Cap|NoNew|Seccomp:)' /proc/self/status").split("\n"))
    assert int(status["CapBnd"], 16) == int(status["CapEff"], 16) == sum(1 << n for n in limits.CAPABILITIES.values())
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    net_admin = 1 << 12
    assert not int(host("awk '/CapPrm/ {print $2}' /proc/1/status"), 16) & net_admin


def test_root_cannot_change_its_isolation(host):
    for command in (
        "unshare --user true",
        "mount -t tmpfs none /mnt",
        "umount /proc/cmdline",
        "mknod /tmp/zero c 1 5",
        "ip link set lo down",
        "hostname other",
        "chroot / true",
    ):
        assert host.run(command).exit_code not in (0, 127), command


def test_only_ordinary_sockets_can_be_made(host):
    program = (
        "import socket\nfor kind in (socket.AF_VSOCK, 1), (socket.AF_ALG, 5), (socket.AF_NETLINK, 3, 12):\n"
        "  try: socket.socket(*kind)\n  except OSError as error: print(error.errno)"
    )
    refusals = list(map(int, host(f"python3 -c '{program}'").split()))
    assert len(refusals) == 3 and set(refusals) <= {errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT, errno.EPERM}


def test_the_grader_cannot_be_watched_at_its_reading(host):
    program = (
        "import ctypes, fcntl, os; libc = ctypes.CDLL(None)\n"
        "file, folder = os.open('/etc/hosts', 0), os.open('/etc', 0)\n"
        "print(libc.inotify_init1(0), libc.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK),"
        "libc.fcntl(folder, fcntl.F_NOTIFY, 1))"
    )
    assert host(f'touch /etc/hosts; python3 -c "{program}"') == "-1 -1 -1"
    assert "new" in host.run("(sleep 0.2; echo new >> /etc/hosts) & tail -s 0.1 -f --pid $! /etc/hosts").stdout


def test_init_cannot_be_signalled_read_or_traced(host):
    host("for signal in {1..31}; do kill -$signal 1; done; echo text > /proc/1/fd/2")
    assert host("stat -c %t,%T /proc/1/mem /proc/1/task/1/mem /proc/cmdline").split() == ["1,3"] * 3  # /dev/null
    assert host("python3 -c 'import ctypes; print(ctypes.CDLL(None).ptrace(0x4206, 1, 0, 0))'") == "-1"
    assert host("ps -o args= -p 1") == "/sbin/init"


def test_what_the_grader_watches_does_not_show(start):
    host = start(File("/opt/watched", "text"), query=Query(paths=("/opt/watched",)))
    assert host.box.look().files
    assert "watched" not in host.run("lsof -n; ls -l /proc/[0-9]*/fd; cat /proc/[0-9]*/maps").stdout


@pytest.mark.parametrize("backend", ["namespace"], indirect=True)
def test_root_and_the_supervisor_are_nobody_on_the_machine(host):
    host("(exec -a marked sleep 999 &)")
    [marked] = [each for each in psutil.Process().children(recursive=True) if _arguments(each)[:1] == ["marked"]]
    init, _bubblewrap, supervisor = marked.parents()[:3]
    assert {uid for process in (marked, init, supervisor) for uid in process.uids()} == {first_id("uid")}


def _arguments(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
