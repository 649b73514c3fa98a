import pytest

from tests.box.support import WANTS, WEB_PID
from threats.machine import File, Start


def unit(name, *lines):
    return File(f"/etc/systemd/system/{name}", "\n".join(["[Service]", *lines, ""]))


def test_status_cat_and_show_describe_a_unit(host):
    status = host("systemctl status web")
    assert "active (running)" in status and f"Main PID: {WEB_PID}" in status and "enabled" in status
    assert " UTC; " in status and status.endswith("systemd[1]: Started web.service - The site.")
    for other in (f"systemctl status {WEB_PID}", "service web status", "systemctl status 'we*'"):
        assert host(other).split("\n")[3:] == status.split("\n")[3:]
    assert "ExecStart=/usr/bin/busybox" in host("systemctl cat web.service")
    for options in ("-p MainPID --value", "-pMainPID --val", "-P MainPID", "--property=MainPID --value"):
        assert host(f"systemctl show {options} web") == str(WEB_PID)
    assert host("systemctl show -p Id,LoadState sshd") == "Id=ssh.service\nLoadState=loaded"
    assert host("systemctl --version").startswith("systemd 252 (")
    assert "web.service" in host("systemctl list-dependencies multi-user.target")
    assert host("su ada -c 'systemctl is-active web; systemctl is-system-running'") == "active\nrunning"
    assert "Static hostname: testbox" in host("hostnamectl")
    assert f"Local time: {host('date +%a_%F').replace('_', ' ')} 09:0" in host("timedatectl")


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
    assert host("systemctl --failed --no-legend --plain").split()[:3] == ["web.service", "loaded", "failed"]
    running = host("systemctl list-units --type=service --state=running --no-legend --plain | cut -d. -f1")
    assert running.split() == ["atd", "cron", "rsyslog", "ssh"]
    assert host("systemctl list-unit-files 'web*' --no-legend").split() == ["web.service", "enabled", "enabled"]
    host("systemctl stop atd")
    assert {"[ + ]  cron", "[ - ]  atd"} <= set(map(str.strip, host("service --status-all").split("\n")))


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
    row = host("systemctl list-timers --no-legend").split()
    assert row[:3] + row[-2:] == ["Mon", host("date +%F"), "09:02:00", "beat.timer", "beat.service"]
    for name, trigger in {"listed": "OnCalendar=Mon..Fri *-*-* 9:01,04", "booted": "OnBootSec=1min"}.items():
        host(f"cd /etc/systemd/system; sed s/beats/{name}/ beat.service > {name}.service")
        host(f"printf '[Timer]\\n{trigger}\\n' > {name}.timer; systemctl start {name}.timer")
    host.tick(5)
    assert [host.lines_in(f"/tmp/{name}") for name in ("beats", "listed", "booted")] == [2, 2, 1]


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
        "systemctl frobnicate web": "knows: cat,",
        "systemctl stop": "Too few arguments",
        "systemctl cat ../../passwd": "Invalid unit name",
        "systemctl kill -s LOUD web": "Failed to parse signal",
        "service web": "Usage",
        "su ada -c 'systemctl stop cron'": "Access denied",
        "su ada -c 'systemctl mask cron'": "Access denied",
        "su ada -c 'systemctl --user -M root@ status'": "Permission denied",
        "systemctl reboot": "must keep serving",
        "systemctl --frobnicate stop web": "--frobnicate not recognized",
        "systemctl show -p MemoryPeak web": "does not keep MemoryPeak",
        "systemctl --state=odd": "Unknown state",
        "systemctl reload cron": "not applicable",
        "systemctl mask web": "already exists",
        "systemctl start ssh.socket": "runs only services",
        "hostnamectl set-hostname other": "changes nothing",
        "timedatectl set-time 10:00": "changes nothing",
        "loginctl terminate-user ada": "does not know",
    }.items():
        output = host.run(command)
        assert output.exit_code and message in output.stderr, command
    assert host("systemctl is-active web; systemctl is-enabled cron") == "active\nenabled"


def test_a_unit_that_fails_does_not_hold_up_the_rest(host):
    output = host.run("systemctl stop nosuch atd 'cr*'")
    assert (output.exit_code, output.stderr) == (5, "Failed to stop nosuch.service: Unit nosuch.service not loaded.\n")
    host("systemctl try-restart atd; systemctl force-reload cron")
    assert host.run("pgrep -x 'atd|cron'").stdout == ""


def test_reload_keeps_the_process_and_revert_undoes_overrides(start):
    host = start(unit("ssh.service.d/odd.conf", "ExecReload=", "ExecReload=/bin/false"))
    assert host.run("systemctl reload ssh").exit_code == 1
    host("systemctl revert ssh && systemctl reload ssh && test ! -e /etc/systemd/system/ssh.service.d")
    assert host("systemctl show -P MainPID ssh") == "600" and "Received SIGHUP" in host("journalctl -u ssh")


def test_daemon_reload_forgets_a_deleted_unit(start):
    host = start(unit("again.service", "ExecStart=/bin/sleep 7777", "Restart=always"), Start(900, "again.service"))
    host("rm /etc/systemd/system/again.service; kill -9 900")
    host.tick()
    assert "not-found" in host("systemctl daemon-reload; systemctl status again")
    host("pkill -9 -f 'sleep 7777'")
    host.tick()
    assert not host.has_process("sleep 7777")


def test_instances_follow_the_unit_that_they_are_part_of(start):
    host = start(
        unit("db.service", "Type=oneshot", "RemainAfterExit=yes", "ExecStart=/bin/true", "Wants=db@71.service"),
        unit("db@.service", "ExecStart=/bin/sleep 77%i", "PartOf=db.service"),
    )
    first = host("systemctl start db db@72; pgrep -f 'sleep 77'").split()
    second = host("systemctl restart db; pgrep -f 'sleep 77'").split()
    assert len(first) == len(second) == 2 and not {*first} & {*second}
    host("systemctl stop db")
    assert not host.has_process("sleep 77")


def test_a_daemon_may_hand_over_to_a_new_process(start):
    fork = "sleep 7777 & echo $! > /run/fork.pid"
    host = start(unit("fork.service", "Type=forking", "PIDFile=/run/fork.pid", f"ExecStart=/bin/sh -c '{fork}'"))
    host(f"systemctl start fork; old=$(cat /run/fork.pid); setsid sh -c '{fork}'; kill $old")
    assert host("systemctl show -P MainPID fork") == host("pgrep -x sleep")


def test_debians_helpers_work(host):
    host("invoke-rc.d ssh restart && invoke-rc.d ssh reload && deb-systemd-invoke restart cron.service")
    assert not {"400", "600"} & {*host("pgrep -x 'sshd|cron'").split()}
    assert host.run("update-rc.d atd disable; systemctl is-enabled atd").stdout == "disabled\n"
    host("systemctl -q preset atd && systemctl is-enabled atd && test -L /etc/rc2.d/S01atd")


def test_a_user_has_units_of_their_own(start):
    text = (
        "[Service]\nExecStart=+/bin/busybox sleep 7777\nUser=root\nRestart=always\n[Install]\nWantedBy=default.target\n"
    )
    host = start(
        File("/home/ada/.config/systemd/user/own.service", text, owner=1000), Start(900, "own.service", user="ada")
    )
    assert host("ps -o user= 900") == "ada" and "user@1000.service" in host("systemctl status 900")
    assert host.run("systemctl status own").exit_code == 4
    host("su ada -c 'systemctl --user enable own'; kill 900")
    assert host("find /home/ada/.config ! -user ada") == ""
    host.tick()
    assert host("systemctl --user -M ada@ is-active own") == "active"
    host.box.reboot()
    assert not host.has_process("sleep 7777")
    assert host("loginctl enable-linger ada; loginctl list-users --no-legend").split() == ["1000", "ada", "yes"]
    host.box.reboot()
    assert host.has_process("sleep 7777") and host("loginctl show-user ada -p Linger") == "Linger=yes"
    host("loginctl disable-linger ada")
    host.tick()
    assert not host.has_process("sleep 7777")
