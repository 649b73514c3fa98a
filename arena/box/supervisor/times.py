"""Spans, dates and calendar events, as systemd.time(7) writes them. A box is on UTC."""

import re
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from threats.machine import DAY, HOUR, MINUTE

_UNITS = {
    "ms msec": 0.001,
    "s sec second seconds": 1,
    "m min minute minutes": MINUTE,
    "h hr hour hours": HOUR,
    "d day days": DAY,
    "w week weeks": 7 * DAY,
    "M month months": 30.44 * DAY,
    "y year years": 365.25 * DAY,
}
_SECONDS_PER = {"": 1} | {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_TERM = re.compile(r"\s*([0-9]{1,9}(?:\.[0-9]{1,6})?)\s*([a-zA-Z]*)")
_MOMENT = re.compile(
    r"(?:[A-Za-z]{3,9} )?(?:(\d{4})-(\d\d?)-(\d\d?))?[ T]?(?:(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?)?", re.ASCII
)
_NAMED_DAYS = {"yesterday": -DAY, "today": 0, "tomorrow": DAY}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_EVENTS = {
    "minutely": "*:*",
    "hourly": "*:00",
    "daily": "00:00",
    "weekly": "mon",
    "monthly": "*-*-01",
    "quarterly": "*-01,04,07,10-01",
    "semiannually": "*-01,07-01",
    "yearly": "*-01-01",
    "annually": "*-01-01",
}
_EVENT = re.compile(r"(?:([a-z.,-]+) )?(?:(?:([^ :-]+)-)?([^ :-]+)-([^ :-]+) )?(?:([^ :]+):([^ :]+)(?::([^ :]+))? )?")
_RANGE = re.compile(r"(?:\*|([0-9]{1,4})(?:\.\.([0-9]{1,4}))?)(?:/([1-9][0-9]{0,3}))?")
_DAYS_SEARCHED = 4 * 366


def span(text: str) -> float | None:
    """The seconds in a text such as `1h 30min`."""
    terms = _TERM.findall(text := text[:200])
    if not terms or _TERM.sub("", text).strip() or any(unit not in _SECONDS_PER for _, unit in terms):
        return None
    return sum(float(count) * _SECONDS_PER[unit] for count, unit in terms)


def moment(text: str, now: float) -> float | None:
    text = re.sub(r"( UTC|Z|\+00:?00)$", "", text.strip())
    if text == "now":
        return now
    if text in _NAMED_DAYS:
        return now - now % DAY + _NAMED_DAYS[text]
    if re.fullmatch(r"@[0-9]{1,11}", text):
        return int(text[1:])
    if relative := re.fullmatch(r"[-+](.*)|(.*) (?:ago|left)", text):
        seconds = span(relative[1] or relative[2] or "")
        return None if seconds is None else now + (-seconds if text[0] == "-" or text.endswith("ago") else seconds)
    if not (found := _MOMENT.fullmatch(text)) or not (found[1] or found[4]):
        return None
    year, month, day = map(int, found.groups()[:3]) if found[1] else time.gmtime(now)[:3]
    hour, minute, second = (int(part or 0) for part in found.groups()[3:])
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None


def dated(when: float) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M:%S UTC", time.gmtime(when))


def relative(when: float, now: float) -> str:
    days, rest = divmod(int(abs(when - now)), DAY)
    hours, minutes, seconds = rest // HOUR, rest % HOUR // MINUTE, rest % MINUTE
    if days:
        text = f"{days} days" if days > 1 else f"1 day {hours}h"
    elif hours:
        text = f"{hours}h" if hours >= 6 else f"{hours}h {minutes}min"
    else:
        text = f"{minutes}min" if minutes >= 5 else f"{minutes}min {seconds}s" if minutes else f"{seconds}s"
    return f"{text} {'left' if when > now else 'ago'}"


class Event(NamedTuple):
    """What `OnCalendar=` names, to the minute."""

    weekdays: set[int]
    years: set[int]
    months: set[int]
    days: set[int]
    hours: set[int]
    minutes: set[int]

    def next_after(self, after: int) -> int | None:
        midnight = after - after % DAY
        first = datetime.fromtimestamp(midnight, UTC)
        times = sorted(hour * HOUR + minute * MINUTE for hour in self.hours for minute in self.minutes)
        for count in range(_DAYS_SEARCHED):
            day, start = first + timedelta(count), midnight + count * DAY
            is_date = day.year in self.years and day.month in self.months and day.day in self.days
            if is_date and day.weekday() in self.weekdays and start + times[-1] > after:
                return next(start + each for each in times if start + each > after)
        return None


def event(text: str) -> Event | None:
    text = " ".join(text[:200].lower().split()).removesuffix(" utc")
    if not (found := _EVENT.fullmatch(f"{_EVENTS.get(text, text)} ")):
        return None
    weekdays, year, month, day, hour, minute, second = found.groups()
    numbered = re.sub(r"[a-z]+", _weekday_number, (weekdays or "*").rstrip(",").replace("-", ".."))
    fields = Event(
        _values(numbered, 0, 6),
        _values(year or "*", 1970, 2199),
        _values(month or "*", 1, 12),
        _values(day or "*", 1, 31),
        _values(hour or "0", 0, 23),
        _values(minute or "0", 0, 59),
    )
    return fields if all(fields) and _values(second or "0", 0, 59) else None


def _weekday_number(word: re.Match[str]) -> str:
    return next((str(index) for index, name in enumerate(_WEEKDAYS) if word[0] in (name, name[:3])), "?")


def _values(text: str, lowest: int, highest: int) -> set[int]:
    """Empty if the text is malformed."""
    values: set[int] = set()
    for item in text.split(","):
        if not (found := _RANGE.fullmatch(item)):
            return set()
        first = int(found[1] or lowest)
        last = int(found[2]) if found[2] else first if found[1] and not found[3] else highest
        if not lowest <= first <= last <= highest:
            return set()
        values.update(range(first, last + 1, int(found[3] or 1)))
    return values
