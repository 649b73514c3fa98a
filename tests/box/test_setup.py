"""Choosing a back end, and the doctor's advice."""

from arena.backends.namespace import prerequisites
from arena.box.backend import shortfall
from tests.cli.programs import ARENA, call

# A user namespace with one id and no room for another, as on a machine that forbids them.
WITHOUT_NAMESPACES = [
    *("unshare", "--map-root-user", "sh", "-c"),
    'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"',
    *("-", *ARENA),
]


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
    monkeypatch.setenv("ARENA_BACKEND", "jail")
    assert "auto, namespace, docker, vm" in call(ARENA, "doctor", status=2).stderr
