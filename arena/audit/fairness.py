"""Every case can be solved, by following evidence."""

from collections.abc import Iterable, Iterator

import validator
from arena.agents.oracle import Oracle
from arena.audit.bench import Bench, where
from arena.audit.check import Check
from arena.runs.records import EpisodeRecord
from arena.scenarios import case_for
from arena.wire import Reset
from grader.rewards import is_diagnostic
from threats import Case
from threats.scenario import FileHas, Scenario


def check_oracle(bench: Bench, name: str, resets: list[Reset]) -> Iterator[Check]:
    return check_oracle_records(name, bench.play(Oracle, resets))


def check_oracle_records(name: str, records: Iterable[EpisodeRecord]) -> Iterator[Check]:
    unsolved, broken_trails, most_steps, total = [], [], 0, 0
    for record in records:
        total += 1
        most_steps = max(most_steps, len(record.steps))
        if not record.solved:
            unsolved.append(f"{where(record)}: {_what_went_wrong(record)}")
        if fault := next(trail_faults(case_for(record.defence), record), None):
            broken_trails.append(f"{where(record)}: {fault}")
    solved = f"{total - len(unsolved)}/{total}, in at most {most_steps} steps"
    yield Check(f"oracle solves {name}", solved, "all", not unsolved, tuple(unsolved))
    whole = f"{total - len(broken_trails)}/{total}"
    yield Check(f"evidence trails of {name}", whole, "all", not broken_trails, tuple(broken_trails))


def trail_faults(scenario: Case, record: EpisodeRecord) -> Iterator[str]:
    """Where the oracle's transcript uses what it had not seen, or does not show what it should."""
    seen = record.briefing
    steps = [step for step in record.steps if step.role == "defender"]
    for number, (step, played) in enumerate(zip(scenario.solution, steps, strict=False), 1):
        yield from (f"step {number} uses {clue!r}, which nothing showed" for clue in step.follows if clue not in seen)
        yield from (f"step {number} does not show {clue!r}" for clue in step.shows if clue not in played.stdout)
        if not step.fixes:
            if isinstance(scenario, Scenario) and not is_diagnostic(validator.simple_commands(step.command)):
                yield f"step {number} does more than read"
            seen += played.stdout
    if not isinstance(scenario, Scenario):  # The other tracks pay only for what was shown.
        return
    traces = [trace for threat in scenario.threats for each in threat.conditions for trace in each.traces]
    wanted = [trace.path for trace in traces if isinstance(trace, FileHas)]
    wanted += scenario.findings.required if scenario.findings else ()
    yield from (f"nothing shows {clue!r}" for clue in wanted if clue not in seen)


def _what_went_wrong(record: EpisodeRecord) -> str:
    faults = [f"{name} is damaged" for name in record.breakdown.get("damaged", ())]
    faults += [f"{fault}: {what}" for fault in ("missed", "wrong") for what in record.breakdown.get(fault, ())]
    for threat in record.breakdown.get("threats", ()):
        faults += [f"{threat['label']} fails '{condition}'" for condition in threat["left"] + threat["returned"]]
    return "; ".join(faults) or f"it stopped with {record.stop_reason}"
