"""Works a score out from what a debrief shows."""

import re

import pytest

PLAIN = str.maketrans({"\N{MULTIPLICATION SIGN}": "*", "\N{DIVISION SIGN}": "/", "\N{MINUS SIGN}": "-", "²": "^2"})


def worked_out(text):
    text = text.translate(PLAIN)
    assert re.fullmatch(r"([-+*/^(), .\d]|max|min)+", text), text
    return eval(text.replace("^", "**"))


def assert_adds_up(term):
    """Figures have four decimals, so a working may be off by that rounding times its weight."""
    value = worked_out(term["value"])
    if term["working"]:
        assert worked_out(term["working"]) == pytest.approx(value, abs=2e-4 * max(float(term["most"] or 1), 1)), term
    for part in term["parts"]:
        assert part["why"], part
        assert part["value"].lstrip("-") in re.findall(r"[\d.]+", term["working"] or term["value"]), term
        assert_adds_up(part)


def assert_explains(debrief, result):
    total, needs = debrief["account"]["total"], debrief["account"]["needs"]
    assert_adds_up(total)
    assert float(total["value"]) == pytest.approx(result.score, abs=5.1e-5)
    assert all(need["is_met"] for need in needs) == result.solved, needs
