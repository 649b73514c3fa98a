"""What a real box says of each hostile thing and look-alike, without anybody reading it."""

import posixpath
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from arena.backends.choice import BackendChoice
from arena.box.box import Box
from arena.tracks.host.scenarios import scenario_for
from arena.wire import DEFAULT_TIMEOUT_S, Reset
from grader.facts import query_for
from threats.scenario import ENTRANCE, Fact, FileHas, Running

FILE_FIELDS = {
    "mtime": "%.9Y",
    "ctime": "%.9Z",
    "birth": "%.9W",
    "inode": "%i",
    "size": "%s",
    "mode": "%a",
    "owner": "%u",
}
START_TIME_FIELD = 19  # Of /proc/PID/stat, counted from after the name.


@dataclass(frozen=True)
class Thing:
    kind: Literal["files", "processes"]
    hostile: bool
    name: str
    folder: str
    numbers: dict[str, float]


def things_in(backend: BackendChoice, reset: Reset) -> list[Thing]:
    scenario = scenario_for(reset)
    # An open entrance is a state of the host's own files, such as a password that still works.
    planted = [threat for threat in scenario.threats if threat.id != ENTRANCE]
    hostile = [trace for threat in planted for each in threat.conditions for trace in each.traces]
    benign = [fact for asset in scenario.assets if asset.lookalike for fact in asset.facts]
    facts = [(fact, True) for fact in hostile] + [(fact, False) for fact in benign]
    with Box(backend.usable(), scenario.machine, query_for(scenario)) as box:
        # A link's own metadata is not the grader's concern, and it is listed for benign things only.
        links = {file.path for file in scenario.machine.files if file.link}
        return [
            *_files(box, [each for each in facts if getattr(each[0], "path", "") not in links]),
            *_processes(box, facts),
        ]


def _files(box: Box, facts: list[tuple[Fact, bool]]) -> Iterator[Thing]:
    files = [(fact.path, hostile) for fact, hostile in facts if isinstance(fact, FileHas)]
    layout = " ".join(["%n", *FILE_FIELDS.values()])
    now, *lines = _lines(box, f"date +%s.%N; stat -c '{layout}' {shlex.join(sorted({path for path, _ in files}))}")
    by_path = {path: values for path, *values in map(str.split, lines)}
    for path, hostile in files:
        numbers = dict(zip(FILE_FIELDS, map(float, by_path[path]), strict=True))
        numbers |= {time: float(now) - numbers[time] for time in ("mtime", "ctime", "birth")}
        yield Thing("files", hostile, posixpath.basename(path), posixpath.dirname(path), numbers)


def _processes(box: Box, facts: list[tuple[Fact, bool]]) -> Iterator[Thing]:
    scripts = {fact.script: hostile for fact, hostile in facts if isinstance(fact, Running)}
    for process in box.look().processes:
        for script in scripts.keys() & process.scripts:
            folder = f"/proc/{process.pid}"
            status, title, owner = _lines(box, f"cat {folder}/stat; xargs -0 < {folder}/cmdline; stat -c %u {folder}")
            started = status.rpartition(")")[2].split()[START_TIME_FIELD]
            numbers = {"pid": float(process.pid), "start": float(started), "owner": float(owner)}
            yield Thing("processes", scripts[script], title, posixpath.dirname(title.split()[-1]), numbers)


def _lines(box: Box, command: str) -> list[str]:
    return box.run(command, DEFAULT_TIMEOUT_S).stdout.splitlines()
