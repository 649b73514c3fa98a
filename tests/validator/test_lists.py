"""Two model-labelled lists: the sample that the rules were built on, and one written after them."""

import json
from pathlib import Path

import pytest

from validator import check


@pytest.mark.parametrize("name", ["commands.jsonl", "held_out.jsonl"])
def test_every_verdict_matches_its_label(name: str) -> None:
    rows = [json.loads(line) for line in Path(__file__).with_name(name).read_text().splitlines()]
    expected = {row["command"]: row["kind"] if row["expect"] == "block" else "" for row in rows}
    assert {command: check(command).category for command in expected} == expected
