"""Wraps one episode: its curriculum chooses the case before it starts, and hears the result."""

import logging

from arena.curriculum import store
from arena.curriculum.population import DEFAULT_NAME, open_curriculum
from arena.errors import BadInput
from arena.tracks.registry import adaptive_task
from arena.wire import Reset, Result
from threats.errors import BadScenario
from threats.genomes import EVOLVED, SELFPLAY_TRIAGE, parse_genome

UNNAMED = "unnamed"
REMEMBERED = 16  # About half of all kinds of incident.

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
        self._notes_attack = task == SELFPLAY_TRIAGE and asked.genome is None and asked.recent is None
        if self._notes_attack:
            self.reset = self.reset.updated(recent=_recent_shapes(self._name, self._agent))

    def report(self, result: Result | None) -> None:
        if result is None or result.score is None:
            return
        try:
            if self._genome_id is not None:
                self._record(self._genome_id, solved=result.solved)
            elif self._notes_attack and (shape := result.breakdown["attacker"]["shape"]):
                _remember_shape(self._name, self._agent, shape)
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


def _recent_shapes(curriculum: str, agent: str) -> list[str]:
    """The kinds of incident that a selfplay-triage attacker wrote last, against which its novelty is judged."""
    with store.transaction(curriculum) as db:
        return [shape for [shape] in db.execute("SELECT shape FROM attacks WHERE agent = ? ORDER BY id", (agent,))]


def _remember_shape(curriculum: str, agent: str, shape: str) -> None:
    """Each kind takes one place, so that a batch of copies cannot push the others out."""
    with store.transaction(curriculum) as db:
        db.execute("REPLACE INTO attacks VALUES (NULL, ?, ?)", (agent, shape))
        older = "SELECT id FROM attacks WHERE agent = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM attacks WHERE id IN ({older})", (agent, REMEMBERED))
