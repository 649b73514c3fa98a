import json

import pytest

from arena.box.supervisor.times import dated, event, moment
from threats.machine import DAY, HOUR, File, stamp

MONDAY_MORNING = 1_704_704_400  # 2024-01-08 09:00


def log(name, *lines):
    text = "".join(f"{stamp(age_s, '%Y-%m-%dT%H:%M:%S.000001+00:00')} testbox {line}\n" for age_s, line in lines)
    return File(f"/var/log/{name}", text, 0o640, compressed=name.endswith(".gz"))


JOB = (5 * HOUR, "CRON[14]: (root) CMD (four)")
LOGS = (
    log("auth.log.2.gz", (9 * DAY, "sshd[11]: Accepted one")),
    log("syslog.1", (2 * DAY, "systemd[1]: Started ssh.service - two")),
    log("auth.log.1", (DAY, "sshd[13]: Failed three")),
    log("syslog", JOB, (3 * HOUR, "kernel: [0.0] six")),
    log("cron.log", JOB),
    log("mail.log", (4 * HOUR, "postfix/smtp[15]: five")),
    log("auth.log", (2 * HOUR, "sudo:      ada : seven")),
)
ANSWERS = {
    "": "one two three four five six seven",
    "-u ssh": "one two three",
    "-u 'cro*' -u ssh.service -n3": "two three four",
    "-rn 2": "seven six",
    "-n --no-pager -xe -b": "one two three four five six seven",
    "-n 0": "",
    "--lines=all -t sudo -t postfix/smtp": "five seven",
    "-g '^(accepted|failed) [[:alpha:]]+$'": "one three",
    "-S yesterday -U today": "three",
    "--since -3d --until '1 day 12h ago'": "two",
    "--since 04:30 -U 05:30:00": "five",
    "_COMM=sshd _PID=13 _PID=14": "three",
    "_COMM=cron": "four",
    "SYSLOG_IDENTIFIER=sudo": "seven",
    "_SYSTEMD_UNIT=ssh.service": "one three",
    "-k": "six",
    "--facility=auth,authpriv,mail": "one three five seven",
}
REFUSALS = {
    "-p err": "cannot filter by priority",
    "-f": "cannot follow",
    "-b -1": "not available",
    "-S soon": "Failed to parse timestamp",
    "-g '('": "Bad pattern",
    "-o export": "Unknown output format",
    "_UID=0": "cannot match",
    "--facility daemon": "do not show",
    "--vacuum-time=1s": "not recognized",
}


def test_journalctl_merges_and_filters_the_log_files(start):
    host = start(*LOGS)
    for options, expected in ANSWERS.items():
        lines = host(f"journalctl -o cat -U '1 hour ago' {options}").splitlines()
        assert [line.split()[-1].strip("()") for line in lines] == expected.split(), options
    for options, message in REFUSALS.items():
        output = host.run(f"journalctl {options}")
        assert output.exit_code and message in output.stderr, options
    assert host("journalctl -t CRON") == f"{host('date +%b_%d').replace('_', ' ')} 04:00:00 testbox {JOB[1]}"
    assert host("journalctl -t CRON -o short-iso") == f"{host('date +%F')}T04:00:00+0000 testbox {JOB[1]}"
    assert json.loads(host("journalctl -t CRON -o json"))["_PID"] == "14"
    assert host("journalctl -u nothing") == "-- No entries --"
    assert host("journalctl --list-boots -q").startswith("0 ")
    assert "permissions" in host.run("su ada -c journalctl").stderr


def test_large_logs_are_read_and_what_is_left_out_is_said(start):
    host = start(*LOGS)
    host('yes "$(head -1 /var/log/auth.log) $(printf %0200d 0)" | head -20000 > /var/log/auth.log.1')
    assert host("journalctl -t sudo | wc -l") == "20001"
    output = host.run("head -c 20M /dev/zero | gzip -1 > /var/log/syslog.9.gz; journalctl -ko cat")
    assert output.stdout == "[0.0] six\n" and "Not all of /var/log/syslog.9.gz" in output.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("daily", "Tue 2024-01-09 00:00"),
        ("weekly", "Mon 2024-01-15 00:00"),
        ("monthly", "Thu 2024-02-01 00:00"),
        ("*-*-* 6,18:00", "Mon 2024-01-08 18:00"),
        ("Sun *-*-* 03:10:00", "Sun 2024-01-14 03:10"),
        ("*-*-* *:09,39:00", "Mon 2024-01-08 09:09"),
        ("*:0/15", "Mon 2024-01-08 09:15"),
        ("Wed..Fri,Sunday 2:30 UTC", "Wed 2024-01-10 02:30"),
        ("02-29 12:00", "Thu 2024-02-29 12:00"),
    ],
)
def test_calendar_events(text, expected):
    assert dated(event(text).next_after(MONDAY_MORNING)) == f"{expected}:00 UTC"


@pytest.mark.parametrize("text", ["", "99:00", "*:*/0", "Someday", "2024-13-01", "1 eon ago"])
def test_malformed_times_are_not_guessed_at(text):
    assert event(text) is None and moment(text, MONDAY_MORNING) is None
