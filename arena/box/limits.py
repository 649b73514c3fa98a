"""What one box may use."""

PROCESSES = 256
MEMORY_BYTES = 512 << 20
CORES = 1
DISK_BYTES = 128 << 20
FILE_COUNT = 20_000

BYTES_PER_FILE = 64 << 20
OPEN_FILES_PER_PROCESS = 256
CPU_S_PER_PROCESS = 300

KEPT_OUTPUT_BYTES = 16_384  # For each of stdout and stderr, half from the start and half from the end.
FLOOD_BYTES = 32 << 20  # A command that prints more is stopped.
READ_BYTES = 256 << 10  # The supervisor reads no more than this of any one file.
SUPERVISOR_MEMORY_BYTES = 512 << 20

REALTIME_TICK_S = 3.0

# Root in a box needs these to manage other users' files and processes. The values are the kernel's numbers.
CAPABILITIES = {
    "CHOWN": 0,
    "DAC_OVERRIDE": 1,
    "FOWNER": 3,
    "FSETID": 4,
    "KILL": 5,
    "SETGID": 6,
    "SETUID": 7,
    "SYS_PTRACE": 19,  # Needed to read other users' /proc/PID/fd. The seccomp filter still blocks ptrace itself.
}
