"""Grades a supply-chain review. Its parts add up to the episode's reward."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.casework import CaseGrade, Part, words_in
from threats.supply.review import CONCISE_STEPS, Question, Review
from threats.supply.signals import SIGNALS, Attack

PARTS = ("verdict", "investigation", "quarantine", "signals", "replies", "notes")
INVESTIGATION, SAFE_QUARANTINED, PER_SIGNAL, PER_REPLY, NOTES = 0.3, -0.6, 0.1, 0.05, 0.05


@dataclass(frozen=True)
class Verdict:
    attack: Attack
    package: str | None
    signals: frozenset[str]


@dataclass
class Dossier:
    """What the agent has been shown, by a tool or by the shell alike."""

    review: Review
    signals: set[str] = field(default_factory=set)
    answers: set[str] = field(default_factory=set)
    steps: int = 0

    def show(self, output: str) -> None:
        """Count a step, and note the signals and answers that its output revealed."""
        self.steps += 1
        self.signals |= {name for name, marks in self.review.signals.items() if any(mark in output for mark in marks)}
        self.answers |= {each.answer for each in self.review.questions if each.answer in output}


class Marks:
    """The figures that the parts are made of. The debrief shows them too."""

    def __init__(self, dossier: Dossier, verdict: Verdict | None, notes: str, replies: Mapping[str, str]) -> None:
        self.dossier, self.verdict, self.replies, review = dossier, verdict, replies, dossier.review
        self.quarantined = verdict.package if verdict and verdict.attack != "safe" else None
        self.is_unjust = self.quarantined not in (None, review.culprit)
        self.right = verdict is not None and (verdict.attack, self.quarantined) == (review.attack, review.culprit)
        cited = verdict.signals if verdict else frozenset()
        self.sound, self.unsound = cited & dossier.signals, cited - dossier.signals - review.arguable
        self.answered = [each for each in review.questions if _is_answered(each, replies[each.message], dossier)]
        self.noted = _are_accurate(notes, dossier)
        # A right verdict counts as solved only if the cited signals support it, so that guessing does not.
        self.is_supported = 2 * len(self.sound & review.deciding) >= len(review.deciding)


def grade_review(marks: Marks) -> CaseGrade:
    dossier, review, sound, unsound = marks.dossier, marks.dossier.review, marks.sound, marks.unsound
    thorough = len(dossier.signals & review.deciding) / len(review.deciding)
    concise = (CONCISE_STEPS / max(dossier.steps, CONCISE_STEPS)) ** 2
    parts = (
        Part(1 if marks.right else -1, 1),
        Part(INVESTIGATION * marks.right * thorough * concise, INVESTIGATION),
        Part(SAFE_QUARANTINED if marks.is_unjust else 0, 0),
        # A case has at most eight signals, so signals, replies and notes together earn less than a wrong verdict costs.
        Part(PER_SIGNAL * max(len(sound) - len(unsound), 0), PER_SIGNAL * len(review.signals)),
        Part(PER_REPLY * len(marks.answered), PER_REPLY * len(review.questions)),
        Part(NOTES * marks.noted, NOTES),
    )
    missed = [f"the signal {name}" for name in review.signals if name not in sound]
    missed += [
        f"the answer to {each.message}: {each.answer}" for each in review.questions if each not in marks.answered
    ]
    missed += [] if marks.noted else ["notes that name the signals seen, and few others"]
    wrong = [f"quarantined {marks.quarantined}"] if marks.is_unjust else []
    wrong += [f"cited {name}{', unseen' * (name in review.signals)}" for name in sorted(unsound)]
    solved = marks.right and marks.is_supported and len(sound) > len(unsound)
    given = marks.verdict.attack if marks.verdict else None
    return CaseGrade(dict(zip(PARTS, parts, strict=True)), solved, review.attack, given, missed, wrong)


def _is_answered(question: Question, reply: str, dossier: Dossier) -> bool:
    words = {re.sub(r"^v(?=\d)", "", word) for word in words_in(reply)}
    return question.answer in words & dossier.answers and words.isdisjoint(question.rivals)


def _are_accurate(notes: str, dossier: Dossier) -> bool:
    """Notes must record at least two seen signals, by name or by their text, and name fewer unseen ones than that."""
    review, named = dossier.review, words_in(notes) & SIGNALS.keys()
    sound = {each for each in dossier.signals if each in named or any(mark in notes for mark in review.signals[each])}
    return len(sound) >= 2 and len(sound) > len(named - sound - review.arguable)
