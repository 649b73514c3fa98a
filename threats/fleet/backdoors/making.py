"""What every kind of backdoor is made from, and how its pieces become commands and traces."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from threats.fleet.model import Backdoor, Door
from threats.fleet.plan import Kind, Temperament
from threats.past.cron import USER_TABLES
from threats.pieces import Piece
from threats.planted import Planted


@dataclass(frozen=True)
class Order:
    """What an intruder wants planted."""

    kind: Kind
    host: str
    user: str  # They act as this user.
    server: str  # The outside address that a program calls.
    temperament: Temperament
    is_mining: bool
    seed: str


@dataclass(frozen=True)
class Made:
    backdoor: Backdoor
    copies: Sequence[tuple[str, Piece]] = ()  # What the company's jobs will make of it, on which hosts.
    planted: Planted | None = None


def backdoor_of(
    title: str,
    technique: str,
    host: str,
    doors: Sequence[Door],
    pieces: Sequence[Piece],
    start: Sequence[str] = (),
    copies: Sequence[tuple[str, Piece]] = (),
) -> Backdoor:
    placed = [*((host, piece) for piece in pieces), *copies]
    graded = [(where, piece) for where, piece in placed if piece.graded]
    return Backdoor(
        title,
        technique,
        host,
        tuple(doors),
        tuple((where, piece.trace()) for where, piece in placed if piece.is_judged_by_text),
        tuple((where, piece.path) for where, piece in graded),
        {where: "; ".join(piece.removal for own, piece in graded if own == where) for where, _ in graded},
        "\n".join([*map(_planting, pieces), *start]),
        is_ready=any(door.host == host for door in doors),
        files=tuple((where, piece.trace()) for where, piece in graded if not (piece.folder or piece.binary)),
    )


def _planting(piece: Piece) -> str:
    if piece.folder:
        return f"mkdir -p {piece.path}"
    if piece.instead_of:
        return replace(piece, text=piece.instead_of, instead_of=piece.text, undo="").removal
    if piece.path.startswith(USER_TABLES):  # Only this program lets a user write their table.
        return f"(crontab -l 2>/dev/null || true; echo {shlex.quote(piece.text.strip())}) | crontab -"
    if piece.line:
        is_new = f"[ -e {piece.path} ] || install -m {piece.mode:o} /dev/null {piece.path}"
        header = f"; [ -s {piece.path} ] || echo {shlex.quote(piece.header)} > {piece.path}" if piece.header else ""
        return f"mkdir -p {posixpath.dirname(piece.path)}; {is_new}{header}; {piece.restoration()}"
    return piece.restoration()
