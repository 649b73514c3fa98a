"""Wraps one episode: its curriculum chooses the case before it starts, and hears the result."""

import logging

from arena.curriculum.novelty import recent_shapes, remember_shape
from arena.curriculum.population import DEFAULT_NAME, open_curriculum
from arena.errors import BadInput
from arena.tracks.registry import adaptive_task
from arena.wire import Reset, Result
from threats.errors import BadScenario
from threats.genomes import EVOLVED, SELFPLAY_TRIAGE, parse_genome

UNNAMED = "unnamed"

log = logging.getLogger(__name__)


def with_genome(asked: Reset) -> Reset:
    """An `evolved` reset with the genome that its curriculum draws. Each episode of it reports to that curriculum."""
    name = asked.curriculum or DEFAULT_NAME
    with open_curriculum(name) as curriculum:
        return asked.updated(genome=curriculum.draw(asked.agent or UNNAMED, asked.seed), curriculum=name)


class Match:
    """`reset` holds all that the curriculum chose and no longer names it, so playing that again reports nothing."""

    def __init__(self, asked: Reset) -> None:
        task = adaptive_task(asked)
        asked = with_genome(asked) if task == EVOLVED and asked.genome is None else asked
        self.reset = asked.updated(curriculum=None)
        self._name, self._agent = asked.curriculum or DEFAULT_NAME, asked.agent or UNNAMED
        self._genome_id = self._find_genome() if task == EVOLVED and asked.curriculum else None
        needs_recent = task == SELFPLAY_TRIAGE and asked.genome is None and asked.recent is None
        self._notes_attack = needs_recent and asked.curriculum is not None
        if needs_recent:
            self.reset = self.reset.updated(recent=recent_shapes(self._name, self._agent) if self._notes_attack else [])

    def report(self, result: Result | None) -> None:
        if result is None or result.score is None or "hints" in result.breakdown:
            return
        try:
            if self._genome_id is not None:
                self._record(self._genome_id, solved=result.solved)
            elif self._notes_attack and (shape := result.breakdown["attacker"]["shape"]):
                remember_shape(self._name, self._agent, shape)
        except Exception as error:  # The agent has still earned its score.
            log.error("The curriculum %s was not brought up to date. %s", self._name, error)

    def _record(self, genome_id: int, *, solved: bool) -> None:
        with open_curriculum(self._name) as curriculum:
            curriculum.record(self._agent, genome_id, self.reset.seed, solved=solved)
            if not curriculum.is_due:
                return
        # Breeding has a transaction of its own, so that a fault in it cannot undo the result.
        with open_curriculum(self._name) as curriculum:
            if curriculum.is_due:  # Another episode may have bred it meanwhile.
                curriculum.evolve()

    def _find_genome(self) -> int:
        try:
            genome = parse_genome(self.reset.genome)
        except BadScenario as error:
            raise BadInput(str(error)) from None
        with open_curriculum(self._name) as curriculum:
            return curriculum.find(genome)
