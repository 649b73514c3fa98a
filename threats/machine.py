"""What to put in a box. It does not say which parts are hostile, so the box's supervisor never knows."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
IMAGE_TIME = 1_735_689_600  # No file of the image is newer, so that it does not look freshly tampered with.
BUILD_ID_BYTES = 20  # A compiled program ends with so many letters, which are its own.
INHERITED = "(inherited)"  # The owner of the image's file at that path, or else of the nearest folder.
PACKAGES_LAYER = "packages: "  # With Debian's names after it, this is the layer that a user's incident adds.
ONLY_ON = "only on "
LASTLOG = "/var/log/lastlog"
_STAMP = re.compile("⟦(-?\\d+ [^⟧]*)⟧")
_NEVER = "⟦never⟧"
DAY_NUMBER = "days"  # A layout for the days since 1970, which strftime lacks.


def stamp(age_s: int, layout: str) -> str:
    """A placeholder for the time `age_s` before the box starts, which is on a Monday at 09:00, but on any date."""
    return f"⟦{age_s} {layout}⟧"


def only_on(age_s: int, field: Literal["%d", "%m"], numbers: Iterable[int]) -> str:
    """A line that starts with this is left out, unless the day or month of that time is among `numbers`."""
    return stamp(age_s, f"{ONLY_ON}{field} {' '.join(f'{number:02}' for number in sorted(numbers))}")


def of_image(fact: Literal["arch", "machine", "older", "uid", "version"], name: str = "") -> str:
    """A placeholder for what only the image knows: a package's version, say, or the one before it."""
    return f"⟦{fact} {name}⟧"


def fill_stamps(text: str, now: float) -> str:
    """A log has thousands of stamps, but few that differ."""
    parts = _STAMP.split(text)
    filled = {each: _filled(each, now) for each in set(parts[1::2])}
    parts[1::2] = [filled[each] for each in parts[1::2]]
    text = "".join(parts)
    return re.sub(f"{_NEVER}.*\n", "", text) if _NEVER in filled.values() else text


def _filled(placeholder: str, now: float) -> str:
    age_s, _, layout = placeholder.partition(" ")
    if layout == DAY_NUMBER:
        return str((int(now) - int(age_s)) // DAY)
    text = time.strftime(layout, time.gmtime(now - int(age_s)))
    if not layout.startswith(ONLY_ON):
        return text
    number, *wanted = text.removeprefix(ONLY_ON).split()
    return "" if number in wanted else _NEVER


class LoginRecord(NamedTuple):
    """A record of wtmp, btmp or lastlog. Their layout depends on the processor, so the box's supervisor packs it."""

    kind: int  # As ut_type in utmp(5).
    pid: int
    terminal: str
    user: str
    address: str
    age_s: int
    uid: int | str = 0  # Only lastlog needs it.


@dataclass(frozen=True)
class File:
    """A file's content is the image's file at `base`, if any, followed by `text`. A `link` is a symlink instead."""

    path: str
    text: str = ""
    mode: int = 0o644  # With an INHERITED owner, 0 keeps the mode of the image's file.
    owner: int | str = 0  # A name must be an account of the image.
    age_s: int = 0
    base: str = ""
    link: str = ""
    binary: bool = False  # `text` is then the content in base64.
    group: int | str | None = None  # By default, as the owner.
    folder: bool = False
    absent: bool = False  # The image's file is removed.
    compressed: bool = False  # With gzip.
    swaps: tuple[tuple[str, str], ...] = ()  # Texts in `base`, each with what takes its place.
    backdated_s: int = 0  # When it really changed, if `age_s` is a lie. Its change time shows this.
    logins: tuple[LoginRecord, ...] = ()  # These are then the content.
    upgrades: tuple[tuple[str, int], ...] = ()  # Packages that this log tells of. Their files changed so long ago.


@dataclass(frozen=True)
class Start:
    """Something already running when the episode begins: a service unit, or a program that a user started."""

    pid: int
    unit: str = ""
    program: str = ""
    user: str = "root"
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    """A shell command that reaches the box from outside, as a deployment would."""

    command: str
    user: str = "root"


@dataclass(frozen=True)
class Machine:
    hostname: str
    address: str
    files: tuple[File, ...]
    starts: tuple[Start, ...]
    jobs: tuple[Job, ...] = ()  # The reboot test runs them.
    outside_ports: tuple[int, ...] = ()
    layers: tuple[str, ...] = ()  # Packages on top of the image, by their names in arena/box/layers.
    setup: tuple[Job, ...] = ()  # Each must succeed, after `starts`. They write what is no file, such as a database.
    peers: tuple[str, ...] = ()  # The addresses of the case's other machines that it can reach, each in another /24.
