"""wtmp, btmp and lastlog, which agree with auth.log. sshd writes them itself, so they go on when rsyslog stops."""

import re

from threats.machine import LASTLOG, File, LoginRecord
from threats.past.accounts import uid_of
from threats.past.sessions import Session
from threats.past.times import SPAN_S
from threats.site import AUTH_LOG, Site

LOGIN_PROCESS, USER_PROCESS, DEAD_PROCESS = 6, 7, 8
_FAILED = re.compile(r"sshd\[(\d+)\]: (?:Failed password for(?: invalid user)?|Invalid user) (\S+) from ([\d.]+) port")


def write_login_records(site: Site, sessions: list[Session]) -> None:
    logins, logouts = [], []
    for each in sessions:
        if each.terminal:
            uid = uid_of(site, each.user)
            logins.append(
                LoginRecord(USER_PROCESS, each.pid, each.terminal, each.user, each.address, each.start_s, uid)
            )
            logouts.append(LoginRecord(DEAD_PROCESS, each.pid, each.terminal, "", "", each.end_s))
    failures = [
        LoginRecord(LOGIN_PROCESS, int(found[1]), "ssh:notty", found[2], found[3], age_s)
        for age_s, line in site.logs[AUTH_LOG]
        if ("Failed" in line or "Invalid" in line) and (found := _FAILED.search(line))
    ]
    for path, mode, records in (
        ("/var/log/wtmp", 0o664, logins + logouts),
        ("/var/log/btmp", 0o660, failures),
        (LASTLOG, 0o664, logins),
        ("/run/utmp", 0o664, []),  # Nobody is logged in now.
    ):
        records = sorted(records, key=lambda record: -record.age_s)
        age_s = records[-1].age_s if records else min((each.age_s for each in logouts), default=SPAN_S)
        # A part may have emptied or removed one.
        site.files.setdefault(path, File(path, "", mode, 0, age_s, group="utmp", logins=tuple(records)))
