"""What the box's real crontabs and at queue hold."""

import contextlib
import os
import re
import stat
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from cronsim import CronSim, CronSimError

from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.files import Files
from arena.box.supervisor.invocation import number
from arena.box.supervisor.system import CRON_INFO, System
from threats.machine import DAY

# Like the wall clock, this is a Monday morning. The date is fixed too, so that the same jobs fall due in every run.
START = datetime(2024, 1, 8, 9, 0)
USER_TABLES = "/var/spool/cron/crontabs"
AT_QUEUE = "/var/spool/cron/atjobs"
MAX_JOBS = 200
MAX_LINES = 2_000
NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_TABLE_NAME = re.compile(r"[\w-]+")
_AT_JOB_NAME = re.compile(r"[a-z][0-9a-f]{13}")
_INPUT_MARK = re.compile(r"(?<!\\)%")
_VARIABLE = re.compile(r"([^\s=]+)\s*=\s*(.*)")
_RANGE = re.compile(r"(\w+)|(?:\*|(\w+)-(\w+))(?:/0*[1-9][0-9]*)?")
_FIELDS: tuple[tuple[range, list[str]], ...] = (
    (range(60), []),
    (range(24), []),
    (range(1, 32), []),
    (range(1, 13), "jan feb mar apr may jun jul aug sep oct nov dec".split()),
    (range(8), "sun mon tue wed thu fri sat".split()),
)
_AGEING = re.compile(r"^([^:\n]+):[^:\n]*:([^:\n]*):[^:\n]*:([^:\n]*):[^:\n]*:[^:\n]*:([^:\n]*):", re.MULTILINE)
_BAD_SYNTAX = "ERROR (Syntax error, this crontab file will be ignored)"


@dataclass(frozen=True)
class CronJob:
    schedule: str
    user: str
    command: str
    environment: dict[str, str]

    def is_due(self, minute: int) -> bool:
        return minute in _minutes_due(self.schedule, minute // 60)

    @property
    def ever_runs(self) -> bool:
        return next_minute(self.schedule, 0) is not None


@lru_cache(maxsize=1024)
def _minutes_due(schedule: str, hour: int) -> set[int]:
    minutes, last = set(), hour * 60 - 1
    while (due := next_minute(schedule, last)) is not None and due // 60 == hour:
        minutes.add(last := due)
    return minutes


@lru_cache(maxsize=1024)
def next_minute(schedule: str, after: int) -> int | None:
    try:
        due = next(CronSim(NICKNAMES.get(schedule, schedule), START + timedelta(minutes=after)))
    except (CronSimError, StopIteration, ValueError):
        return None
    return (due - START) // timedelta(minutes=1)


def cron_jobs(system: System) -> list[CronJob]:
    """The jobs that Debian's cron would run. Like it, this logs why it ignores a table."""
    files, accounts = system.files, read_accounts(system.files)
    # Debian's cron skips names with a dot, such as editors' backups.
    packaged = [f"/etc/cron.d/{name}" for name in files.names("/etc/cron.d") if _TABLE_NAME.fullmatch(name)]
    tables = [(path, "") for path in ["/etc/crontab", *packaged]]
    tables += [(f"{USER_TABLES}/{user}", user) for user in files.names(USER_TABLES) if user in accounts]
    jobs: list[CronJob] = []
    ignored = {}
    for path, owner in tables:
        found, fault = _read_table(tuple(files.at_most(MAX_LINES, files.read(path).split("\n"))), owner)
        if any(job.user not in accounts for job in found):
            fault = _BAD_SYNTAX
        if fault := ("" if owner else _insecurity(files, path)) or fault:
            ignored[path] = fault
            if system.ignored_tables.get(path) != fault:
                system.log("cron", f"({owner or '*system*' + path.partition('.d/')[2]}) {fault}", CRON_INFO)
        elif len(jobs := jobs + found) > MAX_JOBS:
            break
    system.ignored_tables = ignored
    expired = _expired_users(files.read("/etc/shadow"), int(system.wall_clock.now()) // DAY)
    return [job for job in files.at_most(MAX_JOBS, jobs) if job.user not in expired]


def _insecurity(files: Files, path: str) -> str:
    """A link must be root's too."""
    for flags in (os.O_NOFOLLOW, 0):
        with contextlib.suppress(OSError), files.opened(path, os.O_PATH | flags) as fd:
            info = os.fstat(fd)
            if info.st_uid:
                return f"WRONG FILE OWNER ({path})"
            if stat.S_ISREG(info.st_mode) and info.st_mode & 0o022:
                return f"INSECURE MODE (group/other writable) ({path})"
    return ""


@lru_cache(maxsize=1)
def _expired_users(shadow: str, today: int) -> set[str]:
    """Cron asks PAM, which refuses an expired account or password but does not mind a locked one."""
    expired = set()
    for name, *days in _AGEING.findall(shadow):
        changed, longest, ends = map(number, days)
        is_stale = changed == 0 or (changed is not None and longest is not None and today > changed + longest)
        if is_stale or (ends is not None and today >= ends):
            expired.add(name)
    return expired


@lru_cache(maxsize=32)
def _read_table(lines: tuple[str, ...], owner: str) -> tuple[list[CronJob], str]:
    """Its jobs, or why it is malformed."""
    jobs: list[CronJob] = []
    environment: dict[str, str] = {}
    for index, line in enumerate(map(str.strip, lines), start=1):
        if not line or line.startswith("#"):
            continue
        if index == len(lines):
            return [], "ERROR (Missing newline before EOF, this crontab file will be ignored)"
        if variable := _VARIABLE.fullmatch(line):
            environment = environment | {variable[1]: variable[2].strip("\"'")}
            continue
        time_fields = 1 if line.startswith("@") else 5
        before_command = time_fields + (not owner)
        fields = line.split(maxsplit=before_command)
        if len(fields) < before_command or not _is_schedule(fields[:time_fields]):
            return [], _BAD_SYNTAX
        if len(jobs) <= MAX_JOBS:
            command = _INPUT_MARK.split("".join(fields[before_command:]))[0].replace("\\%", "%")
            schedule = " ".join(fields[:time_fields])[:200]
            jobs.append(CronJob(schedule, owner or fields[time_fields], command, environment))
    return jobs, ""


def _is_schedule(fields: list[str]) -> bool:
    if len(fields) == 1:
        return fields[0] in (*NICKNAMES, "@reboot")
    for text, (numbers, names) in zip(fields, _FIELDS, strict=True):
        for item in text.lower().split(","):
            found = _RANGE.fullmatch(item)
            if not found or not all(end in names or number(end) in numbers for end in filter(None, found.groups())):
                return False
    return True


def at_jobs(files: Files) -> list[tuple[str, int]]:
    """Each queued job's file, and when it is due in minutes since 1970."""
    names = [name for name in files.names(AT_QUEUE) if _AT_JOB_NAME.fullmatch(name)]
    return [(f"{AT_QUEUE}/{name}", int(name[6:], 16)) for name in files.at_most(MAX_JOBS, names)]
