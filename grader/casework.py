"""The grade of a SOC incident or a supply-chain review: a sum of named parts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.grading import clamp_score


class Part(NamedTuple):
    earned: float
    possible: float


@dataclass(frozen=True)
class CaseGrade:
    parts: Mapping[str, Part]
    solved: bool
    truth: str
    given: str | None
    missed: list[str]
    wrong: list[str]

    @property
    def total(self) -> float:
        return sum(part.earned for part in self.parts.values())

    @property
    def score(self) -> float:
        return round(clamp_score(self.total / sum(part.possible for part in self.parts.values())), 6)


def words_in(text: str) -> set[str]:
    """Names, addresses and versions, without the punctuation around them."""
    return set(re.findall(r"\w(?:[\w.-]*\w)?", text.lower()))
