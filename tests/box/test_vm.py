"""What is particular to the vm back end. The conformance suite covers its boxes."""

import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
import pytest

from arena.backends.disks import read_disk, write_disk
from arena.backends.vm.frames import MAX_DATA_BYTES, Frames, frames
from arena.backends.vm.qemu import slowdown
from arena.backends.vm.source import FOR_BOXES, FOR_BUILDS, SOURCE, source_files
from arena.episode import Episode
from arena.tracks.oracle import Oracle
from arena.wire import Action, Reset
from tests.box.soak import is_alive
from tests.waiting import eventually
from threats.suites import CLASSICS

on_vm = pytest.mark.parametrize("backend", ["vm"], indirect=True)
OWNER = """
from arena import Episode, Reset
episode = Episode(Reset(), "vm")
print(flush=True)
input()
"""


def guests(owner=None):
    return {each for each in psutil.Process(owner).children() if each.name().startswith("qemu") and is_alive(each)}


def rewards_of_the_oracle(reset, backend):
    with Episode(reset, backend) as episode:
        oracle, seen, rewards = Oracle(reset), episode.observation, []
        while not seen.result:
            seen = episode.step(oracle.act(seen).action)
            rewards.append(seen.reward)
    assert seen.result.solved
    return rewards, seen.result.score


@pytest.mark.parametrize(
    "task",
    [
        pytest.param(task, marks=[] if task == "T04" else [pytest.mark.slow])
        for task in (*CLASSICS, "hunt-easy", "hunt-medium", "hunt-hard", "fleet-small")
    ],
)
def test_the_oracle_earns_what_it_does_on_namespaces(task):
    reset = Reset(task_id=task, seed=1)
    assert rewards_of_the_oracle(reset, "vm") == rewards_of_the_oracle(reset, "namespace")


@on_vm
def test_under_emulation_work_gets_more_time_and_waiting_does_not(host):
    assert host.run("sleep 30", timeout_s=1).timed_out
    work = host.run("perl -e '1 while (times)[0] + (times)[1] < 3'", timeout_s=1)
    assert work.timed_out == (slowdown() == 1)


@on_vm
def test_boxes_share_a_guest_that_has_no_network_and_nothing_to_write_to(start):
    boot_ids = {start()("cat /proc/sys/kernel/random/boot_id") for _ in range(2)}
    assert len(boot_ids) == 1 and Path("/proc/sys/kernel/random/boot_id").read_text().strip() not in boot_ids
    [guest] = guests()
    assert all(file.mode == "r" for file in guest.open_files() if "memfd" not in file.path)
    assert not guest.net_connections() and set(guest.environ()) == {"PATH"}
    assert not {"-nic", "-netdev", "-virtfs", "-fsdev"} & set(guest.cmdline())


@pytest.mark.slow
def test_an_episode_can_have_a_guest_of_its_own_whose_loss_is_an_error():
    earlier = guests()
    with Episode(Reset(), "vm-per-episode") as first:
        [own] = guests() - earlier
        with Episode(Reset(), "vm-per-episode") as second:
            [other] = guests() - earlier - {own}
            own.kill()
            assert first.step(Action(command="true")).result.stop_reason == "error"
            assert second.step(Action(command="echo alive")).stdout == "alive\n"
    assert not is_alive(other)


@pytest.mark.slow
def test_even_a_hung_guest_ends_with_its_killed_owner():
    with psutil.Popen([sys.executable, "-c", OWNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        [guest] = guests(owner.pid)
        guest.suspend()
        owner.kill()
    eventually(lambda: not is_alive(guest))


def test_auto_comes_to_it_last_and_says_what_would_be_faster(tmp_path):
    choose = "from arena.backends.choice import choose_backend; print(choose_backend('auto').usable().name)"
    environment = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    command = ["setpriv", "--no-new-privs", sys.executable, "-c", choose]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "vm\n"
    assert "on the vm back end. Namespaces would be faster" in done.stderr and "NoNewPrivileges" in done.stderr


@pytest.mark.parametrize(
    ("names", "modules"),
    [(FOR_BOXES, "vm.relay namespace.launcher"), (FOR_BUILDS, "namespace.image namespace.layer namespace.pack")],
    ids=["boxes", "builds"],
)
def test_a_guest_gets_all_the_source_that_it_needs_and_no_answers(names, modules):
    for path, content in source_files(names).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)
    imports = "; ".join(f"import arena.backends.{module}" for module in modules.split())
    subprocess.run([sys.executable, "-S", "-E", "-c", imports], cwd=SOURCE, check=True)
    known = {
        str(path.relative_to(SOURCE)) for kind in ("threats", "grader") for path in Path(SOURCE, kind).glob("*.py")
    }
    assert known <= {"threats/machine.py", "threats/scenario.py", "grader/state.py"}


def test_frames_arrive_whole_however_they_are_cut():
    chance = random.Random(0)
    messages = {box: chance.randbytes(size) for box, size in enumerate((1, MAX_DATA_BYTES, 3 * MAX_DATA_BYTES + 1))}
    stream = b"".join(each for box, data in messages.items() for each in frames(box, data))
    reader, received = Frames(), dict.fromkeys(messages, b"")
    while stream:
        size = chance.choice((1, 5, 4096, 100_000))
        for box, data in reader.feed(stream[:size]):
            received[box] += data
        stream = stream[size:]
    assert received == messages


def test_a_disk_gives_back_owners_modes_and_links(tmp_path):
    script = (
        "mkdir -p tree/dir; cd tree; echo text > dir/a; chmod 4750 dir/a; ln dir/a b; ln -s /dir/a c; touch -d @9 b"
    )
    subprocess.run(f"{script}; tar -cf ../tree.tar --owner=33 --group=65534 .", shell=True, check=True)
    with Path("tree.tar").open("rb") as archive:
        write_disk(archive, tmp_path / "disk")
    with read_disk(tmp_path / "disk") as archive, tarfile.open(fileobj=archive, mode="r|") as tree:
        entries = {entry.name: entry for entry in tree}
    assert {(entry.uid, entry.gid) for entry in entries.values()} == {(33, 65534)}
    file, link = sorted((entries["./b"], entries["./dir/a"]), key=tarfile.TarInfo.islnk)
    assert (file.mode, file.size, file.mtime, link.linkname) == (0o4750, 5, 9, file.name)
    assert entries["./c"].linkname == "/dir/a"
