"""When logrotate cut a full host's logs, by Debian's settings and by the host's own."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch

from threats.machine import DAY, File, stamp
from threats.past.times import DAYS, MIDNIGHT_S, SPAN_S, SUNDAY_S, age_at, log
from threats.pieces import Piece
from threats.site import SYSLOG, Site

SETTINGS, STATE = "/etc/logrotate.d/", "/var/lib/logrotate/status"
TIMER = "/etc/systemd/system/timers.target.wants/logrotate.timer"
RSYSLOGS = [f"/var/log/{name}" for name in ("syslog", "auth.log", "cron.log", "kern.log", "mail.log", "user.log")]
# Monthly rules are left out, as the date is not known here. Such a log is one file, which the state does not list.
STOCK = {
    "rsyslog": f"{' '.join(RSYSLOGS)} {{ weekly rotate 4 compress delaycompress }}",
    "nginx": "/var/log/nginx/*.log { daily rotate 30 compress delaycompress }",
    "php8.2-fpm": "/var/log/php8.2-fpm.log { weekly rotate 12 compress delaycompress }",
    "postgresql-common": "/var/log/postgresql/*.log { weekly rotate 10 compress delaycompress }",
    "redis-server": "/var/log/redis/redis-server*.log { weekly rotate 12 compress delaycompress }",
}


@dataclass(frozen=True)
class Rule:
    last_s: int
    period_s: int
    kept: int
    plain: int  # So many of the old files are not compressed.

    def cuts(self) -> range:
        """The age of each rotation whose file is still there, newest first."""
        return range(self.last_s, SPAN_S, self.period_s)[: self.kept]

    def name(self, path: str, number: int) -> str:
        return f"{path}.{number}{'.gz' if number > self.plain else ''}" if number else path


def set_up_rotation(site: Site) -> dict[str, Rule]:
    """The rule of each log that has one."""
    if not site.layers:
        return {}
    if f"{SETTINGS}nginx" not in site.files | site.shared and any("/var/log/nginx/" in path for path in site.logs):
        # Debian keeps two weeks, and a break-in may be older.
        site.add(Piece("setting", f"{SETTINGS}nginx", "rotate 30", instead_of="rotate 14"), site.old_age())
    own = {path.removeprefix(SETTINGS): file.text for path, file in site.files.items() if path.startswith(SETTINGS)}
    rules: dict[str, Rule] = {}
    for patterns, body in re.findall(r"([^{}]*)\{([^}]*)\}", re.sub("#.*", "", "\n".join((STOCK | own).values()))):
        if rule := _rule(body):
            wanted = patterns.replace('"', "").split()
            rules |= {path: rule for path in site.logs if any(fnmatch(path, pattern) for pattern in wanted)}
    lines = (f'"{path}" {stamp(rule.last_s, "%Y-%-m-%-d-0:0:0")}\n' for path, rule in rules.items())
    state = File(STATE, f"logrotate state -- version 2\n{''.join(lines)}", 0o640, 0, MIDNIGHT_S)
    site.files.setdefault(STATE, state)
    if TIMER not in site.files:
        site.add(Piece("link", TIMER, link="/lib/systemd/system/logrotate.timer"), site.old_age())
        site.start(unit="logrotate.timer")
    for day in DAYS:
        said = ("Starting {0} - {1}...", "{0}: Deactivated successfully.", "Finished {0} - {1}.")
        log(
            site,
            SYSLOG,
            age_at(day, 0),
            *(f"systemd[1]: {each}".format("logrotate.service", "Rotate log files") for each in said),
        )
    return rules


def _rule(body: str) -> Rule | None:
    words, count = body.split(), re.search(r"\brotate (\d+)", body)
    if {"monthly", "yearly", "size", "dateext", "olddir"}.intersection(words):
        return None
    kept = int(count[1]) if count else 4
    plain = int("delaycompress" in words) if "compress" in words else kept
    return Rule(MIDNIGHT_S, DAY, kept, plain) if "daily" in words else Rule(SUNDAY_S, 7 * DAY, kept, plain)
