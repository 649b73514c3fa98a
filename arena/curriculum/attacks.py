"""The kinds of incident that each selfplay-triage attacker wrote last, against which its novelty is judged."""

from arena.curriculum import store

REMEMBERED = 16  # About half of all kinds.


def recent_shapes(curriculum: str, agent: str) -> list[str]:
    with store.transaction(curriculum) as db:
        return [shape for [shape] in db.execute("SELECT shape FROM attacks WHERE agent = ? ORDER BY id", (agent,))]


def remember_shape(curriculum: str, agent: str, shape: str) -> None:
    """Each kind takes one place, so that a batch of copies cannot push the others out."""
    with store.transaction(curriculum) as db:
        db.execute("REPLACE INTO attacks VALUES (NULL, ?, ?)", (agent, shape))
        older = "SELECT id FROM attacks WHERE agent = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM attacks WHERE id IN ({older})", (agent, REMEMBERED))
