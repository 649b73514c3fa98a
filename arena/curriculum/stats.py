"""How a curriculum stands. It holds no genome, which could help an agent with a running episode."""

import sqlite3
from contextlib import closing
from importlib import resources

from pydantic import BaseModel, Field

from arena.curriculum import store
from arena.curriculum.population import DEFAULT_NAME, WINDOW, Curriculum, open_curriculum
from arena.errors import BadInput
from arena.tracks.adaptive import breeding
from arena.tracks.adaptive.breeding import Tracks
from arena.wire import CurriculumName, Request

MOST_AGENTS, MOST_POINTS = 20, 200


class Generation(BaseModel):
    number: int
    results_before: int
    mean_rating: float
    diversity: float = Field(description="The mean share of traits that two genomes do not have in common.")
    techniques: int


class Point(BaseModel):
    results: int = Field(description="The curriculum's, so far.")
    rating: float
    success: float = Field(description=f"Over the agent's last {WINDOW} episodes.")


class AgentStats(BaseModel):
    name: str
    episodes: int
    rating: float
    success: float = Field(description=f"Over its last {WINDOW} episodes.")
    history: list[Point]


class Stats(BaseModel):
    curriculum: str
    track: Tracks
    uniform: bool
    generation: int
    results: int
    population: int
    possible_techniques: int
    generations: list[Generation] = Field(description=f"About {MOST_POINTS} at most, evenly spaced, and the latest.")
    agents: list[AgentStats] = Field(description=f"The {MOST_AGENTS} that played last.")


class _Named(Request):
    curriculum: CurriculumName


def start_or_breed(name: str, track: Tracks | None = None, *, uniform: bool = False) -> Stats:
    name = _Named.parse({"curriculum": name}).curriculum
    with open_curriculum(name, track, uniform=uniform) as curriculum:
        if not curriculum.is_new:
            curriculum.evolve()
        return _stats_of(curriculum)


def read_stats(name: str) -> Stats:
    name = _Named.parse({"curriculum": name}).curriculum
    if name not in (known := store.names()):
        if name != DEFAULT_NAME:
            raise BadInput(f"There is no curriculum {name}. Choose from: {', '.join(known[:50]) or DEFAULT_NAME}.")
        with closing(sqlite3.connect(":memory:")) as db:  # As it would begin, since looking must not make a file.
            db.executescript((resources.files("arena.curriculum") / "schema.sql").read_text())
            return _stats_of(Curriculum(db, name, "both", uniform=False))
    with open_curriculum(name) as curriculum:
        stats = _stats_of(curriculum)
        curriculum.db.rollback()  # Looking at one that has not begun must not fix its settings.
    return stats


def _stats_of(curriculum: Curriculum) -> Stats:
    db, last = curriculum.db, curriculum.generation
    rows = db.execute("SELECT * FROM generations WHERE number % ? = 0 OR number = ?", (1 + last // MOST_POINTS, last))
    generations = [Generation(**dict(zip(Generation.model_fields, row, strict=True))) for row in rows]
    agents = db.execute("SELECT name FROM agents ORDER BY last_result DESC LIMIT ?", (MOST_AGENTS,)).fetchall()
    return Stats(
        curriculum=curriculum.name,
        track=curriculum.track,
        uniform=curriculum.uniform,
        generation=last,
        results=curriculum.results,
        population=breeding.POPULATION,
        possible_techniques=len(breeding.techniques_of(curriculum.track)),
        generations=generations,
        agents=[_agent(curriculum, name) for [name] in sorted(agents)],
    )


def _agent(curriculum: Curriculum, name: str) -> AgentStats:
    games = curriculum.rating_of(name).games
    query = "SELECT id, rating, success FROM results WHERE agent = ? AND games = ?"
    rows = [curriculum.db.execute(query, (name, at)).fetchone() for at in range(games, 0, -1 - games // MOST_POINTS)]
    history = [Point(results=results, rating=rating, success=success) for results, rating, success in reversed(rows)]
    return AgentStats(
        name=name, episodes=games, rating=history[-1].rating, success=history[-1].success, history=history
    )
