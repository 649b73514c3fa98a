"""What the box's real crontabs and at queue hold."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from cronsim import CronSim, CronSimError

from arena.box.supervisor.files import Files

# The scheduler's calendar starts on a Monday morning, whatever the date, so that the same jobs fall due in every run.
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
_VARIABLE = re.compile(r"(\w+)\s*=\s*(.*)")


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


def cron_jobs(files: Files) -> list[CronJob]:
    # Debian's cron skips names with a dot, such as editors' backups.
    packaged = [f"/etc/cron.d/{name}" for name in files.names("/etc/cron.d") if _TABLE_NAME.fullmatch(name)]
    tables = [(path, "") for path in ["/etc/crontab", *packaged]]
    tables += [(f"{USER_TABLES}/{user}", user) for user in files.names(USER_TABLES)]
    jobs: list[CronJob] = []
    for path, owner in tables:
        jobs += _jobs_in(tuple(files.at_most(MAX_LINES, files.read(path).split("\n"))), owner)
        if len(jobs) > MAX_JOBS:
            break
    return files.at_most(MAX_JOBS, jobs)


@lru_cache(maxsize=32)
def _jobs_in(lines: tuple[str, ...], owner: str) -> list[CronJob]:
    return list(itertools.islice(_parse(lines, owner), MAX_JOBS + 1))


def _parse(lines: tuple[str, ...], owner: str) -> Iterator[CronJob]:
    environment: dict[str, str] = {}
    for line in map(str.strip, lines):
        if not line or line.startswith("#"):
            continue
        if variable := _VARIABLE.fullmatch(line):
            environment = environment | {variable[1]: variable[2].strip("\"'")}
            continue
        time_fields = 1 if line.startswith("@") else 5
        before_command = time_fields + (not owner)
        fields = line.split(maxsplit=before_command)
        if len(fields) > before_command:
            command = _INPUT_MARK.split(fields[-1])[0].replace("\\%", "%")
            yield CronJob(" ".join(fields[:time_fields])[:200], owner or fields[-2], command, environment)


def at_jobs(files: Files) -> list[tuple[str, int]]:
    """Each queued job's file, and when it is due in minutes since 1970."""
    names = [name for name in files.names(AT_QUEUE) if _AT_JOB_NAME.fullmatch(name)]
    return [(f"{AT_QUEUE}/{name}", int(name[6:], 16)) for name in files.at_most(MAX_JOBS, names)]
