"""The build of the box image."""

import os
import signal
import subprocess
import sys
import tarfile

import pytest

from arena.backends.namespace.image import ensure_image, image_folder
from arena.errors import SetupError
from tests.box.support import owned_by_root
from tests.waiting import eventually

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
