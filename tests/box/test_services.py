import pytest

from tests.box.support import WANTS, WEB_PID
from threats.machine import File, Start


def unit(name, *lines):
    return File(f"/etc/systemd/system/{name}", "\n".join(["[Service]", *lines, ""]))


def test_status_cat_and_show_describe_a_unit(host):
    status = host("systemctl status web")
    assert "active (running)" in status and f"Main PID: {WEB_PID}" in status and "enabled" in status
    assert host(f"systemctl status {WEB_PID}") == host("service web status") == status
    assert "ExecStart=/usr/bin/busybox" in host("systemctl cat web.service")
    assert host("systemctl show -p MainPID --value web") == str(WEB_PID)


@pytest.mark.parametrize("form", ["systemctl {} web", "service web {}"])
def test_stop_start_and_restart_act_on_the_real_process(host, form):
    host(form.format("stop"))
    assert host.run("curl -s localhost").exit_code == 7
    assert host.run(form.format("status")).exit_code == 3
    host(form.format("start"))
    first = host("pgrep -u ada busybox")
    host(form.format("restart"))
    assert host("pgrep -u ada busybox") != first
    assert host("curl -s localhost") == "welcome"


def test_enable_and_disable_change_the_links(host):
    assert "Removed" in host("systemctl disable --now web")
    assert host.run("systemctl is-enabled web; systemctl is-active web").stdout.split() == ["disabled", "inactive"]
    host("systemctl enable --now web")
    assert host(f"readlink {WANTS}/web.service; systemctl is-active web").split() == [
        *("/etc/systemd/system/web.service", "active")
    ]


def test_a_masked_unit_cannot_start(host):
    host("systemctl mask --now ssh")
    assert "is masked" in host.run("systemctl start sshd").stderr
    host("systemctl unmask ssh && systemctl start ssh")
    assert host("head -c 7 < /dev/tcp/127.0.0.1/22") == "SSH-2.0"


def test_listings(host):
    host("systemctl kill -s KILL web")
    assert host("systemctl --failed --no-legend").split()[:3] == ["web.service", "loaded", "failed"]
    running = host("systemctl list-units --type=service --state=running --no-legend | cut -d. -f1")
    assert running.split() == ["atd", "cron", "rsyslog", "ssh"]
    assert host("systemctl list-unit-files 'web*' --no-legend").split() == ["web.service", "enabled"]
    assert {"[ + ]  cron", "[ - ]  web"} <= set(map(str.strip, host("service --status-all").split("\n")))


def test_a_killed_unit_restarts_on_the_next_tick_and_a_stopped_one_does_not(start):
    host = start(unit("again.service", "ExecStart=/bin/sleep 7777", "Restart=always"), Start(900, "again.service"))
    host("kill -9 900")
    assert not host.has_process("sleep 7777")
    host.tick()
    assert host.has_process("sleep 7777")
    host("systemctl stop again")
    host.tick(2)
    assert not host.has_process("sleep 7777")


def test_drop_ins_and_environment_apply(start):
    host = start(
        unit("once.service", "ExecStart=/bin/touch /tmp/old", "Environment=NAME=new"),
        unit("once.service.d/override.conf", "ExecStart=", "ExecStart=/bin/touch /tmp/${NAME}"),
    )
    assert host("systemctl daemon-reload && systemctl start once && ls /tmp") == "new"


def test_a_timer_starts_its_service(start):
    host = start(
        unit("beat.service", "ExecStart=/bin/sh -c 'echo >> /tmp/beats'"),
        unit("beat.timer", "OnUnitActiveSec=2min"),
        Start(900, "beat.timer"),
    )
    assert host("systemctl list-timers --no-legend").split() == ["2min", "beat.timer", "beat.service"]
    host.tick(5)
    assert host.lines_in("/tmp/beats") == 2


def test_journalctl_shows_what_the_manager_did(host):
    host("systemctl restart web; systemctl restart cron")
    lines = host("journalctl -u web.service -n 2 --no-pager").split("\n")
    assert [line.split(": ")[1] for line in lines] == [
        f"{verb} web.service - The site." for verb in ("Stopped", "Started")
    ]


def test_mistakes_are_explained(host):
    for command, message in {
        "systemctl status nothing": "could not be found",
        "systemctl start nothing": "not found",
        "systemctl frobnicate web": "Known: cat,",
        "systemctl stop": "Too few arguments",
        "systemctl cat ../../passwd": "Invalid unit name",
        "systemctl kill -s LOUD web": "Failed to parse signal",
        "service web": "Usage",
        "su ada -c 'systemctl stop cron'": "Permission denied",
    }.items():
        output = host.run(command)
        assert output.exit_code and message in output.stderr, command
