"""A named curriculum: it matches agents with genomes, rates both by the results, and breeds."""

import json
import random
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import lru_cache
from statistics import fmean
from typing import Any

from pydantic import TypeAdapter

from arena.curriculum import store
from arena.errors import BadInput
from arena.tracks.adaptive import Evolved, breeding, elo
from arena.tracks.adaptive.breeding import Bred, Member, Tracks
from arena.tracks.adaptive.elo import Rating, Traits
from threats.genomes import Genome

DEFAULT_NAME = "default"
# A generation ends at the first of these, so that a group's many rollouts of one case do not hurry it.
CASES_PER_GENERATION, RESULTS_PER_GENERATION = 32, 256
MATCH_SHARPNESS = 4
ARCHIVE = 200
DRAW_KEPT_FOR = 2  # Generations after its own.
WINDOW = 100  # The episodes that an agent's success is taken over.
_BRED: TypeAdapter[Bred] = TypeAdapter(Bred)


@contextmanager
def open_curriculum(name: str, track: Tracks | None = None, *, uniform: bool = False) -> Iterator["Curriculum"]:
    """For one transaction. It is made if it is new, and `track` and `uniform` are then fixed."""
    with store.transaction(name) as db:
        curriculum = Curriculum(db, name, track or "both", uniform=uniform)
        if track not in (None, curriculum.track) or uniform > curriculum.uniform:
            raise BadInput(f"The curriculum {name} exists, with other settings. Leave them out, or choose a new name.")
        yield curriculum


class Curriculum:
    def __init__(self, db: sqlite3.Connection, name: str, track: Tracks, *, uniform: bool) -> None:
        self.db, self.name = db, name
        settings = db.execute("SELECT track, uniform FROM settings").fetchone()
        self.is_new = not settings
        self.track: Tracks = settings[0] if settings else track
        self.uniform = bool(settings[1]) if settings else uniform  # A control, which draws any genome alike.
        self.generation: int = self._value("SELECT coalesce(max(number), -1) FROM generations")
        if self.is_new:
            db.execute("INSERT INTO settings VALUES (?, ?, ?)", (track, uniform, Evolved.version))
            self._install(breeding.first_generation(self._chance("first"), track))

    @property
    def results(self) -> int:
        return int(self._value("SELECT coalesce(max(id), 0) FROM results"))

    def draw(self, agent: str, seed: int) -> dict[str, Any]:
        """A genome that the agent should solve about half the time."""
        genome_id = self._value("SELECT genome FROM draws WHERE agent = ? AND seed = ?", agent, seed)
        if genome_id is None:
            genome_id = self._choose(agent, self._chance(f"draw {seed}"))
            self.db.execute("INSERT INTO draws VALUES (?, ?, ?, ?)", (agent, seed, genome_id, self.generation))
        return dict(json.loads(self._value("SELECT genes FROM genomes WHERE id = ?", genome_id)))

    def find(self, genome: Genome) -> int:
        if (found := self._value("SELECT id FROM genomes WHERE genes = ?", genome.model_dump_json())) is None:
            raise BadInput(f"That genome is not from the curriculum {self.name}. Leave out curriculum to play it.")
        return int(found)

    def record(self, agent: str, genome_id: int, seed: int, *, solved: bool) -> None:
        db = self.db
        [member], traits, mine = self._members("id = ?", genome_id), self._traits(), self.rating_of(agent)
        surprise = solved - elo.chance(mine.value, member.difficulty(traits))
        mine, theirs = mine.moved(surprise, elo.AGENT), member.rating.moved(-surprise, elo.GENOME)
        learnt = traits.after(member.traits, -surprise)
        db.executemany("REPLACE INTO traits VALUES (?, ?, ?)", [(name, *astuple(learnt[name])) for name in learnt])
        db.execute("UPDATE genomes SET rating = ?, games = ? WHERE id = ?", (theirs.value, theirs.games, genome_id))
        earlier = db.execute("SELECT solved FROM results WHERE agent = ? AND games > ?", (agent, mine.games - WINDOW))
        after = (mine.games, mine.value, fmean([solved, *(each for [each] in earlier)]))
        db.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (agent, genome_id, seed, solved, *after))
        db.execute("REPLACE INTO agents VALUES (?, ?, ?, ?)", (agent, mine.value, mine.games, self.results))

    @property
    def is_due(self) -> bool:
        before = self._value("SELECT results_before FROM generations WHERE number = ?", self.generation)
        cases = self._value("SELECT count(DISTINCT seed) FROM results WHERE id > ?", before)
        return bool(cases >= CASES_PER_GENERATION or self.results - before >= RESULTS_PER_GENERATION)

    def evolve(self) -> None:
        """For those who played the last results, each by their share of them."""
        latest = "SELECT agent FROM results ORDER BY id DESC LIMIT ?"
        players = [name for [name] in self.db.execute(latest, (CASES_PER_GENERATION,))]
        agents = [self.rating_of(name).value for name in players] or [elo.START]
        archive = self._members("generation < ? ORDER BY generation DESC, id LIMIT ?", self.generation, ARCHIVE)
        rng = self._chance("breed")
        if self.uniform:
            self._install(breeding.first_generation(rng, self.track))
        else:
            self._install(breeding.next_generation(self.members(), archive, agents, self._traits(), rng))
        self.db.execute("DELETE FROM draws WHERE generation < ?", (self.generation - DRAW_KEPT_FOR,))

    def members(self) -> list[Member]:
        return self._members("generation = ? ORDER BY id", self.generation)

    def rating_of(self, agent: str) -> Rating:
        """A newcomer starts level with the population."""
        known = self.db.execute("SELECT rating, games FROM agents WHERE name = ?", (agent,)).fetchone()
        level = "SELECT mean_rating FROM generations WHERE number = ?"
        return Rating(*known) if known else Rating(self._value(level, self.generation))

    def _choose(self, agent: str, rng: random.Random) -> int:
        members, traits, mine = self.members(), self._traits(), self.rating_of(agent).value
        weights = [
            elo.fitness(elo.chance(mine, each.difficulty(traits))) ** MATCH_SHARPNESS + 1e-12 for each in members
        ]
        return self.find(rng.choices(members, None if self.uniform else weights)[0].genome)

    def _traits(self) -> Traits:
        return Traits(
            {name: Rating(*rest) for name, *rest in self.db.execute("SELECT name, rating, games FROM traits")}
        )

    def _install(self, members: list[Member]) -> None:
        """A genome that is bred again keeps the rating that it has earned."""
        self.generation += 1
        self.db.executemany(
            "INSERT INTO genomes VALUES (NULL, ?, ?, ?, ?) "
            "ON CONFLICT (genes) DO UPDATE SET generation = excluded.generation",
            [
                (each.genome.model_dump_json(), each.rating.value, each.rating.games, self.generation)
                for each in members
            ],
        )
        traits = self._traits()
        facts = (
            fmean(each.difficulty(traits) for each in self.members()),
            breeding.diversity(members),
            len({technique for each in members for technique in each.techniques}),
        )
        self.db.execute("INSERT INTO generations VALUES (?, ?, ?, ?, ?)", (self.generation, self.results, *facts))

    def _members(self, where: str, *values: object) -> list[Member]:
        rows = self.db.execute(f"SELECT genes, rating, games FROM genomes WHERE {where}", values)
        return [Member(_read(genes), Rating(rating, games)) for genes, rating, games in rows]

    def _chance(self, purpose: str) -> random.Random:
        return random.Random(f"{self.name} {self.generation} {purpose}")

    def _value(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None


@lru_cache(maxsize=4096)
def _read(genes: str) -> Bred:
    return _BRED.validate_json(genes)
