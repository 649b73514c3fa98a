"""Each limit, proved with an input that would be harmless without it."""

import pytest

from arena.backends.choice import choose_backend
from arena.box import limits
from tests.box.support import (
    also_without_cgroups,
    prove_disk_limit,
    prove_memory_limit,
    prove_process_limit,
    runs_out_of_disk,
)


def test_disk(host):
    prove_disk_limit(host)


def test_deleted_files_that_are_still_open_count_as_disk(host):
    write = f"exec {{fd}}> /root/gone; rm /root/gone; head -c {limits.DISK_BYTES // 4} /dev/zero >&$fd"
    assert runs_out_of_disk(host, f"for i in 1 2 3 4 5 6; do {write}; done; sleep 1")


def test_shared_memory_counts_as_disk(host):
    fill = f"for i in 1 2 3 4 5; do head -c {limits.DISK_BYTES // 4} /dev/zero > /dev/shm/$i; done"
    assert "No space left" in host.run(fill).stderr


def test_space_that_is_freed_can_be_used_again(host):
    host(f"for i in {{1..6}}; do head -c {limits.DISK_BYTES // 4} /dev/zero > big; sleep .15; rm big; done")


def test_size_of_one_file(host):
    assert "File too large" in host.run(f"head -c {limits.BYTES_PER_FILE + 1} /dev/zero > /root/big").stderr


def test_file_count(host):
    assert runs_out_of_disk(host, f"cd /tmp; seq {limits.FILE_COUNT + 1000} | xargs touch; sleep 1")


@also_without_cgroups
def test_memory(host):
    assert "MemoryError" in host.run(f"python3 -c 'bytearray({limits.MEMORY_BYTES})'").stderr
    prove_memory_limit(host)
    assert host("curl -s localhost") == "welcome"


@also_without_cgroups
def test_processes_of_all_users_together_and_of_this_box_only(start):
    host, neighbour = start(), start()
    neighbour("(for i in {1..100}; do sleep 999 & done)")
    prove_process_limit(host)


def test_cpu(host):
    if "cgroup" not in choose_backend().usable().enforcement()["CPU"]:
        pytest.skip("this machine gives us no CPU cgroup")
    spin = "timeout 2 sh -c 'while :; do :; done'"
    real, *used = map(float, host.run(f"TIMEFORMAT='%R %U %S'; time ({spin} & {spin} & {spin}; wait)").stderr.split())
    assert sum(used) < real * limits.CORES * 1.2


def test_limits_cannot_be_raised_nor_those_of_init_lowered(host):
    for option in "vnft":
        assert "cannot modify limit" in host.run(f"ulimit -{option} unlimited").stderr
    assert "not permitted" in host.run("prlimit --pid 1 --nofile=0").stderr
