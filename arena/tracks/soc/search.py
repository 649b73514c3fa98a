"""The SOC tools that look things up. They read the box's files at each call, as grep would."""

import re
from collections.abc import Sequence

from arena.box.box import Box
from arena.box.channel import Output
from arena.tools import Call
from arena.tracks.casework import printed
from arena.tracks.soc.tools import CorrelateEvents, ExamineAlert, QueryLogs
from threats.soc.library import LOGS, LOOKUPS, PAGE, holding_all, naming_any, path_of

_TIME = re.compile(r'"time":"[\d-]+T([\d:]+)')


def search(box: Box, call: Call) -> Output:
    match call:
        case ExamineAlert():
            return _page(_lines(box, ["alert"]), "")
        case QueryLogs():
            return _from_logs(holding_all(_lines(box, [call.source]), call.query.split()), call.since)
        case CorrelateEvents():
            return _from_logs(holding_all(_lines(box, LOGS), [call.indicator]), call.since)
    argument, sources = LOOKUPS[call.tool_name()]
    return _page(naming_any(_lines(box, sources), getattr(call, argument)), "Ask about fewer at once.")


def _lines(box: Box, sources: Sequence[str]) -> list[str]:
    contents = box.read([path_of(source) for source in sources])
    return [line for content in contents for line in content.decode(errors="replace").splitlines()]


def _time(line: str) -> str:
    found = _TIME.search(line)
    return found[1] if found else ""


def _from_logs(lines: list[str], since: str) -> Output:
    wanted = sorted((line for line in lines if _time(line) >= since), key=_time)
    return _page(wanted, "Narrow the search, or go on with `since`.")


def _page(lines: list[str], advice: str) -> Output:
    more = [f"[{len(lines) - PAGE} more records. {advice}]"] if len(lines) > PAGE else []
    return printed("\n".join([*lines[:PAGE], *more]) or "No record matches.")
