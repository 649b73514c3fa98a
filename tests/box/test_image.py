"""The build of the box image."""

import os
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
import pytest

from arena.backends import debian
from arena.backends.namespace.image import ensure_image, image_folder, run_build
from arena.errors import SetupError
from tests.box.soak import is_alive
from tests.box.support import owned_by_root
from tests.waiting import eventually

ROOT = Path(__file__).parents[2]
EARLY_BUILD = [sys.executable, "-S", "-m", "arena.backends.early_build", "auto"]
BUILD = [sys.executable, "-c", "from arena.backends.namespace.image import ensure_image; ensure_image(print)"]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty cache, and in mmdebstrap's place a script that sends half of a small tree and waits for `go`."""
    (tmp_path / "file").write_text("content")
    with tarfile.open(tmp_path / "tree.tar", "w") as tree:
        tree.add(tmp_path / "file", "file", filter=owned_by_root)
    (program := tmp_path / "mmdebstrap").write_text(
        f"#!/bin/sh\ncd {tmp_path}; head -c 515 tree.tar; echo >> builds\n"
        "until [ -e go ]; do sleep 0.05; done; [ ! -s go ] || exit 1; tail -c +516 tree.tar"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # A killed build leaves its copy of the keys there.
    yield tmp_path
    (tmp_path / "go").touch()


def cache_content():
    return {path.name for path in image_folder().parent.iterdir()} - {"build.lock"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_is_done_again(mirror, number):
    with subprocess.Popen(BUILD, start_new_session=True) as build:
        eventually((mirror / "builds").exists)
        os.killpg(build.pid, number)
    assert not image_folder().exists()
    (mirror / "go").touch()
    assert (ensure_image() / "rootfs/file").read_text() == "content"
    assert cache_content() == {image_folder().name}


def test_a_failed_build_leaves_nothing(mirror):
    (mirror / "go").write_text("fail")
    with pytest.raises(SetupError, match="Debian mirror"):
        ensure_image()
    assert cache_content() == set()


def test_builds_at_once_become_one(mirror):
    with subprocess.Popen(BUILD) as first:
        eventually((mirror / "builds").exists)
        with subprocess.Popen([BUILD[0], "-u", *BUILD[1:]], stdout=subprocess.PIPE, text=True) as second:
            waiting = second.stdout.readline()
            (mirror / "go").touch()
    assert "waiting" in waiting
    assert (first.returncode, second.returncode, (mirror / "builds").read_text()) == (0, 0, "\n")


def test_a_cache_that_cannot_be_written_names_the_fix(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(SetupError, match="XDG_CACHE_HOME"):
        ensure_image()


def test_an_early_build_needs_no_packages_and_ends_with_the_process_that_it_is_for(mirror):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        early = subprocess.Popen([*EARLY_BUILD, str(owner.pid)], env=os.environ | {"PYTHONPATH": str(ROOT)})
        eventually((mirror / "builds").exists)
        builders = psutil.Process(early.pid).children()
    assert early.wait(30) == 0
    assert builders and not any(map(is_alive, builders)) and cache_content() == set()
    (mirror / "go").touch()
    subprocess.run([*EARLY_BUILD, str(os.getpid())], env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    assert (image_folder() / "rootfs/file").read_text() == "content"


def test_a_keyring_from_before_bookworm_is_no_obstacle_and_is_named_when_it_is(tmp_path, monkeypatch):
    """Ubuntu 22.04 has only bullseye's keys. This asks the real mirror, whose signature is the first thing checked."""
    monkeypatch.setattr(debian, "MACHINE_KEYRING", Path("/usr/share/keyrings/debian-archive-bullseye-automatic.gpg"))
    monkeypatch.setattr(debian, "SOURCES", debian.SOURCES.splitlines()[1])  # Its list of packages is short.

    def read_the_list():
        with debian.mmdebstrap("--variant=custom", "--simulate", target="/dev/null") as command:
            run_build(command, "it", print)

    read_the_list()
    monkeypatch.setattr(debian, "OUR_KEYRING", tmp_path / "absent")
    with pytest.raises(SetupError, match="signed with a key that is unknown here"):
        read_the_list()
