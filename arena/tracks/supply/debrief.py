"""A supply-chain review's debrief: each signal and question, and how they make the score."""

from collections.abc import Iterator, Set
from typing import Any

from grader.casework import CaseGrade
from grader.debrief import Account, Need, Outcome, Thing, debrief_of, sum_of
from grader.supply import INVESTIGATION, PER_REPLY, PER_SIGNAL, Marks
from threats.supply.review import CONCISE_STEPS, Review
from threats.supply.signals import SIGNALS

TECHNIQUE = "T1195.001"
SHOWN_CHARS = 200


def supply_debrief(marks: Marks, grade: CaseGrade) -> dict[str, Any]:
    review = marks.dossier.review
    story = [
        verdict_of(review),
        *(f"{name} had: {', '.join(own) or 'no signal'}." for name, own in review.carried.items()),
    ]
    techniques = [(TECHNIQUE, marks.right)] if review.culprit else []
    return debrief_of(account_of(marks, grade), [*_signals(marks), *_questions(marks)], techniques, story)


def verdict_of(review: Review) -> str:
    if not review.culprit:
        return "Both releases were safe, since neither had all the signals of any attack."
    return f"It was {review.attack} in {review.culprit}, shown by {', '.join(sorted(review.deciding))}."


def carriers(review: Review, signal: str) -> list[str]:
    return [name for name, own in review.carried.items() if signal in own]


def account_of(marks: Marks, grade: CaseGrade) -> Account:
    dossier, review, verdict = marks.dossier, marks.dossier.review, marks.verdict
    given = (
        f"You said {verdict.attack}{f' in {marks.quarantined}' * bool(marks.quarantined)}."
        if verdict
        else "You gave no verdict."
    )
    seen, deciding, sound, unsound = dossier.signals, review.deciding, len(marks.sound), len(marks.unsound)
    looked = [f"You saw {len(seen & deciding)} of the {len(deciding)} signals that decide."]
    looked += _about("Nothing that you ran showed {}.", deciding - seen)
    working = f"{INVESTIGATION} * {len(seen & deciding)} / {len(deciding)}"
    if dossier.steps > CONCISE_STEPS:
        working += f" * ({CONCISE_STEPS} / {dossier.steps})^2"
        looked.append(f"You took {dossier.steps} steps, and more than {CONCISE_STEPS} earn less.")
    cited = [f"You saw and cited {sound} of the {len(review.signals)} signals."]
    cited += _about("You did not see {}.", review.signals.keys() - seen)
    cited += _about("You saw {}, but left that out.", seen - marks.sound)
    cited += _about("You cited {}, which nothing had shown you. Each cancels a right one.", marks.unsound)
    unanswered = [each for each in review.questions if each not in marks.answered]
    reasons = {
        "verdict": ("", [verdict_of(review), given + ("" if marks.right else " A wrong or missing verdict costs 1.")]),
        "investigation": (working, looked) if marks.right else ("", ["It counts only with the right verdict."]),
        "quarantine": (
            "",
            [
                f"You quarantined {marks.quarantined}, which carried no attack."
                if marks.is_unjust
                else "No safe package was quarantined."
            ],
        ),
        "signals": (f"{PER_SIGNAL} * max({sound} - {unsound}, 0)", cited),
        "replies": (
            f"{PER_REPLY} * {len(marks.answered)}",
            [f"The answer to {each.message} was {each.answer}." for each in unanswered]
            or ["You answered every question."],
        ),
        "notes": (
            "",
            [
                f"The case file {'names' if marks.noted else 'had to name'} at least two signals that you saw, "
                "and fewer others."
            ],
        ),
    }
    needs = [
        Need("The right verdict, and the right package.", marks.right),
        Need(
            "At least half of the deciding signals seen and cited. "
            f"You had {len(marks.sound & deciding)} of {len(deciding)}.",
            marks.is_supported,
        ),
        Need(f"More right signals than wrong ones. You had {sound} and {unsound}.", sound > unsound),
    ]
    return sum_of(grade, reasons, needs)


def _about(sentence: str, names: Set[str]) -> list[str]:
    return [sentence.format(", ".join(sorted(names)))] if names else []


def _signals(marks: Marks) -> Iterator[Thing]:
    review = marks.dossier.review
    for name, clues in review.signals.items():
        outcome: Outcome = (
            "cited" if name in marks.sound else "seen, not cited" if name in marks.dossier.signals else "missed"
        )
        where = " and ".join(carriers(review, name)) or "the build script"
        role = f"part of the {review.attack}" if review.culprit and name in review.deciding else "no part of an attack"
        yield Thing(
            "Signals",
            name,
            outcome,
            f"It means that {SIGNALS[name]}.",
            [f"It was in {where}, and was {role}."],
            clues,
            [name],
        )
    for name in sorted(marks.unsound - review.signals.keys()):
        yield Thing(
            "Signals",
            name,
            "wrong",
            f"It would mean that {SIGNALS[name]}. That was true of neither new release.",
            places=[name],
        )


def _questions(marks: Marks) -> Iterator[Thing]:
    for question in marks.dossier.review.questions:
        reply, is_answered = marks.replies[question.message].strip(), question in marks.answered
        sent = f"You sent: {reply[:SHOWN_CHARS]}" if reply else "You sent no reply."
        rule = (
            ""
            if is_answered
            else "\nA reply counts if it is sent, and gives only that answer, which an output had shown you."
        )
        outcome: Outcome = "answered" if is_answered else "wrong" if reply else "missed"
        what = f"A colleague's question in the inbox. The answer was {question.answer}. {sent}{rule}"
        yield Thing("Questions", question.message, outcome, what, clues=[question.answer], places=[question.message])
