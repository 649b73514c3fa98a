"""What one box may use."""

import os

EMULATION_SLOWDOWN = 20  # Starting a program takes about so many times as long, and computing takes 13.
# How many times longer work takes than on a real processor. An emulated guest sets it, and limits on time allow for it.
SLOWDOWN = int(os.environ.get("ARENA_SLOWDOWN", "1"))

PROCESSES = 256
MEMORY_BYTES = 512 << 20
CORES = 1
DISK_BYTES = 128 << 20
FILE_COUNT = 20_000
# The reboot test gets more, so that it can run on a full disk.
REBOOT_DISK_BYTES = DISK_BYTES + (32 << 20)
REBOOT_FILE_COUNT = FILE_COUNT + 2_000

BYTES_PER_FILE = 64 << 20
OPEN_FILES_PER_PROCESS = 1024
CPU_S_PER_PROCESS = 300 * SLOWDOWN

KEPT_OUTPUT_BYTES = 16_384  # For each of stdout and stderr, half from the start and half from the end.
FLOOD_BYTES = 32 << 20  # A command that prints more is stopped.
READ_BYTES = 256 << 10  # The supervisor reads no more than this of any one file.
LOOK_BYTES = 8 << 20  # Nor more than this of all the files that the grader asks about.
SUPERVISOR_MEMORY_BYTES = 512 << 20

REALTIME_TICK_S = 3.0
# Each of these is for one request to the supervisor, beyond a command's own timeout.
BOX_TIME_S = 60.0  # A box that takes longer, on a machine that gives it its share, is wrecked.
SUPERVISOR_CPU_S = 20.0  # So is one that gives its supervisor more work than this.
REAL_TIME_S = 110.0  # Past this and twice the timeout, for any other reason, the machine is at fault.

# Root in a box needs these to manage other users' files and processes. The values are the kernel's numbers.
CAPABILITIES = {
    "CHOWN": 0,
    "DAC_OVERRIDE": 1,
    "FOWNER": 3,
    "FSETID": 4,
    "KILL": 5,
    "SETGID": 6,
    "SETUID": 7,
    "SYS_CHROOT": 18,  # For sshd.
    "SYS_PTRACE": 19,  # Needed to read other users' /proc/PID/fd. The seccomp filter still blocks ptrace itself.
}
