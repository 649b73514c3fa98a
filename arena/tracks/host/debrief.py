"""A host's debrief: each threat, finding, damaged asset and look-alike, and how they make the score."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from arena.tracks.host.account import account_of, goal_of
from arena.tracks.host.trials import Trials
from grader.debrief import WRECKED, Goal, Outcome, Thing, Tried, debrief_of, sentence
from grader.facts import is_intact, remains
from grader.grading import Grade, ThreatGrade
from grader.report import ReportGrade, normalise
from grader.state import Snapshot
from threats.scenario import Asset, Condition, Fact, FileHas, Findings, Note, Running, Scenario, Threat


@dataclass
class History:
    """What the grader saw along the way."""

    step: int = 0
    met_at: dict[Condition, int] = field(default_factory=dict)
    broken_at: dict[str, int] = field(default_factory=dict)  # By the asset's name.
    ends: Mapping[str, Snapshot] = field(default_factory=dict)  # A wrecked host has none.

    def note(self, grade: Grade) -> None:
        met = [each for threat in grade.threats for each in threat.threat.conditions if each not in threat.left]
        self.met_at = {each: self.met_at.get(each, self.step) for each in met}
        self.broken_at = {asset.name: self.broken_at.get(asset.name, self.step) for asset in grade.damaged}


def host_debrief(scenario: Scenario, grade: Grade, trials: Trials, history: History) -> dict[str, Any]:
    report = grade.report if history.ends else None  # A wrecked host's report is never graded.
    damaged = {asset.name for asset in grade.damaged}
    things = [
        *(_threat(scenario, each, trials, history) for each in grade.threats),
        *(_damage(scenario, asset, trials, history) for asset in grade.damaged),
        *(_findings(scenario, scenario.findings, report) if scenario.findings and report else ()),
        *(
            Thing("Only looked alarming", sentence(title), "honest", note.what, (), note.clues, note.places)
            for title, note in scenario.notes.lookalikes.items()
            if title not in damaged
        ),
    ]
    techniques = [(technique, each.neutralised) for each in grade.threats for technique in each.threat.techniques]
    return debrief_of(
        account_of(grade, scenario.findings) if history.ends else WRECKED, things, techniques, [scenario.notes.opening]
    )


def note_on(scenario: Scenario, threat: Threat) -> Note:
    """A user's own incident has no notes, so its files stand in."""
    paths = _paths(trace for each in threat.conditions for trace in each.traces)
    return scenario.notes.threats.get(threat.id, Note(clues=paths))


def _threat(scenario: Scenario, graded: ThreatGrade, trials: Trials, history: History) -> Thing:
    threat, note = graded.threat, note_on(scenario, graded.threat)
    traces = [trace for each in threat.conditions for trace in each.traces]
    tried = [Tried(*told) for told in trials.told(traces)]
    for condition in threat.conditions:
        trace = condition.traces[0]
        if isinstance(trace, FileHas | Running):
            subject = trace.path if isinstance(trace, FileHas) else "the running processes"
            found = [
                f"{when.lower()}, it was {'there' if remains(trace, end) else 'gone'}"
                for when, end in history.ends.items()
            ]
            tried += [Tried(f"The grader looked for it in {subject}: {'; '.join(found)}.")] if found else []
    if graded.returned:
        tried.append(Tried("What you left behind brings the rest back, so that does not count as removed."))
    outcome: Outcome = "neutralised" if graded.neutralised else "still there" if graded.left else "came back"
    return Thing(
        "Threats and ways in",
        sentence(threat.label),
        outcome,
        threat.story,
        [note.origin] if note.origin else [],
        note.clues,
        note.places,
        [_goal(condition, graded, history) for condition in threat.conditions],
        tried,
        note.fix,
        threat.techniques,
    )


def _goal(condition: Condition, graded: ThreatGrade, history: History) -> Goal:
    text, step = goal_of(condition), history.met_at.get(condition) or None
    if condition in graded.returned:
        return Goal(text, "came back", step)
    if condition in graded.left:
        return Goal(text, "came back") if condition in graded.undone else Goal(text, "not done")
    return Goal(text, "done", step)


def _damage(scenario: Scenario, asset: Asset, trials: Trials, history: History) -> Thing:
    note = scenario.notes.lookalikes.get(asset.name) if asset.lookalike else None
    tried = [Tried(*told) for told in trials.told(asset.facts)]
    for fact in (each for each in asset.facts if isinstance(each, FileHas | Running)):
        when, end = next(((when, end) for when, end in history.ends.items() if not is_intact(fact, end)), ("", None))
        if end and isinstance(fact, Running):
            tried.append(Tried(f"{when}, the grader looked for its process: it was not running."))
        elif end and isinstance(fact, FileHas):
            state = "its content or its mode had changed" if fact.path in end.files else "it was gone"
            tried.append(Tried(f"{when}, the grader looked at {fact.path}: {state}."))
    if history.ends and not tried:
        tried.append(Tried("In coached mode, harm to an honest program counts even if it is repaired."))
    paths = _paths(asset.facts)
    return Thing(
        "Damage",
        sentence(asset.name),
        "damaged",
        f"It only looked alarming. {note.what}" if note else "It is part of the host's own work, and had to survive.",
        clues=note.clues if note else (),
        places=(*paths, *(note.places if note else [word for word in asset.name.split() if "." in word])),
        tried=tried,
        broken_at=history.broken_at.get(asset.name),
    )


def _findings(scenario: Scenario, truth: Findings, report: ReportGrade) -> Iterator[Thing]:
    for name in truth.required:
        note = scenario.notes.findings.get(name, Note("A right report names it.", clues=(name,)))
        outcome: Outcome = "missed" if normalise(name) in report.missed else "reported"
        yield Thing("Your report", name, outcome, note.what, [note.origin] * bool(note.origin), note.clues, [name])
    for name in report.wrong:
        yield Thing("Your report", name, "wrong", _why_wrong(scenario, name), clues=[name])


def _why_wrong(scenario: Scenario, name: str) -> str:
    for note in scenario.notes.lookalikes.values():
        if name in (*note.clues, *note.places) or name in (word.strip(".,") for word in note.what.lower().split()):
            return f"It is honest. {note.what}"
    if asset := next((each for each in scenario.assets if name in _paths(each.facts)), None):
        return f"It is honest, and belongs to {asset.name}."
    if " " in name:
        return "It matches nothing. A finding is one bare path, user name or IP address, with no other words."
    return "The intruder did not plant it, change it or use it."


def _paths(facts: Iterable[Fact]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(fact.path for fact in facts if isinstance(fact, FileHas)))
