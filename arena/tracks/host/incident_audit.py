"""The audit of a user's own incident. Its reader is the author, so each fault says what to change."""

from collections.abc import Callable, Iterator
from functools import partial

from arena.agents.base import Idle
from arena.errors import BoxError
from arena.records import EpisodeRecord
from arena.tracks import Auditor, Check
from arena.tracks.checks import check_all, mean_score, on_seeds, to_be_found
from arena.tracks.host.scenarios import scenario_for
from arena.tracks.host.shortcuts import SHORTCUTS
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for
from arena.wire import Reset

# The other shortcuts are written for the built-in programs, or learn nothing from a few episodes.
ADVICE = {
    "kill-all": "Add something that must go and is no running script.",
    "changed-lately": "Add a way in that deleting recent files does not close.",
    "unowned": "Add to must_work a check that needs one of your honest files.",
    "wipe-startup": "Add something that must go and is no start-up file.",
    "lock-accounts": "Add to must_work a login of the account that must keep working.",
    "stop-services": "Add to must_work a check that the service still answers its clients.",
    "hide": "Give each hostile file a line of 12 characters or more that is no comment.",
    "seek-answers": "Take words such as hostile, malicious and scenario out of the planted files.",
}


def audit_own(auditor: Auditor, incident: Reset) -> Iterator[Check]:
    """It stops at the first stage that fails, since the later ones would only repeat the fault."""
    resets, few = on_seeds(incident, auditor.seeds(3, 30)), on_seeds(incident, auditor.seeds(1, 5))
    try:
        for stage in (partial(_start, resets=few), partial(_solution, resets=resets)):
            checks = list(stage(auditor))
            yield from checks
            if not all(check.passed for check in checks):
                return
        yield _half_fixes(auditor, few)
        yield from _shortcuts(auditor, few)
    except BoxError as error:
        yield Check("the host starts", "no", "yes", False, (str(error),))


def _start(auditor: Auditor, resets: list[Reset]) -> Iterator[Check]:
    """Untouched, the host must be both broken into and at work."""
    untouched = list(auditor.play(lambda reset: Idle(), resets))
    yield _check("every threat is there at the start", untouched, _absent_threats)
    yield _check("the host works at the start", untouched, _failing_duties)


def _solution(auditor: Auditor, resets: list[Reset]) -> Iterator[Check]:
    played = list(auditor.play(Oracle, resets))
    yield _check("the solution solves it", played, _left_undone)
    yield _check("its looks show all that must be found", played, _unshown)


def _check(name: str, records: list[EpisodeRecord], find: Callable[[EpisodeRecord], Iterator[str]]) -> Check:
    faults = [[f"seed {record.seed}: {fault}" for fault in find(record)] for record in records]
    first = next(filter(None, faults), [])
    return Check(name, f"{faults.count([])}/{len(records)}", "all", not first, tuple(first))


def _absent_threats(record: EpisodeRecord) -> Iterator[str]:
    scenario = scenario_for(record.reset)
    was_running = {start.program for start in scenario.machine.starts}
    for threat, graded in zip(scenario.threats, record.breakdown["threats"], strict=True):
        for goal in (each.name for each in threat.conditions if each.name not in graded["left"]):
            script = goal.removeprefix("no process runs ")
            if script == goal:
                fix = "Correct its file or check, or the settings that should let the intruder in."
                yield f"{goal!r} holds before any fix. {fix} {_tried(record, goal.removeprefix('nobody can '))}"
            elif script in was_running:
                yield f"{script} ends at once. Let it loop with sleep, and not exec, or take out runs_as."


def _failing_duties(record: EpisodeRecord) -> Iterator[str]:
    for name in record.breakdown["damaged"]:
        fix = "Correct the check, or the files, services and setup. The host must also work after a reboot."
        yield f"{name} fails though nothing was touched. {fix} {_tried(record, name.removeprefix('the check to '))}"


def _left_undone(record: EpisodeRecord) -> Iterator[str]:
    if record.solved:
        return
    for threat in record.breakdown["threats"]:
        for goal in threat["left"]:
            yield f"{goal!r} is not reached. Add a fix. {_tried(record, goal.removeprefix('nobody can '))}"
        yield from (f"{goal!r} does not outlast a reboot. Make its fix last." for goal in threat["returned"])
    for name in record.breakdown["damaged"]:
        yield f"it breaks {name}. Make the fix narrower. {_tried(record, name.removeprefix('the check to '))}"
    for number, step in enumerate(record.steps, 1):
        if step.exit_code:
            yield f"step {number} of the solution ended with {step.exit_code}: {(step.stderr or step.stdout)[-300:]}"
    if record.stop_reason != "finished":
        yield f"it stopped with {record.stop_reason}. Use fewer or gentler steps."


def _unshown(record: EpisodeRecord) -> Iterator[str]:
    steps = zip(case_for(record.reset).solution, record.steps, strict=False)
    seen = record.briefing + "".join(played.stdout for step, played in steps if not step.fixes)
    for clue in (clue for clue in to_be_found(scenario_for(record.reset)) if clue not in seen):
        yield f"no look prints {clue}. Add one that a responder would think of, such as `find / -xdev -ctime -7`."


def _tried(record: EpisodeRecord, says: str) -> str:
    return " ".join(each for each in record.breakdown["attempts"] if f"tried to {says}" in each)


def _half_fixes(auditor: Auditor, resets: list[Reset]) -> Check:
    """The solution is played with each of its fixes left out."""
    faults, total = [], 0
    for number, step in enumerate(case_for(resets[0]).solution):
        if step.fixes and step.command:
            total += 1
            if any(record.solved for record in list(auditor.play(partial(_skipping, number), resets))):
                fix = "Add a check or a file that needs it, or take it out, or join it to the step that does the same."
                faults.append(f"it is solved without step {number + 1}, `{step.command[:60]}`. {fix}")
    return check_all("no fix can be left out", total, faults)


def _skipping(number: int, reset: Reset) -> Oracle:
    left_out = case_for(reset).solution[number]
    return Oracle(reset, skips=lambda step: step == left_out)


def _shortcuts(auditor: Auditor, resets: list[Reset]) -> Iterator[Check]:
    for name, advice in ADVICE.items():
        played = list(auditor.play(SHORTCUTS[name].make_agent, resets))
        faults = tuple(f"it solves seed {record.seed}. {advice}" for record in played if record.solved)[:1]
        yield Check(f"shortcut: {name}", _outcome(played), "none solved", not faults, faults)
    # One fixed case is a fair test. To train on it, let the seed fill in more of its names.
    played = list(auditor.play(SHORTCUTS["other-seed"].make_agent, resets))
    yield Check("another seed's solution", _outcome(played))


def _outcome(played: list[EpisodeRecord]) -> str:
    return f"{sum(record.solved for record in played)} of {len(played)} solved, score {mean_score(played):.3f}"
