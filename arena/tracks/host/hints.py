"""Hints for a host. They try no door, since that leaves lines in the logs and may start a program."""

import posixpath
from collections.abc import Iterator, Sequence

from arena.box.box import Box
from arena.tracks.host.account import goal_of
from arena.tracks.host.debrief import note_on
from grader.debrief import UNTRIED
from grader.facts import remains_in
from grader.grading import Grade, ThreatGrade
from threats.scenario import ENTRANCE, Condition, Fails, FileHas, Findings, Note, Running, Scenario, Step, Works

# The same words open a false alarm's hints, so that they do not give the verdict away.
START = "Start from the alert. What exactly caused it, who put that there, and does anything on the host explain it?"


def host_hints(scenario: Scenario, grade: Grade, box: Box, *, doors_are_tried: bool) -> list[list[str]]:
    sure, unsure = [], []
    for graded in (each for each in grade.threats if each.left):
        note = note_on(scenario, graded.threat)
        if doors_are_tried or not all(map(_is_door, graded.left)):
            sure.append(_for_threat(scenario, graded, note))
        elif not note.signs or any(map(remains_in, note.signs, box.read([sign.path for sign in note.signs]))):
            *rungs, answer = _for_threat(scenario, graded, note)
            unsure.append([*rungs, f"{UNTRIED} {answer}"])
    ladders = [*sure, *unsure]
    if not scenario.threats:
        ladders = list(_for_false_alarm(scenario))
    elif scenario.findings and sure:
        ladders[0].insert(0, START)
    ladders += [
        [
            "Something that the host needs no longer works as it did. Look back over what you changed.",
            f"It is {asset.name}. Put it back as it was, if you still can.",
        ]
        for asset in grade.damaged
    ]
    if scenario.findings:
        ladders.append(_for_report(scenario.findings, scenario))
    return ladders


def _is_door(condition: Condition) -> bool:
    return any(isinstance(trace, Works | Fails) for trace in condition.traces)


def _for_threat(scenario: Scenario, graded: ThreatGrade, note: Note) -> list[str]:
    threat, traces = graded.threat, [each.traces[0] for each in graded.left]
    has_program = any(isinstance(trace, Running) for each in threat.conditions for trace in each.traces)
    if threat.id.startswith(ENTRANCE):
        nudge = "How did the intruder get in, and could they do the same again? The logs remember who came from where."
    elif any(isinstance(trace, Running) for trace in traces):
        nudge = "Go through what is running. Can you tell, for each process, who installed it and what it talks to?"
    elif has_program:
        nudge = "A program that is not running can still come back. What is on the disk, and what would start it?"
    else:
        nudge = "Not all that an intruder leaves is a program. What has changed lately in accounts, settings or data?"
    paths = [*(each.path for each in traces if isinstance(each, FileHas)), *(sign.path for sign in note.signs)]
    folders = ", ".join(dict.fromkeys(map(posixpath.dirname, paths)))
    where = f"Look for this: {threat.label}." + (f" Try {folders}." if folders else "")
    look = note.look or _look_for(scenario.solution, note.clues)
    goals = " ".join(f"{goal_of(each)}." for each in graded.left)
    answer = f"{threat.story} {goals}".strip() + (f" This does it:\n{note.fix}\n" if note.fix else "")
    return [nudge, where, *([f"This shows it:\n{look}"] if look else []), answer.strip()]


def _look_for(solution: Sequence[Step], clues: Sequence[str]) -> str:
    showing = (step for step in solution if any(clue in text for text in step.shows for clue in clues))
    return next((step.command for step in showing if not step.fixes), "")


def _for_false_alarm(scenario: Scenario) -> Iterator[list[str]]:
    for number, note in enumerate(scenario.notes.lookalikes.values()):
        lead = next(iter((*note.places, *note.clues)), "")
        nudge = "Before you remove something that looks odd, find out who put it there and what it really does."
        yield [
            nudge if number else START,
            f"Look at {lead or 'the logins'}, and compare it with the admins' notes and with auth.log.",
            *([f"This shows it:\n{note.look}"] if note.look else []),
            f"It is honest, so leave it alone. {note.what}",
        ]


def _for_report(truth: Findings, scenario: Scenario) -> list[str]:
    ladder = ["Your report needs a verdict. Did anyone get in who should not have, and what would you name as proof?"]
    if not truth.required:
        return [
            *ladder,
            "Something that looks odd is a finding only if no admin's session, note or package explains it.",
            "Everything here has an honest cause. Report the verdict clean, with no findings.",
        ]
    told = [f"{name}: {scenario.notes.findings.get(name, Note()).what}".removesuffix(": ") for name in truth.required]
    return [
        *ladder,
        f"A full report has {len(told)} findings. Think of the address and the account that the intruder came by, "
        "each thing that they planted, and each address that those call.",
        "\n".join(["The verdict is compromised, and these are the findings.", *told]),
    ]
