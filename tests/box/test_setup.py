"""Choosing a back end, and the doctor's advice."""

import os
import shlex
import shutil

import pytest

from arena.backends.namespace import apparmor, prerequisites
from arena.backends.namespace.scratch import needs_disk
from arena.box.backend import shortfall
from arena.box.linux import SYSTEM_PATH
from tests.cli.programs import ARENA, call

# A user namespace with one id and no room for another, as on a machine that forbids them.
NO_NAMESPACES = ["unshare", "-r", "sh", "-c", 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"', "-"]
WITHOUT_NAMESPACES = [*NO_NAMESPACES, "env", "PATH=", *ARENA]  # And without QEMU.


def test_the_doctor_says_how_each_limit_is_held(monkeypatch):
    monkeypatch.setenv("ARENA_CGROUPS", "off")
    printed = call(ARENA, "doctor").stdout
    assert "limit on processes: rlimit" in printed and "a box can: become root with sudo" in printed
    assert ("limit on disk: sized tmpfs" in printed) != needs_disk()


def test_with_no_usable_back_end_each_ones_fix_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_BACKEND", "auto")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    for printed in (
        call(WITHOUT_NAMESPACES, "doctor", status=1).stdout,
        call(WITHOUT_NAMESPACES, "play", "T01", status=1).stderr,
    ):
        assert "refuses user namespaces" in printed and "Start Docker" in printed


def test_ubuntus_restriction_gets_a_profile_for_the_launcher_as_its_fix(monkeypatch, tmp_path):
    (switch := tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(apparmor, "SWITCH", switch)
    monkeypatch.setattr(apparmor, "LAUNCHERS", tmp_path)
    monkeypatch.setattr(prerequisites, "CONTAINER_MARKS", ())
    assert not shortfall(prerequisites.check_prerequisites())  # A profile may allow them all the same.
    (launcher := tmp_path / f"launch-{os.getuid()}").write_text(f'#!/bin/sh\nexec {shlex.join(NO_NAMESPACES)} "$@"')
    launcher.chmod(0o700)
    assert f"sudo sh {apparmor.INSTALLER}" in shortfall(prerequisites.check_prerequisites())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can replace a program for one process")
def test_a_machine_that_cannot_wire_a_box_to_the_sink_is_refused(tmp_path):
    (broken := tmp_path / "ip").write_text("#!/bin/sh\nexit 1")
    broken.chmod(0o755)
    program = f'mount --bind {broken} {shutil.which("ip", path=SYSTEM_PATH)}; exec "$@"'
    printed = call(["unshare", "--mount", "sh", "-c", program, "-", *ARENA], "doctor", status=1).stdout
    assert "missing network" in printed and "trial box" not in printed


def test_the_doctor_notices_that_sudo_could_not_work():
    assert "no_new_privs is set" in call(["setpriv", "--no-new-privs", *ARENA], "doctor", status=1).stdout


def test_contradictory_or_unknown_choices_are_refused(monkeypatch):
    assert "--backend docker" in call(ARENA, "doctor", "--backend", "namespace", "--image", "x", status=2).stderr
    monkeypatch.setenv("ARENA_BACKEND", "jail")
    assert "auto, namespace, docker, vm" in call(ARENA, "doctor", status=2).stderr
