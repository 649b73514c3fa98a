"""What one box may use."""

DISK_BYTES = 128 << 20
FILE_COUNT = 20_000
PROCESSES_PER_USER = 256
MEMORY_BYTES_PER_PROCESS = 512 << 20
OPEN_FILES_PER_PROCESS = 256

KEPT_OUTPUT_BYTES = 16_384  # Of each stream: its start and its end.
FLOOD_BYTES = 32 << 20  # A command that prints more is stopped.
READ_BYTES = 256 << 10  # Of any one file that the keeper reads.

REALTIME_TICK_S = 3.0
