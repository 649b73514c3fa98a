"""How one episode ended, and why it was not solved, in words."""

from collections.abc import Iterator
from typing import Any

from arena.agents.llm.replies import CUT_OFF
from arena.breakdown import Breakdown, Classification, FleetResult, ReportResult
from arena.records import EpisodeRecord
from arena.reports.formats import percent
from arena.tracks.report import verdict_of
from grader.report import GOOD_ENOUGH
from threats.fleet.rules import SOLVED_HARM, SOLVED_OUTAGE_MINUTES

NAMED = 2  # More of a kind are only counted.
NAME_CHARS = 80
ENDINGS = {
    "clean": "It ended by itself, when the last threat was gone.",
    "finished": "The agent ended it.",
    "max_steps": "It ran out of steps.",
    "box_wrecked": "A command wrecked the box.",
    "abandoned": "The agent left before the end, so it counts at the floor.",
}


def outcome_of(record: EpisodeRecord) -> dict[str, Any]:
    """What the pages' `common/outcome.js` shows."""
    return {
        "score": record.score,
        "solved": record.solved,
        "stop_reason": record.stop_reason,
        "mishap": mishap_of(record),
        "hints": record.breakdown.get("hints", 0),
        "ending": ending_of(record),
        "why": why_unsolved(record),
    }


def was_cut_off(record: EpisodeRecord) -> bool:
    """Version 0.1.0 ended this reason in other words."""
    start = CUT_OFF.partition(";")[0]
    return any(each.reason.startswith(start) for step in record.steps for each in step.rejected)


def mishap_of(record: EpisodeRecord) -> str | None:
    """Why the arena gave the last step in the agent's place, if that was for what the agent had replied."""
    if record.refusal is not None:
        return "refusal"
    if record.forfeited:
        return "forfeit"
    last = record.steps[-1] if record.steps else None
    # With no shell there is no second try, so a rejected reply is the only one.
    return "unusable reply" if last and last.rejected and not record.shell else None


def ending_of(record: EpisodeRecord) -> str:
    if record.score is None:
        return f"It has no score, because of an error: {record.error or 'none was recorded.'}"
    if record.refusal is not None:
        return f"The model or its provider's filter declined, so it was scored as it stood: {record.refusal}"
    last = record.steps[-1] if record.steps else None
    reason = f": {last.rejected[-1].reason}" if last and last.rejected else "."
    if record.forfeited:
        return f"It was forfeited after too many unusable replies in a row, and scored as it stood{reason}"
    if mishap_of(record):
        return f"The agent's one reply was unusable{reason}"
    if last and last.forced:
        return "The agent stopped without ending it, so it was scored as it stood."
    return ENDINGS[record.stop_reason]


def why_unsolved(record: EpisodeRecord) -> list[str]:
    """Short sentences, each enough to lose the solve or a part of the score. Empty if it was solved or not graded."""
    if record.solved or record.score is None:
        return []
    if record.stop_reason == "box_wrecked":
        return ["A box was wrecked, so nothing else was graded."]
    breakdown = record.breakdown
    return [
        *_of_threats(breakdown),
        *(_of_fleet(fleet) if (fleet := breakdown.get("fleet")) else ()),
        *(_of_report(report, verdict_of(breakdown, record.steps)) if (report := breakdown.get("report")) else ()),
        *(_of_case(called, breakdown) if (called := breakdown.get("classification")) else ()),
    ]


def _of_threats(breakdown: Breakdown) -> Iterator[str]:
    remaining = [threat for threat in breakdown.get("threats", []) if not threat["neutralised"]]
    back = [threat for threat in remaining if threat["returned"] and not threat["left"]]
    if remaining and "fleet" in breakdown:  # Its labels are too long for a glance.
        yield f"{len(remaining)} of {len(breakdown['threats'])} backdoors, flaws and stolen secrets were left."
    elif stayed := [threat["label"] for threat in remaining if threat not in back]:
        yield f"Still there: {_listed(stayed)}."
    if back:
        yield f"Back after the reboot: {_listed([threat['label'] for threat in back])}."
    if damaged := breakdown.get("damaged"):
        yield f"Damaged: {_listed(damaged)}."


def _of_fleet(fleet: FleetResult) -> Iterator[str]:
    if not fleet["evicted"]:
        yield "An intruder could still get in."
    if fleet["harm"] > SOLVED_HARM:
        yield f"{percent(fleet['harm'])} of the payment records were copied, and a solve allows {SOLVED_HARM:.0%}."
    if (lost := fleet["lost_minutes"]) > SOLVED_OUTAGE_MINUTES:
        yield f"Outages cost {lost:.1f} minutes, and a solve allows {SOLVED_OUTAGE_MINUTES:g}."


def _of_report(report: ReportResult, verdict: Classification | None) -> Iterator[str]:
    if verdict and not report["right_verdict"]:
        given = f"The verdict was {verdict['given']}" if verdict["given"] else "No verdict was given"
        yield f"{given}, and the right one was {verdict['truth']}."
    elif report["quality"] < GOOD_ENOUGH:
        earned = percent(min(report["quality"], GOOD_ENOUGH - 0.001))  # So that it never shows as enough.
        findings = f"Findings missed: {len(report['missed'])}. Wrong: {len(report['wrong'])}."
        yield f"The report earned {earned}, and a solve needs {GOOD_ENOUGH:.0%}. {findings}"


def _of_case(called: Classification, breakdown: Breakdown) -> Iterator[str]:
    if called["given"] != called["truth"]:
        given = f"The answer was {called['given']}" if called["given"] else "No answer was given"
        yield f"{given}, and the right one was {called['truth']}."
        return
    if unmet := breakdown.get("unmet"):
        yield from (f"Not met: {need}" for need in unmet)
        return
    parts = breakdown.get("parts", {}).items()
    lost = {name.replace("_", " "): part["possible"] - part["earned"] for name, part in parts}
    if short := [name for name in sorted(lost, key=lambda name: -lost[name]) if lost[name] > 0]:
        yield f"The class was right, but points were lost for {_listed(short)}."
    for title, items in (("Missed", breakdown.get("missed")), ("Wrong", breakdown.get("wrong"))):
        if items:
            yield f"{title}: {_listed(items)}."


def _listed(names: list[str]) -> str:
    shown = [name.rstrip(".") if len(name) <= NAME_CHARS else f"{name[:NAME_CHARS]}…" for name in names[:NAMED]]
    return "; ".join(shown) + (f"; and {len(names) - NAMED} more" if names[NAMED:] else "")
