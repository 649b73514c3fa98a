"""The seccomp filter of a box."""

import errno
import tempfile

import pyseccomp

from arena.box.ids import NEW_USERS

# No responder needs these. They reach into other processes, make namespaces, or open little-used kernel code.
REFUSED = """
    add_key bpf fanotify_init io_uring_enter io_uring_register io_uring_setup kcmp keyctl perf_event_open pidfd_getfd
    process_madvise process_vm_readv process_vm_writev ptrace request_key setns syslog unshare userfaultfd
"""


def build_filter() -> bytes:
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    refuse = pyseccomp.ERRNO(errno.EPERM)
    for name in REFUSED.split():
        rules.add_rule(refuse, name)
    rules.add_rule(refuse, "clone", pyseccomp.Arg(0, pyseccomp.MASKED_EQ, NEW_USERS, NEW_USERS))
    # A filter cannot read the flags of clone3. On ENOSYS the C library uses clone.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
