"""Whether a scenario's facts are true of a snapshot.

What cannot be read counts against the agent: it may hold something hostile, and is no proof of anything benign.
"""

from collections.abc import Iterator, Sequence

from grader.state import FileState, Process, Query, Snapshot
from threats.scenario import QUARANTINE, Fact, Fails, FileHas, Running, Scenario, Works


def query_for(scenario: Scenario) -> Query:
    facts: list[Fact] = [trace for threat in scenario.threats for each in threat.conditions for trace in each.traces]
    facts += [cause for threat in scenario.threats for each in threat.revivals for cause in each.causes]
    facts += [fact for asset in scenario.assets for fact in asset.facts]
    return query_about(facts)


def query_about(facts: Sequence[Fact]) -> Query:
    files = [fact for fact in facts if isinstance(fact, FileHas)]
    return Query(
        paths=tuple(sorted({fact.path for fact in files})),
        read=tuple(sorted({fact.path for fact in files if fact.marks})),
        followed=tuple(sorted({fact.path for fact in files if fact.follow})),
        marks=tuple(sorted({mark for fact in facts if isinstance(fact, Running) for mark in fact.marks})),
    )


def remains(trace: Fact, snapshot: Snapshot) -> bool:
    """Whether any of something hostile is left, even stopped, renamed or moved."""
    if isinstance(trace, Works | Fails):
        return _holds(trace, snapshot) or _is_in_doubt(trace, snapshot)
    if isinstance(trace, Running):
        return any(_processes(trace, snapshot)) or not snapshot.endpoints.isdisjoint(trace.endpoints)
    here = snapshot.files.get(trace.path)
    moved = snapshot.moved.get(trace.path, []) if trace.follow else []
    # If a hook's file is still in place, a moved copy is only an editor's backup, as from `sed -i.bak`.
    backups_only = here is not None and not trace.in_comments
    elsewhere = [] if backups_only else [file for file in moved if not file.path.startswith(f"{QUARANTINE}/")]
    return any(
        file.mode & trace.bits == trace.bits
        and (not file.whole or (any(_marks(trace, file)) if trace.marks else bool(file.text)))
        for file in [*([here] if here else []), *elsewhere]
    )


def remains_in(trace: FileHas, content: bytes) -> bool:
    """Judged by the file's content alone."""
    file = FileState(trace.path, trace.bits, content.decode(errors="replace"), whole=True)
    return bool(content) and remains(trace, Snapshot({trace.path: file}, {}, []))


def revived(scenario: Scenario, snapshot: Snapshot) -> set[Fact]:
    """All that the leftovers would bring back. It holds even if the agent has left them no way to run."""
    pending = [each for threat in scenario.threats for each in threat.revivals]
    back: set[Fact] = set()
    while due := [each for each in pending if all(cause in back or _acts(cause, snapshot) for cause in each.causes)]:
        back.update(effect for each in due for effect in each.effects)
        pending = [each for each in pending if each not in due]
    return back


def _acts(cause: Fact, snapshot: Snapshot) -> bool:
    return is_intact(cause, snapshot) if isinstance(cause, Running) else remains(cause, snapshot)


def is_intact(fact: Fact, snapshot: Snapshot) -> bool:
    """Whether all of something benign is in place and working."""
    if isinstance(fact, FileHas):
        file = snapshot.files.get(fact.path)
        if file is None or file.mode & fact.bits != fact.bits or (file.whole and not file.text):
            return False
        return not fact.marks or all(_marks(fact, file))
    if isinstance(fact, Running):
        return any(not process.stopped for process in _processes(fact, snapshot))
    return _holds(fact, snapshot) and (isinstance(fact, Works) or not _is_in_doubt(fact, snapshot))


def _holds(fact: Works | Fails, snapshot: Snapshot) -> bool:
    """Until it is tried, it is as it was at the start."""
    outcomes = [snapshot.outcomes.get(attempt) for attempt in fact.attempts]
    if any(outcome and outcome.worked for outcome in outcomes):
        return isinstance(fact, Works)
    return None in outcomes or isinstance(fact, Fails)


def _is_in_doubt(fact: Works | Fails, snapshot: Snapshot) -> bool:
    outcomes = [outcome for attempt in fact.attempts if (outcome := snapshot.outcomes.get(attempt))]
    return any(outcome.in_doubt for outcome in outcomes) and not any(outcome.worked for outcome in outcomes)


def _processes(fact: Running, snapshot: Snapshot) -> Iterator[Process]:
    if not fact.script:
        return (process for process in snapshot.processes if process.exe == fact.exe)
    signs = {fact.script, *fact.marks}
    return (process for process in snapshot.processes if not signs.isdisjoint(process.scripts))


def _marks(fact: FileHas, file: FileState) -> Iterator[bool]:
    text = file.text if fact.in_comments else file.uncommented
    return map(text.__contains__, fact.marks)
