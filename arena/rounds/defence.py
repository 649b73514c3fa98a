"""The defender's round for a reset that has its case."""

from arena.rounds.base import Round
from arena.rounds.boxed import BoxedRound
from arena.rounds.triage import TriageRound
from arena.scenarios import case_for
from arena.wire import Reset
from threats import Alert


def open_defence(reset: Reset) -> Round:
    case = case_for(reset)
    return TriageRound(case, reset) if isinstance(case, Alert) else BoxedRound(case, reset)
