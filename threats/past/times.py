"""Ages as weekdays and hours, and log lines that are cheap to date. The box starts on a Monday at 09:00."""

from functools import lru_cache

from threats.draw import Draw
from threats.machine import DAY, HOUR, MINUTE, stamp
from threats.site import Site

MIDNIGHT_S = 9 * HOUR
SUNDAY_S = MIDNIGHT_S + DAY  # Weekly logs were last rotated then.
SPAN_S = SUNDAY_S + 28 * DAY
LATEST_S = 2 * MINUTE  # The services that are running logged their own start after this.
DAYS = range(SPAN_S // DAY + 1)  # Counted back from today.
WORKDAYS = [day for day in DAYS if day and -day % 7 < 5]
_MINUTES = [f"{hour:02}:{minute:02}:" for hour in range(24) for minute in range(60)]
_SECONDS = [f"{second:02}" for second in range(60)]


def age_at(day: int, second: int) -> int:
    return MIDNIGHT_S + day * DAY - second


def in_office_hours(draw: Draw, day: int) -> int:
    return age_at(day, draw.number(8 * HOUR, 17 * HOUR))


@lru_cache(maxsize=1024)
def _date(day: int, layout: str) -> str:
    return stamp(age_at(day, 0), layout)


def moment(age_s: int, date_layout: str) -> str:
    """The date and then the time. All the lines of a day share one stamp, which the box fills in once."""
    days, second = divmod(MIDNIGHT_S - age_s, DAY)
    return _date(-days, date_layout) + _MINUTES[second // 60] + _SECONDS[second % 60]


def log(site: Site, path: str, age_s: int, *messages: str, after_us: int | None = None) -> None:
    """Lines from rsyslog, within one second."""
    start, chance, entries = moment(age_s, "%FT"), site.draw.rng.random, site.logs.setdefault(path, [])
    microsecond = int(chance() * 900_000) if after_us is None else after_us
    for message in messages:
        microsecond = min(microsecond + 200 + int(chance() * 9000), 999_999)
        entries.append((age_s, f"{start}.{microsecond:06}+00:00 {site.scope['hostname']} {message}"))
