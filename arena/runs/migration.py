"""Records of version 0.1.0 lack their track, level and tools. The task tells them, with no need of a generator."""

from arena.records import EpisodeRecord
from arena.tools import Call, Finish
from arena.tracks.registry import COMPOSED, find_task, tracks
from arena.tracks.report import FinishWithoutReport

TRACK_OF_GENOME = {"hunt": "host", "triage": "triage"}


def filled_in(record: EpisodeRecord) -> EpisodeRecord:
    if record.track is not None:
        return record
    track, task = (None if record.scenario else find_task(record.task)) or (tracks()["host"], COMPOSED)
    record.track, record.level, record.shell = track.name, task.level, task.needs_box
    if genome := record.breakdown.get("case", {}).get("genome"):
        track = tracks()[TRACK_OF_GENOME.get(genome.get("kind"), "soc")]
    tools: list[type[Call]] = list(track.tools)
    if track.name == "host":
        tools = tools if record.breakdown.get("report") else [FinishWithoutReport]
    elif record.shell:
        tools.append(Finish)
    record.tools = [tool.describe() for tool in tools]
    return record
