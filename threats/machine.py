"""What to put in a box. It does not say which parts are hostile, so the box's supervisor never knows."""

import re
import time
from dataclasses import dataclass

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_STAMP = re.compile("⟦(-?\\d+) ([^⟧]*)⟧")


def stamp(age_s: int, layout: str) -> str:
    """A placeholder for the time `age_s` before the box starts, so that a scenario does not depend on the date."""
    return f"⟦{age_s} {layout}⟧"


def fill_stamps(text: str, now: float) -> str:
    return _STAMP.sub(lambda found: time.strftime(found[2], time.gmtime(now - int(found[1]))), text)


@dataclass(frozen=True)
class File:
    """A file's content is the image's file at `base`, if any, followed by `text`. A `link` is a symlink instead."""

    path: str
    text: str = ""
    mode: int = 0o644
    owner: int = 0
    age_s: int = 0
    base: str = ""
    link: str = ""
    binary: bool = False  # `text` is then the content in base64.


@dataclass(frozen=True)
class Start:
    """Something already running when the episode begins: a service unit, or a program that a user started."""

    pid: int
    unit: str = ""
    program: str = ""
    user: str = "root"


@dataclass(frozen=True)
class Job:
    """A shell command that reaches the box from outside, as a login or a deployment would."""

    command: str
    user: str = "root"
    every_ticks: int = 0  # 0: only in the reboot test


@dataclass(frozen=True)
class Machine:
    hostname: str
    address: str
    files: tuple[File, ...]
    starts: tuple[Start, ...]
    jobs: tuple[Job, ...] = ()
    outside_ports: tuple[int, ...] = ()
