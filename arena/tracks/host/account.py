"""How a host's score comes about, with its real numbers."""

from grader.debrief import (
    Account,
    Need,
    Term,
    figure,
    good_report,
    multiplied,
    preservation_of,
    quality_of,
    sentence,
    total_of,
)
from grader.grading import (
    CEILING,
    FOUND_SHARE,
    REPORT_SHARE,
    SEVERITY_WEIGHTS,
    THREAT_FLOOR,
    UNDONE_SHARE,
    Grade,
    ThreatGrade,
)
from threats.scenario import Condition, FileHas, Findings


def account_of(grade: Grade, truth: Findings | None) -> Account:
    terms = [
        _clean_up(grade),
        preservation_of(grade.preservation, [(each.name, each.factor) for each in grade.damaged]),
    ]
    factors = [grade.eradication, grade.preservation]
    done = sum(each.neutralised for each in grade.threats)
    needs = [Need(f"Every threat neutralised. You dealt with {done} of {len(grade.threats)}.", grade.clean)]
    needs = [*needs[: len(grade.threats)], Need("Nothing damaged.", not grade.damaged)]
    if truth and grade.report:
        wanted = len(truth.required)
        quality = quality_of(grade.report, truth.verdict, {"Findings": (wanted, grade.report)})
        working = f"{figure(1 - REPORT_SHARE)} + {REPORT_SHARE} * {quality.value}" if grade.threats else ""
        why = (
            f"The report decides {REPORT_SHARE:.0%} of the score."
            if grade.threats
            else "With nothing to remove, the report is all the work."
        )
        terms.append(Term("Report", figure(grade.reporting), working, [why], [quality]))
        factors.append(grade.reporting)
        needs.append(good_report(grade.report.quality))
    exact = grade.eradication * grade.preservation * grade.reporting
    rule = f"The product of clean-up{', preservation and the report' if grade.report else ' and preservation'}"
    return Account(f"{rule}.", total_of(grade.score, exact, multiplied(factors), terms), needs)


def goal_of(condition: Condition) -> str:
    """A condition's name says how things are once it is met, which would read as if it had been."""
    name, trace = condition.name, condition.traces[0]
    if name.endswith(" removed"):
        what = name.removesuffix(" removed")
        where = f" ({trace.path})" if isinstance(trace, FileHas) and trace.path not in what else ""
        return f"Remove {'' if what.startswith(('/', 'the ')) else 'the '}{what}{where}"
    return {"process ended": "End its process", "way in closed": "Close the way in"}.get(name, f"Make sure that {name}")


def _clean_up(grade: Grade) -> Term:
    if grade.clean:
        return Term("Clean-up", "1", why=["Every threat was neutralised." if grade.threats else "Nothing was hostile."])
    weights = [SEVERITY_WEIGHTS[each.threat.severity] for each in grade.threats]
    weighted = " + ".join(multiplied((weight, each.grade)) for weight, each in zip(weights, grade.threats, strict=True))
    mean = (
        f"({weighted}) / {sum(weights)}",
        ["The mean of the threats' grades, weighted by their severity."],
        [_threat(each) for each in grade.threats],
    )
    if not grade.found:
        return Term("Clean-up", figure(grade.eradication), *mean)
    removed, found = figure(grade.removed), figure(grade.found)
    why = f"Reporting what you did not remove earns up to {FOUND_SHARE:.0%} of what is left."
    parts = [
        Term("Removed", removed, *mean),
        Term("Found", found, why=["Your report's quality, counting only what the briefing did not name."]),
    ]
    working = f"{removed} + {FOUND_SHARE} * {found} * (1 - {removed})"
    return Term("Clean-up", figure(grade.eradication), working, [why], parts)


def _threat(graded: ThreatGrade) -> Term:
    threat, working, why, exact = graded.threat, "1", [], 1.0
    for condition in (*graded.left, *graded.returned):
        weight, is_undone = figure(condition.weight), condition in graded.undone
        fate = "Came back" if is_undone or condition in graded.returned else "Not done"
        working += f" - {figure(1 - UNDONE_SHARE)} * {weight}" if is_undone else f" - {weight}"
        exact -= condition.weight * (1 - UNDONE_SHARE * is_undone)
        kept = f" You keep {UNDONE_SHARE:.0%} of that for having done it once." * is_undone
        why.append(f"{fate}, and worth {weight}: {goal_of(condition)}.{kept}")
    if graded.neutralised:
        working, why = "", [f"Neutralised. A threat's grade is at most {CEILING}."]
    elif exact < THREAT_FLOOR:
        working = f"max({working}, {THREAT_FLOOR})"
    name = f"{sentence(threat.label)} ({threat.severity.lower()}, weight {SEVERITY_WEIGHTS[threat.severity]})"
    return Term(name, figure(graded.grade), working, why)
