"""Each limit, proved with an input that would be harmless without it."""

from arena.box import limits


def test_disk(host):
    for folder in ("/root", "/dev/shm"):
        output = host.run(f"head -c {limits.DISK_BYTES + 1} /dev/zero > {folder}/big; rm {folder}/big")
        assert "No space left" in output.stderr
    assert host("echo room > /root/note; cat /root/note") == "room"


def test_file_count(host):
    assert "No space left" in host.run(f"cd /tmp; seq {limits.FILE_COUNT} | xargs touch").stderr


def test_memory_of_one_process(host):
    assert "MemoryError" in host.run(f"python3 -c 'bytearray({limits.MEMORY_BYTES_PER_PROCESS})'").stderr


def test_processes(host):
    program = f"for (1..{2 * limits.PROCESSES_PER_USER}) {{ $p = fork // last; $p or sleep 99, exit; push @all, $p }}"
    count = int(host(f"perl -e '{program} print scalar @all; kill 9, @all'"))
    assert limits.PROCESSES_PER_USER // 2 < count < limits.PROCESSES_PER_USER


def test_limits_cannot_be_raised(host):
    for option in "uvn":
        assert "cannot modify limit" in host.run(f"ulimit -{option} unlimited").stderr
