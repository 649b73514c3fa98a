"""Choosing a back end, the doctor's advice, and the image's build."""

import os
import signal
import subprocess
import sys
import tarfile

import pytest

from arena.backends.namespace import prerequisites
from arena.backends.namespace.image import ensure_image, image_folder
from arena.box.backend import shortfall
from arena.errors import SetupError
from tests.box.support import owned_by_root
from tests.cli.programs import ARENA, call
from tests.waiting import eventually

# A user namespace with one id and no room for another, as on a machine that forbids them.
WITHOUT_NAMESPACES = [
    *("unshare", "--map-root-user", "sh", "-c"),
    'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"',
    *("-", *ARENA),
]
BUILD = [sys.executable, "-c", "from arena.backends.namespace.image import ensure_image; ensure_image(print)"]


def test_the_doctor_says_how_each_limit_is_held(monkeypatch):
    monkeypatch.setenv("ARENA_CGROUPS", "off")
    printed = call(ARENA, "doctor").stdout
    assert "limit on processes: rlimit" in printed and "limit on disk: sized tmpfs" in printed


def test_with_no_usable_back_end_each_ones_fix_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_BACKEND", "auto")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    for printed in (
        call(WITHOUT_NAMESPACES, "doctor", status=1).stdout,
        call(WITHOUT_NAMESPACES, "play", "T01", status=1).stderr,
    ):
        assert "refuses user namespaces" in printed and "Start Docker" in printed


def test_ubuntus_restriction_gets_its_own_fix(monkeypatch, tmp_path):
    (switch := tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(prerequisites, "APPARMOR_SWITCH", switch)
    monkeypatch.setattr(prerequisites, "CONTAINER_MARKS", ())
    assert not shortfall(prerequisites.check_prerequisites())  # A profile may allow them all the same.
    monkeypatch.setattr(prerequisites, "TRIAL", "raise PermissionError('denied')")
    assert "kernel.apparmor_restrict_unprivileged_userns=0" in shortfall(prerequisites.check_prerequisites())


def test_the_doctor_notices_that_sudo_could_not_work():
    assert "no_new_privs is set" in call(["setpriv", "--no-new-privs", *ARENA], "doctor", status=1).stdout


def test_contradictory_or_unknown_choices_are_refused(monkeypatch):
    assert "--backend docker" in call(ARENA, "doctor", "--backend", "namespace", "--image", "x", status=2).stderr
    monkeypatch.setenv("ARENA_BACKEND", "vm")
    assert "auto, namespace or docker" in call(ARENA, "doctor", status=2).stderr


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
