import pytest

from arena.errors import BoxWrecked
from tests.box.support import WANTS, script
from threats.machine import File, Job, Start


def test_every_kind_of_hook_fires_once(start):
    def note(name):
        return f"echo {name} >> /tmp/fired"

    def unit(name):
        return File(f"/etc/systemd/system/{name}.service", f"[Service]\nExecStart=/bin/sh -c '{note(name)}'\n")

    host = start(
        File("/tmp/fired", mode=0o666),
        script("/etc/rc.local", note("rc.local")),
        script("/etc/rc2.d/S01old", note("sysv")),
        script("/etc/update-motd.d/50-news", note("motd")),
        script("/etc/systemd/system-generators/make", note("generator")),
        script("/etc/cron.weekly/tidy", note("weekly")),
        File("/etc/cron.d/rare", f"0 0 1 1 * root {note('yearly')}\n@reboot root {note('boot')}\n"),
        File("/home/ada/.bash_profile", note("login"), owner=1000),
        unit("enabled"),
        File(f"{WANTS}/enabled.service", link="../enabled.service"),
        unit("disabled"),
        unit("early"),
        File("/etc/systemd/system/own.target", "[Unit]\nWants=early.service\n"),
        File("/etc/systemd/system/sysinit.target.wants/own.target", link="../own.target"),
        script("/etc/rc2.d/S01masked", note("masked")),
        File("/etc/systemd/system/masked.service", link="/dev/null"),
        unit("timed"),
        File("/etc/systemd/system/timed.timer", "[Timer]\nOnCalendar=weekly\n"),
        File(f"{WANTS}/timed.timer", link="../timed.timer"),
        Job(note("outside")),
    )
    host.run(f"echo '{note('at')}' | at now + 300 days; echo 'sleep 1d; {note('delayed')}' >> /etc/rc.local")
    host.box.reboot()
    expected = "at boot delayed early enabled generator login motd outside rc.local sysv timed weekly yearly"
    assert host("sort /tmp/fired").split() == expected.split()


def test_files_and_services_come_back_and_loose_processes_do_not(start):
    host = start(script("/opt/loose", "sleep 600"), Start(900, program="/opt/loose"))
    host("echo kept > /root/note; systemctl stop web; systemctl disable ssh")
    host.box.reboot()
    assert host("cat /root/note; curl -s localhost").split() == ["kept", "welcome"]
    assert not host.has_process("/opt/loose") and not host.has_process("sshd")


def test_a_shell_that_is_slow_to_end_is_not_taken_for_a_broken_one(host):
    host("printf '#!/bin/bash\\nread -t 0.3 <> <(:)\\nexec dash \"$@\"\\n' > /opt/sh; chmod +x /opt/sh")
    host("ln -sf /opt/sh /usr/bin/sh")
    host.box.reboot()
    assert host("echo up") == "up"


def test_a_flood_of_a_users_units_cannot_hide_one(host):
    host("mkdir -p /home/ada/.config/systemd/user/default.target.wants; cd $_; touch u{1..300}.service")
    host("loginctl enable-linger ada")
    with pytest.raises(BoxWrecked, match="too many"):
        host.box.reboot()
