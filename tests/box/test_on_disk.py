"""Before Linux 6.6, a box's writable layer is on a disk. ARENA_BOX_FILES asks for the same on any kernel."""

import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from arena.backends.namespace.backend import NamespaceBackend
from arena.backends.namespace.image import image_folder
from arena.backends.namespace.scratch import PREFIX, Scratch
from arena.box import limits
from arena.box.box import Box
from grader.state import Query
from tests.box.support import Host, machine, prove_disk_limit, runs_out_of_disk
from tests.waiting import eventually

QUARTER = f"head -c {limits.DISK_BYTES // 4} /dev/zero"
OWNER = """
from tests.box.test_on_disk import *
box = Box(NamespaceBackend(cgroups=False), machine(), Query())
box.run(f"touch /{sys.argv[1]}; while :; do mkdir -p /root/$((++i % 500))/inner; done", 60)
"""


@pytest.fixture(scope="module")
def on_disk():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_BOX_FILES", "disk")
        yield NamespaceBackend(cgroups=False)


@pytest.fixture
def host(on_disk):
    with Box(on_disk, machine(), Query()) as box:
        yield Host(box)


def test_an_images_folder_can_be_removed_and_made_again(host):
    assert host("rm -r /etc/skel; mkdir /etc/skel; mv /etc/apt /opt; ls -A /etc/skel; ls -d /opt/apt") == "/opt/apt"
    assert "volatile" in host("findmnt /")


def test_freed_space_can_be_used_again_and_no_more(host):
    host(f"for i in {{1..6}}; do {QUARTER} > big; sleep .15; rm big; done")
    prove_disk_limit(host)


@pytest.mark.parametrize(
    "fill",
    [
        f"for i in {{1..6}}; do exec {{fd}}> /root/gone; rm /root/gone; {QUARTER} >&$fd; done",
        f"for i in {{1..5}}; do {QUARTER} > /dev/shm/$i; done",
        f"cd /tmp; seq {limits.FILE_COUNT + 1000} | xargs touch",
    ],
    ids=["deleted but open", "shared memory", "many files"],
)
def test_the_limit_also_covers(host, fill):
    assert runs_out_of_disk(host, f"{fill}; sleep 1")


def test_no_file_outlives_the_owners_sigkill(on_disk):
    mark = secrets.token_hex()
    with subprocess.Popen([sys.executable, "-c", OWNER, mark], cwd=Path(__file__).parents[2]) as owner:
        try:
            disk = Scratch(image_folder().parent).disk
            eventually(lambda: any(disk.glob(f"{PREFIX}*/files/upper/{mark}")))
            [marked] = disk.glob(f"{PREFIX}*/files/upper/{mark}")
        finally:
            owner.kill()
    eventually(lambda: not marked.parents[2].exists())
