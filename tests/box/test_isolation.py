"""What root in a box cannot see or do."""

import errno
import os
import platform
import secrets
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena.backends.namespace.ids import first_id
from arena.box import limits
from arena.errors import BoxError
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
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("0", "2")
    net_admin = 1 << 12
    assert not int(host("awk '/CapPrm/ {print $2}' /proc/1/status"), 16) & net_admin


def test_setuid_makes_a_user_the_boxs_root_and_no_more(start):
    host = start(File("/etc/sudoers.d/ada", "ada ALL=(ALL) NOPASSWD: ALL\n", 0o440))
    rights = "grep -E '^(Uid|Cap|Seccomp)' /proc/self/status"
    assert host.box.command("ada", f"sudo {rights}") == host.box.command("root", rights)
    assert "Seccomp:\t2" in host.box.command("ada", rights)[1]
    assert host.box.command("nobody", "sudo -n true")[0] == 1
    # Climbing out of the root leads only to the empty frame around it, which cannot be written to.
    climb = "import os; os.chroot('/srv'); os.chdir('../' * 20); print(os.listdir(), os.access('.', os.W_OK))"
    assert host.box.command("ada", f'cd /; sudo python3 -c "{climb}"') == (0, "['.box'] False\n")
    for command in ("mount -t tmpfs none /mnt", "unshare --user true", "ip link set lo down", "date -s 10:00"):
        assert host.box.command("ada", f"sudo {command}")[0] not in (0, 127), command


def test_a_terminal_works_but_loads_nothing_into_the_kernel(host):
    program = "import fcntl, os, termios; fcntl.ioctl(os.openpty()[1], termios.TIOCSETD, bytes(4))"
    assert "not permitted" in host.run(f"python3 -c '{program}'").stderr
    assert host("script -qc tty /dev/null") == "/dev/pts/0"
    assert "No such device" in host.run("echo > /dev/tty").stderr


def test_init_inherits_no_descriptor_and_no_mount_of_the_machines(host):
    held = {Path(each).name for each in host("readlink /proc/1/fd/*").split()}
    assert {name.partition(":")[0] for name in held} == {"socket", "ns_last_pid", "null", "anon_inode"}
    assert host("readlink /proc/1/fd/* | grep -c socket") == "1"
    mounts = [line.split() for line in host("cat /proc/self/mountinfo").splitlines()]
    assert all(mount[6] == "-" for mount in mounts)  # None is shared with another namespace.
    assert all(mount[4] == "/" or mount[4].startswith(("/proc", "/dev/")) for mount in mounts)


def test_a_planted_link_steers_no_mount(start):
    with pytest.raises(BoxError):
        start(File("/dev/zero", link="/tmp/elsewhere"))


def test_root_cannot_change_its_isolation(host):
    for command in (
        "unshare --user true",
        "mount -t tmpfs none /mnt",
        "umount /proc/cmdline",
        "mknod /tmp/zero c 1 5",
        "ip link set lo down",
        "hostname other",
        "chmod 666 /dev/null",
        "chmod 444 /proc/uptime",
        'test "$(head -c 8 /proc/kpagecount | wc -c)" = 8',
        "echo 1 > /proc/sys/net/ipv4/ip_forward",
    ):
        assert host.run(command).exit_code not in (0, 127), command


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is for x86")
def test_the_filter_also_covers_32_bit_calls(host):
    getpid = "b814000000cd80c3"  # mov eax, 20; int 0x80; ret
    program = (
        f"import ctypes as c, mmap; page = mmap.mmap(-1, 8, prot=7); page.write(bytes.fromhex('{getpid}'));"
        "c.CFUNCTYPE(None)(c.addressof(c.c_char.from_buffer(page)))()"
    )
    # A kernel that has no such calls sends the second signal.
    assert host.run(f'python3 -c "{program}"').exit_code - 128 in (signal.SIGSYS, signal.SIGSEGV)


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
    init, supervisor = marked.parents()[:2]
    assert {uid for process in (marked, init, supervisor) for uid in process.uids()} == {first_id("uid")}


def _arguments(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
