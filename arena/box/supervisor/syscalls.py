"""The seccomp filter of a box."""

import errno
import fcntl
import os
import socket
import termios

from pyseccomp import ALLOW, EQ, ERRNO, GT, MASKED_EQ, NE, Arg, Attr, SyscallFilter

from arena.box.linux import NEW_USERS

# No responder needs these. They reach into other processes, make namespaces, or open little-used kernel code.
REFUSED = """
    add_key bpf fanotify_init io_uring_enter io_uring_register io_uring_setup kcmp keyctl perf_event_open pidfd_getfd
    process_madvise process_vm_readv process_vm_writev ptrace request_key setns syslog unshare userfaultfd
    fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree quotactl umount2
"""
# These allocate memory that is charged to no process, so per-process limits would miss it.
UNCOUNTED = "memfd_create memfd_secret msgget semget"
# These would reveal which files the grader reads. Leases and F_NOTIFY are refused below for the same reason.
WATCHING = "inotify_init inotify_init1"
# Some other families, such as a virtual machine's vsock, pay no heed to network namespaces.
FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
_SOCKET_DIAGNOSIS = 4
_ONE_PAGE = 4096


def compile_filter() -> bytes:
    with open(os.memfd_create("filter"), "w+b") as program:
        _build_filter().export_bpf(program)
        program.seek(0)
        return program.read()


def _build_filter() -> SyscallFilter:
    rules = SyscallFilter(ALLOW)
    rules.set_attr(Attr.CTL_NNP, 0)  # Setuid programs must work. They can gain no more than the agent already has.
    for name in REFUSED.split():
        rules.add_rule(ERRNO(errno.EPERM), name)
    rules.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, NEW_USERS, NEW_USERS))
    rules.add_rule(ERRNO(errno.EPERM), "prlimit64", Arg(0, NE, 0), Arg(2, NE, 0))  # Changing another process's limits.
    # Slowing init down would look like a starved machine, and so void the score.
    for name in ("sched_setaffinity", "sched_setattr", "sched_setscheduler"):
        rules.add_rule(ERRNO(errno.EPERM), name, Arg(0, MASKED_EQ, 0xFFFF_FFFF, 1))
    for whom in (Arg(0, NE, os.PRIO_PROCESS), Arg(1, MASKED_EQ, 0xFFFF_FFFF, 1)):
        rules.add_rule(ERRNO(errno.EPERM), "setpriority", whom)
    # A filter cannot read the flags of clone3. On ENOSYS the C library uses clone.
    for name in ("clone3", *UNCOUNTED.split(), *WATCHING.split()):
        rules.add_rule(ERRNO(errno.ENOSYS), name)
    rules.add_rule(ERRNO(errno.EINVAL), "shmget", Arg(1, GT, _ONE_PAGE))  # PostgreSQL needs a tiny one, as a lock.
    for request in (fcntl.F_SETLEASE, fcntl.F_NOTIFY):
        rules.add_rule(ERRNO(errno.EINVAL), "fcntl", Arg(1, MASKED_EQ, 0xFFFF_FFFF, request))
    # A terminal's line discipline is little-used code too, which the kernel would load on request.
    rules.add_rule(ERRNO(errno.EPERM), "ioctl", Arg(1, MASKED_EQ, 0xFFFF_FFFF, termios.TIOCSETD))
    rules.add_rule(ERRNO(errno.EOPNOTSUPP), "fallocate")  # It could fill the disk between two checks.
    others = [Arg(0, EQ, family) for family in range(max(FAMILIES)) if family not in FAMILIES]
    for family in (*others, Arg(0, GT, max(FAMILIES))):
        rules.add_rule(ERRNO(errno.EAFNOSUPPORT), "socket", family)
    # Netlink is for `ip` and `ss`, not for the packet filter or the audit log.
    others = [Arg(2, EQ, protocol) for protocol in range(socket.NETLINK_ROUTE + 1, _SOCKET_DIAGNOSIS)]
    for protocol in (*others, Arg(2, GT, _SOCKET_DIAGNOSIS)):
        rules.add_rule(ERRNO(errno.EPROTONOSUPPORT), "socket", Arg(0, EQ, socket.AF_NETLINK), protocol)
    return rules
