"""Joins one episode to its curriculum, in the process that asked for the episode."""

import logging

from arena.curriculum.attacks import recent_shapes, remember_shape
from arena.curriculum.population import DEFAULT_NAME, open_curriculum
from arena.errors import BadInput
from arena.wire import Reset, Result
from threats import BadScenario
from threats.genomes import parse_genome
from threats.tasks import EVOLVED, SELFPLAY_TRIAGE

UNNAMED = "unnamed"

log = logging.getLogger(__name__)


class Match:
    """`reset` holds all that the curriculum chose and no longer names it, so playing that again reports nothing."""

    def __init__(self, asked: Reset) -> None:
        self.reset = asked.updated(curriculum=None) if asked.curriculum else asked
        self._name, self._agent = asked.curriculum or DEFAULT_NAME, asked.agent or UNNAMED
        self._genome_id: int | None = None
        self._notes_attack = False
        if asked.adaptive_task == EVOLVED and (asked.curriculum or asked.genome is None):
            self._draw()
        elif asked.adaptive_task == SELFPLAY_TRIAGE and asked.genome is None and asked.recent is None:
            self.reset = self.reset.updated(recent=recent_shapes(self._name, self._agent))
            self._notes_attack = True

    def report(self, result: Result) -> None:
        """Before the agent hears the result, so that none that was heard is lost. An error is no result."""
        shape = result.breakdown.get("attacker", {}).get("shape")
        try:
            if self._genome_id is not None and result.score is not None:
                self._record(self._genome_id, solved=result.solved)
            elif self._notes_attack and shape:
                remember_shape(self._name, self._agent, shape)
        except Exception as error:  # The agent has still earned its score.
            log.error("The curriculum %s was not brought up to date. %s", self._name, error)

    def _record(self, genome_id: int, *, solved: bool) -> None:
        with open_curriculum(self._name) as curriculum:
            curriculum.record(self._agent, genome_id, self.reset.seed, solved=solved)
            if not curriculum.is_due:
                return
        with open_curriculum(self._name) as curriculum:  # Apart, so that no fault in breeding can undo the result.
            if curriculum.is_due:  # Another episode may have bred it meanwhile.
                curriculum.evolve()

    def _draw(self) -> None:
        with open_curriculum(self._name) as curriculum:
            if self.reset.genome is None:
                self.reset = self.reset.updated(genome=curriculum.draw(self._agent, self.reset.seed))
            try:
                genome = parse_genome(self.reset.genome)
            except BadScenario as error:
                raise BadInput(str(error)) from None
            self._genome_id = curriculum.find(genome)
