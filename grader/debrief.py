"""What a person is told once an episode has ended. The page and the command line only lay it out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from grader.casework import CaseGrade
from grader.grading import CEILING, FLOOR
from grader.report import GOOD_ENOUGH, ReportGrade
from threats.attack import NAMES

Right = Literal["neutralised", "dealt with", "done", "reported", "cited", "answered", "honest"]
Outcome = (
    Right
    | Literal["came back", "seen, not cited", "not looked up", "still there", "not done", "missed", "wrong", "damaged"]
)
RIGHT = frozenset(get_args(Right))
UNTRIED = "The grader tries this only at the end, so pass over it if you have dealt with it."


@dataclass(frozen=True)
class Term:
    """One figure of a score. Figures are text, so that every place shows the same digits."""

    name: str
    value: str
    working: str = ""  # Arithmetic that gives the value.
    why: Sequence[str] = ()
    parts: Sequence["Term"] = ()  # The figures that the working uses.
    most: str = ""  # For points. Any other figure is a share of 1.


@dataclass(frozen=True)
class Need:
    """Something that a solve takes."""

    text: str
    is_met: bool


@dataclass(frozen=True)
class Account:
    rule: str
    total: Term
    needs: Sequence[Need]


@dataclass(frozen=True)
class Goal:
    text: str
    outcome: Outcome
    step: int | None = None  # The player's step that met it, where the grader saw that happen.


@dataclass(frozen=True)
class Tried:
    says: str
    answer: str = ""


@dataclass(frozen=True)
class Thing:
    """Something that the player had to find, deal with, report or leave alone."""

    group: str
    title: str
    outcome: Outcome
    what: str
    origin: Sequence[str] = ()  # How it got there.
    clues: Sequence[str] = ()  # An output that holds one of these texts has shown it.
    places: Sequence[str] = ()  # A command that holds one of these, or a clue, has named it.
    goals: Sequence[Goal] = ()
    tried: Sequence[Tried] = ()
    fix: str = ""
    techniques: Sequence[str] = ()
    broken_at: int | None = None


def debrief_of(
    account: Account, things: Iterable[Thing], techniques: Iterable[tuple[str, bool]] = (), story: Sequence[str] = ()
) -> dict[str, Any]:
    """Each technique comes with whether it was dealt with. `story`, in paragraphs, takes the place of the case's."""
    handled: dict[str, bool] = {}
    for technique, is_handled in filter(lambda pair: pair[0], techniques):
        handled[technique] = handled.get(technique, True) and is_handled
    return {
        "account": asdict(account),
        "things": [asdict(thing) | {"is_fault": thing.outcome not in RIGHT} for thing in things],
        "techniques": [{"id": each, "name": NAMES.get(each, ""), "handled": handled[each]} for each in handled],
    } | ({"story": "\n".join(story)} if story else {})


def figure(value: float) -> str:
    return f"{round(value, 4) + 0:.4f}".rstrip("0").rstrip(".")


def added(values: Iterable[float]) -> str:
    return " + ".join(map(figure, values)).replace("+ -", "- ")


def multiplied(values: Iterable[float]) -> str:
    return " * ".join(map(figure, values))


def mean_of(values: Sequence[float]) -> str:
    return f"({added(values)}) / {len(values)}"


def sentence(text: str) -> str:
    """A name such as a path keeps its case."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def total_of(score: float, exact: float, working: str, parts: Sequence[Term]) -> Term:
    if FLOOR <= exact <= CEILING:
        return Term("Score", figure(score), working, parts=parts)
    kept = f"max({working}, {FLOOR})" if exact < FLOOR else f"min({working}, {CEILING})"
    return Term("Score", figure(score), kept, [f"A score is kept between {FLOOR} and {CEILING}."], parts)


def sum_of(grade: CaseGrade, reasons: Mapping[str, tuple[str, Sequence[str]]], needs: Sequence[Need]) -> Account:
    """`reasons` has each part's working, and why it earned that."""
    terms = [
        Term(name.replace("_", " ").capitalize(), figure(earned), *reasons[name], most=figure(possible))
        for name, (earned, possible) in grade.parts.items()
    ]
    possible = sum(part.possible for part in grade.parts.values())
    working = f"({added(part.earned for part in grade.parts.values())}) / {figure(possible)}"
    total = total_of(grade.score, grade.total / possible, working, terms)
    return Account("The points that you earned, over the points that were possible.", total, needs)


def preservation_of(value: float, damage: Sequence[tuple[str, float]]) -> Term:
    why = [f"Damaged, for a factor of {figure(factor)}: {name}." for name, factor in damage]
    return Term("Preservation", figure(value), multiplied(each for _, each in damage), why or ["Nothing was damaged."])


def quality_of(report: ReportGrade, verdict: str, kinds: Mapping[str, tuple[int, ReportGrade]]) -> Term:
    """`kinds` has each kind of finding that is graded by itself, with how many of them a right report names."""
    name = "Report quality"
    if not report.right_verdict:
        return Term(name, "0", why=[f"The right verdict was {verdict}. A report without it earns nothing."])
    precisions, recalls, of_precision, of_recall = [], [], [], []
    for kind, (wanted, own) in kinds.items():
        right, wrong = wanted - len(own.missed) if wanted else 1, len(own.wrong)
        precisions.append(f"{right} / {right + wrong}" if right else "0")
        recalls.append(f"{right} / {wanted or 1}")
        counted = f"{right} right" if wanted else "naming none counts as 1 right"
        of_precision.append(f"{kind}: {counted}, and {wrong} wrong{_listed(own.wrong)}.")
        named = (
            f"you named {right} of {wanted}{_listed(own.missed, 'missing ')}" if wanted else "there were none to name"
        )
        of_recall.append(f"{kind}: {named}.")
    parts = [
        Term(label, figure(value), each[0] if len(each) == 1 else f"({' + '.join(each)}) / {len(each)}", why)
        for label, value, each, why in (
            ("Precision", report.precision, precisions, of_precision),
            ("Recall", report.recall, recalls, of_recall),
        )
    ]
    both = report.precision, report.recall
    working = f"2 * {multiplied(both)} / ({added(both)})" if report.quality else ""
    why = f"The verdict, {verdict}, was right. The quality is the harmonic mean of precision and recall."
    return Term(name, figure(report.quality), working, [why], parts)


def good_report(quality: float, least: float = GOOD_ENOUGH) -> Need:
    shown = quality if quality >= least else min(quality, least - 0.0001)  # So that too little never reads as enough.
    return Need(f"A report quality of at least {least}. Yours was {figure(shown)}.", quality >= least)


def _listed(names: Sequence[str], lead: str = "") -> str:
    return f" ({lead}{', '.join(names)})" if names else ""


WRECKED = Account(
    "A box that can run nothing more cannot be graded.",
    Term("Score", figure(FLOOR), why=["Your last step wrecked a box, which earns the lowest score."]),
    [Need("A box that still runs.", False)],
)
