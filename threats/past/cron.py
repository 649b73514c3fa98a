"""What cron ran: every line of every crontab, for as long as it has been there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from cronsim import CronSim, CronSimError

from threats.machine import DAY, HOUR, MINUTE, of_image, only_on
from threats.past.times import DAYS, LATEST_S, SPAN_S, age_at, moment
from threats.pieces import Piece
from threats.site import SYSLOG, Site, pid_at

CRON_LOG = "/var/log/cron.log"
USER_TABLES = "/var/spool/cron/crontabs/"
POPULARITY = "/etc/cron.d/popularity-contest"
_PARTS = "root test -x /usr/sbin/anacron || {{ cd / && run-parts --report /etc/cron.{}; }}"
_SCRUB = "root test -e /run/systemd/system || SERVICE_MODE=1"
STOCK = {
    "/etc/crontab": "17 * * * * root cd / && run-parts --report /etc/cron.hourly\n"
    f"25 6 * * * {_PARTS.format('daily')}\n47 6 * * 7 {_PARTS.format('weekly')}\n52 6 1 * * {_PARTS.format('monthly')}",
    "/etc/cron.d/e2scrub_all": f"10 3 * * * {_SCRUB} /sbin/e2scrub_all -A -r\n"
    f"30 3 * * 0 {_SCRUB} /usr/lib/{of_image('machine')}-linux-gnu/e2fsprogs/e2scrub_all_cron",
}
WITH_PHP = {
    "/etc/cron.d/php": "09,39 * * * * root [ -x /usr/lib/php/sessionclean ] && "
    "if [ ! -d /run/systemd/system ]; then /usr/lib/php/sessionclean; fi"
}
NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0"}
NICKNAMES |= {"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *"}
# A reset must stay quick. Jobs that run more often than this share so many lines, for their first and latest runs.
OFTEN_PER_DAY, FREQUENT_RUNS, FIRST_RUNS = 48, 3000, 100
LIGHT_RUNS = 12  # A light host's log begins that many runs ago.
_TABLE = re.compile(rf"/etc/crontab|/etc/cron\.d/[\w-]+|{USER_TABLES}[^/]+")
_JOB = re.compile(r"\s*(@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.+)")


@dataclass
class Job:
    schedule: CronSim
    message: str
    since_s: int
    until_s: int = LATEST_S

    @property
    def is_frequent(self) -> bool:
        return len(self.schedule.hours) * len(self.schedule.minutes) > OFTEN_PER_DAY


def is_crontab(path: str) -> bool:
    return _TABLE.fullmatch(path) is not None


def tell_cron(site: Site) -> None:
    _fix_popularity_time(site)
    jobs = _jobs(site)
    end_s = max(site.stopped.get("cron.service", 0), site.stopped.get("rsyslog.service", 0))
    start_s = SPAN_S if site.layers else end_s + LIGHT_RUNS * HOUR
    share = max(FREQUENT_RUNS // max(1, sum(job.is_frequent for job in jobs)), 2 * FIRST_RUNS)
    runs = []
    for place, job in enumerate(jobs):
        own = list(_runs(job.schedule, min(job.since_s, start_s), max(job.until_s, end_s)))
        if job.is_frequent and site.layers:
            del own[FIRST_RUNS : FIRST_RUNS - share]
        runs += [(age_s, place, condition) for age_s, condition in own]
    runs.sort(key=lambda run: -run[0])
    hostname, chance, step = site.scope["hostname"], site.draw.rng.random, 900_000 // len(jobs or [0])
    entries = [
        (
            age_s,
            f"{condition}{moment(age_s, '%FT')}.{int((place + chance()) * step):06}+00:00 {hostname} "
            f"CRON[{pid_at(age_s) + place}]: {jobs[place].message}",
        )
        for age_s, place, condition in (runs if site.layers else runs[-LIGHT_RUNS:])
    ]
    for path in (SYSLOG, CRON_LOG):
        site.logs.setdefault(path, []).extend(entries)


def _fix_popularity_time(site: Site) -> None:
    """Its package draws a time as it is installed, which would differ from one image to the next."""
    if POPULARITY not in site.files | site.shared:
        script, when = "/etc/cron.daily/popularity-contest", f"{site.draw.number(0, 59)} {site.draw.number(10, 23)}"
        settings = "SHELL=/bin/sh\nPATH=/usr/local/sbin:/usr/local/bin:/sbin:/bin:/usr/sbin:/usr/bin\n"
        text = f"{settings}{when} * * *   root    test -x {script} && {script} --crond\n"
        site.add(Piece("job", POPULARITY, text), site.old_age())


def _jobs(site: Site) -> list[Job]:
    """Replays what was written to each table, since a line may have taken another's place."""
    tables: dict[str, str] = {}
    jobs: dict[tuple[str, str], Job | None] = {}

    def write(path: str, text: str, age_s: int) -> None:
        lines = text.splitlines()
        for line in tables.get(path, "").splitlines():
            if line not in lines and (job := jobs[path, line]):
                job.until_s = max(job.until_s, age_s)
        jobs.update({(path, line): _job(path, line, age_s) for line in lines if (path, line) not in jobs})
        tables[path] = text

    for path, text in (STOCK | (WITH_PHP if "web" in site.layers else {})).items():
        write(path, text, SPAN_S)
    for each in site.written:
        if is_crontab((piece := each.piece).path):
            write(piece.path, f"{tables.get(piece.path, '')}\n{piece.resident}", SPAN_S)
            if piece.instead_of:
                write(piece.path, tables[piece.path].replace(piece.instead_of, piece.text, 1), each.age_s)
            else:
                write(piece.path, f"{tables[piece.path]}\n{piece.text}" if piece.line else piece.text, each.age_s)
    return [job for job in jobs.values() if job]


def _job(path: str, line: str, age_s: int) -> Job | None:
    if not (found := _JOB.fullmatch(line)):
        return None
    try:
        schedule = CronSim(NICKNAMES.get(found[1], found[1]), datetime.min)
        user, command = (path.rpartition("/")[2], found[2]) if USER_TABLES in path else found[2].split(maxsplit=1)
    except (CronSimError, ValueError):  # Cron skips a bad line, and @reboot has no times.
        return None
    command = re.split(r"(?<!\\)%", command.strip())[0].replace("\\%", "%")
    return Job(schedule, f"({user}) CMD ({command})", age_s)


def _runs(schedule: CronSim, since_s: int, until_s: int) -> Iterator[tuple[int, str]]:
    """Oldest first, each with what the date must be. Cron wakes a second after the minute."""
    seconds = sorted(hour * HOUR + minute * MINUTE + 1 for hour in schedule.hours for minute in schedule.minutes)
    for day in reversed(DAYS[until_s // DAY : since_s // DAY + 2]):
        midnight_s, weekday = age_at(day, 0), (1 - day) % 7
        on_weekday = weekday in schedule.weekdays or (weekday or 7) in schedule.weekdays
        if schedule.day_and and not on_weekday:
            continue
        condition = only_on(midnight_s, "%m", schedule.months) if len(schedule.months) < 12 else ""
        if len(schedule.days) < 31 and (schedule.day_and or not on_weekday):
            condition += only_on(midnight_s, "%d", schedule.days)
        yield from ((age_s, condition) for second in seconds if until_s <= (age_s := midnight_s - second) < since_s)
