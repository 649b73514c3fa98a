"""The measures, and how each is written. The pages' `viewer/measures.js` writes the same digits."""

from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Literal

Measure = Literal[
    "solved",
    "score",
    "accuracy",
    "well_formed",
    "attacker_wins",
    "removed",
    "no_verdict",
    "false_alarms",
    "called_clean",
    "collateral",
    "violations",
    "steps",
    "tokens",
    "cost",
]
# Each measure's heading, the factor it is shown times, and its decimals.
FORMATS: dict[Measure, tuple[str, int, int]] = {
    "solved": ("Solved %", 100, 1),
    "score": ("Score", 1, 3),
    "accuracy": ("Right class %", 100, 1),
    "well_formed": ("Valid format %", 100, 1),
    "attacker_wins": ("Attacker wins %", 100, 1),
    "removed": ("Removed %", 100, 1),
    "no_verdict": ("No verdict %", 100, 1),
    "false_alarms": ("False alarms %", 100, 1),
    "called_clean": ("Called clean %", 100, 1),
    "collateral": ("Collateral %", 100, 1),
    "violations": ("Violations %", 100, 1),
    "steps": ("Steps", 1, 1),
    "tokens": ("Tokens", 1, 0),
    "cost": ("Cost $", 1, 4),
}


def written(value: float, measure: Measure, signed: bool = False) -> str:
    _, factor, decimals = FORMATS[measure]
    if measure == "score" and abs(value) < 1:  # So that 1.000 never stands for less.
        value = max(-0.999, min(value, 0.999))
    return _rounded(value * factor, decimals, signed)


def percent(share: float, decimals: int = 1) -> str:
    return f"{_rounded(share * 100, decimals, False)}%"


def _rounded(value: float, decimals: int, signed: bool) -> str:
    with localcontext(rounding=ROUND_HALF_UP):  # As JavaScript rounds.
        return f"{Decimal(value):{'+' if signed else ''}z,.{decimals}f}"
