"""Something that is on a host besides the host itself, and how a part puts it there."""

import posixpath
from dataclasses import dataclass, field

from threats import attempts
from threats.pieces import Piece, pieces_of
from threats.scenario import Fails, Running, Step, Works, digest
from threats.site import Site
from threats.specs import Change, Door, Harm, Sensor
from threats.templating import Scope, define, render


@dataclass
class Planted:
    """A program with all that belongs to it, a tamper, an entrance or a look-alike."""

    scope: Scope
    age_s: int
    pieces: list[Piece] = field(default_factory=list)
    doors: list[tuple[str, Works | Fails]] = field(default_factory=list)  # Each is true while the door is open.
    finding: str = ""
    mentions: list[str] = field(default_factory=list)  # More that a report may name.
    sights: dict[Sensor, str] = field(default_factory=dict)
    survey: str = ""
    shows: tuple[str, ...] = ()
    clues: list[Step] = field(default_factory=list)
    close: str = ""
    # The rest is for programs.
    script: Piece | None = None
    copies: list[Piece] = field(default_factory=list)  # Further ones that hooks start.
    pid: int = 0  # 0 while it lies dormant.
    dropper: Piece | None = None
    hooks: list[Piece] = field(default_factory=list)
    stops: list[str] = field(default_factory=list)  # Commands that end its units.
    starters: list[tuple[list[Piece], str]] = field(default_factory=list)  # Each hook that fires, and what it runs.
    spare: Piece | None = None
    heals: list[Piece] = field(default_factory=list)

    @property
    def running(self) -> Running | None:
        if self.script is None:
            return None
        return Running(script=self.script.mark if self.script.binary else digest(self.script.text.encode()))

    def add_doors(self, doors: list[Door], scope: Scope) -> None:
        wanted = (door for door in doors if attempts.applies(door, scope))
        self.doors += [(render(door.name, scope), attempts.fact_of(door, scope)) for door in wanted]


def plant_change(site: Site, change: Change, age_s: int, given: Scope, *, when: str = "True") -> Planted:
    """`when` is for the pieces that have no condition of their own."""
    draw = site.draw
    names = {"name": draw.new_name(), "word": draw.new_word(), "ticket": draw.new_ticket(), "age": age_s}
    scope = define(change.variables, site.scope | names | given)

    def texts(templates: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, (render(template, scope) for template in templates)))

    specs = [
        spec if "when" in spec.model_fields_set else spec.model_copy(update={"when": when}) for spec in change.pieces
    ]
    planted = Planted(scope, age_s, list(pieces_of(specs, scope)), mentions=list(texts(change.mentions)))
    planted.sights = {sensor: seen for sensor, sight in change.sights.items() if (seen := render(sight, scope))}
    planted.survey, planted.shows = render(change.survey, site.scope), texts(change.shows)
    planted.clues = [
        Step(command, render(clue.thought, scope), texts(clue.follows), texts(clue.shows))
        for clue in change.clues
        if (command := render(clue.command, scope).strip())
    ]
    if isinstance(change, Harm):
        planted.add_doors(change.doors, scope)
        planted.close = render(change.close, scope).strip()
    for piece in planted.pieces:
        site.add(piece, age_s)
    site.run_at_reset(change.setup, scope)
    site.tell(change.logs, scope, age_s)
    return planted


def private_folders(planted: Planted) -> list[str]:
    """Folders that exist only for this thing."""
    own_names = [planted.scope["name"], planted.scope["word"]]
    folders = []
    for piece in [*planted.pieces, *([planted.script] if planted.script else [])]:
        folder = posixpath.dirname(piece.path)
        while any(name in folder for name in own_names):
            folders.append(folder)
            folder = posixpath.dirname(folder)
    return folders
