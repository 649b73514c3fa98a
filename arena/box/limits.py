"""What one box may use."""

PROCESSES = 256
MEMORY_BYTES = 512 << 20
CORES = 1
DISK_BYTES = 128 << 20
FILE_COUNT = 20_000

BYTES_PER_FILE = 64 << 20
OPEN_FILES_PER_PROCESS = 256
CPU_S_PER_PROCESS = 300

KEPT_OUTPUT_BYTES = 16_384  # Of each stream: its start and its end.
FLOOD_BYTES = 32 << 20  # A command that prints more is stopped.
READ_BYTES = 256 << 10  # Of any one file that the supervisor reads.
SUPERVISOR_MEMORY_BYTES = 512 << 20

REALTIME_TICK_S = 3.0

# What a responder needs to read, change and end other users' things, with the kernel's number for each.
CAPABILITIES = {
    "CHOWN": 0,
    "DAC_OVERRIDE": 1,
    "FOWNER": 3,
    "FSETID": 4,
    "KILL": 5,
    "SETGID": 6,
    "SETUID": 7,
    "SYS_PTRACE": 19,  # For other users' /proc/PID/fd. The filter refuses tracing itself.
}
