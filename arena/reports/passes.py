"""pass@k and pass^k: the chances that at least one of k tries solves a case, and that all k do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb

from pydantic import BaseModel

from arena.reports.intervals import Estimate, estimate
from arena.reports.results import Row
from arena.runs.attempts import Case

EVERY_K_UP_TO = 10


class Passes(BaseModel):
    pass_at_k: Estimate
    pass_hat_k: Estimate


def usual_ks(repeats: int) -> list[int]:
    """None for a run with no repeats. Past ten, only the powers of two and the last."""
    ks = range(1, repeats + 1) if repeats > 1 else ()
    return [k for k in ks if k <= EVERY_K_UP_TO or k.bit_count() == 1 or k == repeats]


def passes(rows: Iterable[Row], ks: Sequence[int]) -> dict[int, Passes]:
    """Over every way to choose k of a case's scored repeats, which is unbiased. A case with fewer is left out."""
    solves: dict[Case, list[float]] = defaultdict(list)
    for row in rows:
        solves[row.case].append(row.values["solved"])

    def share(k: int, outcome: bool) -> list[tuple[Case, float]]:
        """Of those ways, the share in which all k had this outcome. It is given once for each episode."""
        shares = {
            case: comb(each.count(outcome), k) / comb(len(each), k) for case, each in solves.items() if each[k - 1 :]
        }
        return [(case, value) for case, value in shares.items() for _ in solves[case]]

    return {
        k: Passes(
            pass_at_k=estimate([(case, 1 - value) for case, value in never], (0, 1)),
            pass_hat_k=estimate(share(k, True), (0, 1)),
        )
        for k in ks
        if (never := share(k, False))
    }
