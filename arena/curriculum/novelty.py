"""The kinds of incident that a selfplay-triage attacker wrote last, against which its novelty is judged."""

from arena.curriculum import store
from arena.records import EpisodeRecord

REMEMBERED = 16  # About half of all kinds of incident.


class RunShapes:
    """Those of one run. They go by seed, so the order in which episodes end makes no difference."""

    def __init__(self) -> None:
        self._last_seeds: dict[str, int] = {}

    def hear(self, record: EpisodeRecord) -> None:
        if (attack := record.breakdown.get("attacker")) and (shape := attack["shape"]):
            self._last_seeds[shape] = max(record.seed, self._last_seeds.get(shape, 0))

    @property
    def recent(self) -> list[str]:
        return sorted(self._last_seeds, key=self._last_seeds.__getitem__)[-REMEMBERED:]


def recent_shapes(curriculum: str, agent: str) -> list[str]:
    with store.transaction(curriculum) as db:
        return [shape for [shape] in db.execute("SELECT shape FROM attacks WHERE agent = ? ORDER BY id", (agent,))]


def remember_shape(curriculum: str, agent: str, shape: str) -> None:
    """Each kind takes one place, so that a batch of copies cannot push the others out."""
    with store.transaction(curriculum) as db:
        db.execute("REPLACE INTO attacks VALUES (NULL, ?, ?)", (agent, shape))
        older = "SELECT id FROM attacks WHERE agent = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM attacks WHERE id IN ({older})", (agent, REMEMBERED))
