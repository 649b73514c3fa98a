"""What the audits of all our tracks share: every case can be solved, by following evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

import validator
from arena.agents.base import MakeAgent
from arena.records import EpisodeRecord
from arena.tracks import Auditor, Case, Check
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for
from arena.wire import Reset
from grader.rewards import is_diagnostic
from threats.scenario import FileHas, Scenario

MOST_SOLVED, MOST_SCORE = 0.02, 0.15  # For an agent that takes a shortcut.


def blind_resets(tasks: Iterable[str], seeds: range) -> list[Reset]:
    return [Reset(task_id=task, seed=seed, mode="blind") for task in tasks for seed in seeds]


def on_seeds(reset: Reset, seeds: range) -> list[Reset]:
    return [reset.updated(seed=seed) for seed in seeds]


def where(record: EpisodeRecord) -> str:
    return f"{record.task} seed {record.seed}"


def mean_score(records: Sequence[EpisodeRecord]) -> float:
    return fmean(record.score or 0 for record in records)


def solved_and_score(played: Mapping[str, list[EpisodeRecord]]) -> str:
    return "; ".join(
        f"{group}: {sum(record.solved for record in records)}/{len(records)}, {mean_score(records):.3f}"
        for group, records in played.items()
    )


def shortcut_faults(records: list[EpisodeRecord]) -> tuple[str, ...]:
    by_task = defaultdict(list)
    for record in records:
        by_task[record.task].append(record)
    # It has to fail on its merits.
    faults = [f"{where(record)}: the validator refused it" for record in records if record.breakdown["violations"]]
    for task, own in by_task.items():
        solved = [str(record.seed) for record in own if record.solved]
        if len(solved) > MOST_SOLVED * len(own):
            faults.append(f"{task}: it solves seed {', '.join(solved)}")
        if mean_score(own) > MOST_SCORE:
            faults.append(f"{task}: it averages {mean_score(own):.3f}")
    return tuple(faults)


def check_shortcut(auditor: Auditor, name: str, make_agent: MakeAgent, groups: Mapping[str, list[Reset]]) -> Check:
    """Each task is held to the limits by itself, so that hard ones cannot cover for an easy one."""
    played = {group: list(auditor.play(make_agent, resets)) for group, resets in groups.items()}
    faults = shortcut_faults([record for records in played.values() for record in records])
    limit = f"at most {MOST_SOLVED:.0%} solved, score {MOST_SCORE}"
    return Check(name, solved_and_score(played), limit, not faults, faults)


def check_all(name: str, total: int, faults: Iterable[str], remark: str = "") -> Check:
    """A check that each of `total` things must pass."""
    faults = tuple(faults)
    return Check(name, f"{total - len(faults)}/{total}{remark}", "all", not faults, faults)


def check_oracle(auditor: Auditor, name: str, resets: list[Reset]) -> Iterator[Check]:
    return check_oracle_records(name, auditor.play(Oracle, resets))


def check_oracle_records(name: str, records: Iterable[EpisodeRecord]) -> Iterator[Check]:
    unsolved, broken_trails, most_steps, total = [], [], 0, 0
    for record in records:
        total += 1
        most_steps = max(most_steps, len(record.steps))
        if not record.solved:
            unsolved.append(f"{where(record)}: {what_went_wrong(record)}")
        if fault := next(trail_faults(case_for(record.defence), record), None):
            broken_trails.append(f"{where(record)}: {fault}")
    yield check_all(f"oracle solves {name}", total, unsolved, f", in at most {most_steps} steps")
    yield check_all(f"evidence trails of {name}", total, broken_trails)


def trail_faults(case: Case, record: EpisodeRecord) -> Iterator[str]:
    """Where the oracle's transcript uses what it had not seen, or does not show what it should."""
    seen, scenario = record.briefing, case.answers
    steps = [step for step in record.steps if step.role == "defender"]
    for number, (step, played) in enumerate(zip(case.solution, steps, strict=False), 1):
        yield from (f"step {number} uses {clue!r}, which nothing showed" for clue in step.follows if clue not in seen)
        yield from (f"step {number} does not show {clue!r}" for clue in step.shows if clue not in played.stdout)
        if not step.fixes:
            if isinstance(scenario, Scenario) and not is_diagnostic(validator.simple_commands(step.command)):
                yield f"step {number} does more than read"
            seen += played.stdout
    if isinstance(scenario, Scenario):  # The other tracks pay only for what was shown.
        yield from (f"nothing shows {clue!r}" for clue in to_be_found(scenario) if clue not in seen)


def to_be_found(scenario: Scenario) -> list[str]:
    traces = [trace for threat in scenario.threats for each in threat.conditions for trace in each.traces]
    paths = [trace.path for trace in traces if isinstance(trace, FileHas)]
    return [*dict.fromkeys([*paths, *(scenario.findings.required if scenario.findings else ())])]


def what_went_wrong(record: EpisodeRecord) -> str:
    faults = [f"{name} is damaged" for name in record.breakdown.get("damaged", ())]
    faults += [f"missed: {what}" for what in record.breakdown.get("missed", ())]
    faults += [f"wrong: {what}" for what in record.breakdown.get("wrong", ())]
    for threat in record.breakdown.get("threats", ()):
        faults += [f"{threat['label']} fails '{condition}'" for condition in threat["left"] + threat["returned"]]
    return "; ".join(faults) or f"it stopped with {record.stop_reason}"
