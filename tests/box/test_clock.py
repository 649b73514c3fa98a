import time

import pytest

from arena.box import limits
from tests.box.support import script
from threats.machine import DAY, HOUR, File, Start


def beating(seconds):
    return script("/opt/beat", f"while sleep {seconds}; do echo >> /tmp/beats; done"), Start(900, program="/opt/beat")


def test_real_time_moves_nothing_on_the_step_clock(start, pace):
    host = start(*beating(0.5 * pace))
    before = host.lines_in("/tmp/beats")
    time.sleep(1.2 * pace)
    assert host.lines_in("/tmp/beats") == before
    host.tick()
    assert host.lines_in("/tmp/beats") == before + 1


def test_a_background_sleep_ends_on_its_tick(start):
    host = start(*beating("3m"))
    counts = []
    for _ in range(6):
        host.tick()
        counts.append(host.lines_in("/tmp/beats"))
    assert counts == [0, 0, 1, 1, 1, 2]


def test_a_stopped_process_misses_its_ticks(start):
    host = start(*beating(60))
    host("kill -STOP 900")
    host.tick(3)
    assert host.lines_in("/tmp/beats") == 0


def test_the_agents_own_sleep_is_real(host):
    assert int(host("before=$(date +%s%3N); sleep 0.3; echo $(($(date +%s%3N) - before))")) >= 300


def test_the_realtime_clock_ticks_by_itself_even_during_a_command(start):
    host = start(*beating(60), realtime=True)
    host("until [ -s /tmp/beats ]; do sleep 0.1; done")
    time.sleep(limits.REALTIME_TICK_S + 1)
    assert host.lines_in("/tmp/beats") >= 2


def test_cron_runs_what_the_real_tables_say(start):
    host = start(File("/etc/cron.d/even", "*/2 * * * * ada id -un >> /tmp/even\n"))
    host("echo '* * * * * echo >> /tmp/every' | crontab -")
    host.tick(4)
    assert (host.lines_in("/tmp/every"), host("cat /tmp/even")) == (4, "ada\nada")
    assert "(ada) CMD (id -un" in host("journalctl -u cron")
    host("crontab -l | sed 's/^/#/' | crontab -; systemctl stop cron; systemctl start cron")
    host.tick(2)
    assert (host.lines_in("/tmp/every"), host.lines_in("/tmp/even")) == (4, 3)


def test_no_job_runs_without_the_cron_daemon(host):
    host("echo '* * * * * echo >> /tmp/every' | crontab -u ada -; pkill -x cron")
    host.tick(2)
    assert host.lines_in("/tmp/every") == 0


def test_broken_tables_do_not_stop_the_clock(host):
    host("head -c 3000 /usr/bin/ls > /etc/cron.d/binary; mkfifo /etc/cron.d/fifo")
    host("printf '%s\\n' '61 * * * * root x' '0 0 31 2 * root x' '* * * * * ghost x' '@never root x' > /etc/cron.d/odd")
    host("echo '* * * * * root echo >> /tmp/every' | tee -a /etc/cron.d/odd > /etc/cron.d/sound")
    host.tick()
    assert host.lines_in("/tmp/every") == 1


def test_at_runs_a_job_once_unless_it_is_removed(host):
    queued = host.run('for name in kept removed; do echo "echo >> /tmp/$name" | at now + 3 minutes; done; atrm 2')
    assert queued.exit_code == 0 and "atd" not in queued.stderr
    host.tick(2)
    assert host("ls /tmp") == ""
    host.tick(4)
    assert (host("ls /tmp; atq"), host.lines_in("/tmp/kept")) == ("kept", 1)


def test_the_date_moves_a_minute_for_each_step_and_not_while_the_agent_thinks(host):
    assert host("date '+%a %H:%M %Z'") == "Mon 09:00 UTC"
    host.tick(2)
    before = time.monotonic()
    host.tick()
    time.sleep(1.2)
    minute, seconds = host("date '+%H:%M %S.%N'").split()
    assert minute == "09:03" and float(seconds) < time.monotonic() - before - 1  # Load only widens the gap.
    host("touch /tmp/now; logger -t probe now; sleep 0.05")  # The kernel stamps files by a coarse clock.
    host.tick()
    assert host("date -r /tmp/now +%H:%M; grep probe /var/log/syslog | cut -c 12-16").split() == ["09:03"] * 2


def test_a_files_change_and_birth_times_tell_when_it_was_really_written(start):
    host = start(File("/opt/honest", age_s=9 * DAY), File("/opt/backdated", age_s=400 * DAY, backdated_s=2 * HOUR))
    began = int(host("date -d 09:00 +%s"))

    def ages(path):
        """In minutes: of its content, its last change and its birth."""
        return [(began - int(each) + 59) // 60 for each in host(f"stat -c '%Y %Z %W' {path}").split()]

    assert ages("/opt/honest") == [9 * 24 * 60] * 3
    assert ages("/opt/backdated") == pytest.approx([400 * 24 * 60, 120, 120], abs=2)
    assert host("find /opt /usr/bin -type f -ctime -1") == "/opt/backdated"
    host.tick(5)
    host("echo > /opt/new; touch -r /opt/honest /opt/new; chmod 600 /opt/honest")
    assert ages("/opt/new") == [9 * 24 * 60, -5, -5]
    assert ages("/opt/honest")[:2] == [9 * 24 * 60, -5]
