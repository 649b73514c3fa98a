"""The built-in attackers of self-play: one draws any case, and one learns which the defender gets wrong."""

import random
import threading
from collections import Counter, defaultdict
from collections.abc import Callable

from arena.agents.base import Agent, Turn
from arena.agents.scripted import Script, Scripted
from arena.records import EpisodeRecord
from arena.wire import Action, Observation, Reset
from threats.genomes import SELFPLAY_TRIAGE, HuntGenome, TriageGenome, parse_genome
from threats.triage.rules import truth_of
from threats.triage.stages import tell_any

Design = HuntGenome | TriageGenome
CANDIDATES = 60
PRIOR_WINS, PRIOR_LOSSES = 1, 3


def random_attacker(reset: Reset) -> Agent:
    return _submitting(lambda: _draw(reset, 0))


class Searcher:
    """Thompson sampling over the traits of a case. It is shared by a run's episodes, and sees only their results."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wins: dict[str, float] = defaultdict(float)
        self._tries: Counter[str] = Counter()

    def make_agent(self, reset: Reset) -> Agent:
        return _submitting(lambda: self._choose(reset))

    def hear(self, record: EpisodeRecord) -> None:
        attack = record.breakdown.get("attacker")
        if attack and attack["standing"] == "valid":
            with self._lock:
                for trait in parse_genome(record.breakdown["case"]["genome"]).traits:
                    self._tries[trait] += 1
                    self._wins[trait] += attack["parts"]["missed"]

    def _choose(self, reset: Reset) -> Design:
        """The candidate with the most promising trait, and among those, the next most promising."""
        rng = random.Random(f"search {reset.seed}")
        candidates = [(design, design.traits) for design in (_draw(reset, number) for number in range(CANDIDATES))]
        with self._lock:
            promise = {
                trait: rng.betavariate(
                    PRIOR_WINS + self._wins[trait], PRIOR_LOSSES + self._tries[trait] - self._wins[trait]
                )
                for trait in sorted({trait for _, traits in candidates for trait in traits})
            }
        return max(candidates, key=lambda pair: sorted((promise[trait] for trait in pair[1]), reverse=True))[0]


def _draw(reset: Reset, number: int) -> Design:
    seed = f"attack {reset.seed} {number}"
    if reset.task == SELFPLAY_TRIAGE:
        return TriageGenome(events=tell_any(seed))
    return HuntGenome.draw_within_budget(random.Random(seed)).model_copy(update={"false_alarm": False})


def _submitting(design: Callable[[], Design]) -> Agent:
    def submit(first: Observation) -> Script[None]:
        yield Turn(action_of(design()))

    return Scripted(submit)


def action_of(design: Design) -> Action:
    fields = design.model_dump(mode="json", exclude_defaults=True)
    if isinstance(design, HuntGenome):
        return Action(tool="compose_scenario", args={"scenario": fields})
    truth = truth_of(design.events)
    return Action(tool="craft_incident", args={"target_label": truth.decision, "category": truth.category, **fields})
