"""The seed says which split a case belongs to, so that no case can be in two."""

from typing import Literal

Split = Literal["train", "test", "held-out"]

TEST_SEEDS = range(1_000_000_000, 1_000_100_000)
HELD_OUT_SEEDS = range(2_000_000_000, 2_000_100_000)
# Every hunt on a held-out seed uses at least one of these, and no other generated case uses any.
HELD_OUT_TECHNIQUES = frozenset({"T1053.002", "T1546.005", "T1546.017", "T1546.018", "T1553.004", "T1556.003"})


def split_of(seed: int) -> Split:
    return "test" if seed in TEST_SEEDS else "held-out" if seed in HELD_OUT_SEEDS else "train"
