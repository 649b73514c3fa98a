"""The defender's round for a reset that has its case."""

from arena.rounds.base import Round
from arena.rounds.boxed import BoxedRound
from arena.rounds.triage import TriageRound
from arena.scenarios import case_for
from arena.tracks import referee_for
from arena.wire import Observation, Reset
from threats import Alert


def open_defence(reset: Reset) -> Round:
    case = case_for(reset)
    return TriageRound(case, reset) if isinstance(case, Alert) else BoxedRound(case, reset)


def opening_of(reset: Reset) -> Observation:
    """The briefing, tools and step budget, without starting a box. So it has no threat status."""
    case = case_for(reset)
    if isinstance(case, Alert):
        return TriageRound(case, reset).observation
    return Observation(briefing=case.briefing, tools=referee_for(case, reset).tools, steps_left=reset.max_steps)
