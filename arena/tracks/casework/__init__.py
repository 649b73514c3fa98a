"""What SOC incidents, supply-chain reviews and triage share: a score that is a sum of parts."""

from collections.abc import Iterable

from arena.box.supervisor.shell import Capture
from arena.breakdown import Points
from arena.tracks import Output
from arena.wire import Result
from grader.casework import CaseGrade
from grader.debrief import Need


def result_of(grade: CaseGrade, needs: Iterable[Need] = ()) -> Result:
    parts = {name: Points(earned=round(a, 6), possible=round(b, 6)) for name, (a, b) in grade.parts.items()}
    result = Result(
        score=grade.score,
        solved=grade.solved,
        breakdown={
            "parts": parts,
            "classification": {"truth": grade.truth, "given": grade.given},
            "missed": grade.missed,
            "wrong": grade.wrong,
        },
    )
    if unmet := [need.text for need in needs if not need.is_met]:
        result.breakdown["unmet"] = unmet
    return result


def printed(text: str) -> Output:
    """A tool's answer, in the form that a command's has."""
    capture = Capture()
    capture.add(f"{text}\n".encode(errors="replace"))
    return Output(stdout=capture.text(), truncated=bool(capture.omitted))


def failed(text: str) -> Output:
    return Output(stderr=printed(text).stdout, exit_code=1)
