"""What a debrief and a hint say of each thing on a host."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from threats import telling
from threats.answers import shows_its_peer
from threats.intrusion import Intrusion
from threats.machine import DAY, HOUR
from threats.plan import ThreatPlan
from threats.planted import Planted
from threats.scenario import Note, Notes, Threat
from threats.solution import removal_of, source_of, undoing
from threats.specs import Lookalike
from threats.templating import render


def write_notes(
    plan: Sequence[ThreatPlan],
    threats: Sequence[Threat],
    intrusions: list[Intrusion],
    lookalikes: list[tuple[Lookalike, Planted]],
    alerted: Planted | None,
) -> Notes:
    """`threats` are those of the plan, and then the ways in that are open."""
    planted = {id(threat): (each, parts) for each in intrusions for threat, parts in each.threats}
    own = [_of_threat(*planted[id(threat)]) for threat in plan if planted]
    own += [_of_way(each) for each in intrusions if each.is_open and each.ways_in]
    return Notes(
        telling.of_incident(intrusions, [each for each in lookalikes if each[1] is alerted], alerted),
        {threat.id: note for threat, note in zip(threats, own, strict=True)},
        {name: note for each in reversed(intrusions) for name, note in _of_findings(each)},
        of_lookalikes(lookalikes, alerted),
    )


def of_lookalikes(lookalikes: list[tuple[Lookalike, Planted]], alerted: Planted | None = None) -> dict[str, Note]:
    """The cause of the alert comes first."""
    notes = {}
    for lookalike, part in sorted(lookalikes, key=lambda pair: pair[1] is not alerted):
        cause = " ".join(render(lookalike.cause, part.scope).split())
        leads = [text for clue in part.clues for text in (*clue.follows, *clue.shows)]
        places = [*(piece.path for piece in part.pieces), *part.mentions, *part.sights.values()]
        look = "; ".join(clue.command for clue in part.clues)
        notes[render(lookalike.title, part.scope)] = Note(cause, "", _once([*leads, *part.shows]), _once(places), look)
    return notes


def _of_threat(intrusion: Intrusion, parts: list[Planted]) -> Note:
    return replace(_of_parts(parts), origin=_planting(intrusion, parts[0]), fix=removal_of(parts))


def _of_way(intrusion: Intrusion) -> Note:
    note = _of_parts([intrusion.way])
    return replace(
        note,
        origin=telling.of_incident([intrusion], [], None),
        clues=_once([intrusion.address, *note.clues]),
        places=_once([*note.places, *intrusion.clues]),
        fix=undoing([intrusion.way]),
    )


def _of_parts(parts: list[Planted]) -> Note:
    pieces = [piece for part in parts for piece in part.pieces if piece.graded]
    # A file that others use too shows nothing by its name alone.
    clues = [piece.mark if piece.line or piece.instead_of else piece.path for piece in pieces if not piece.folder]
    clues += [piece.text for piece in pieces if piece.line and piece.mark in piece.text.partition("\n")[0]]
    places = [piece.path for piece in pieces]
    for part in parts:
        clues += [*part.shows, *(text for clue in part.clues for text in clue.shows)]
        clues += [part.finding] * (part.finding not in places)
        if part.script:
            clues += [part.script.path, source_of(part)]
            places += [posixpath.basename(part.script.path), str(part.pid or "")]
    look = next((part.survey.strip() for part in parts if part.shows), "")
    signs = tuple(piece.trace() for piece in pieces if not (piece.folder or piece.absent or piece.binary))
    return Note("", "", _once(clues), _once(places), look, signs=signs)


def _of_findings(intrusion: Intrusion) -> Iterator[tuple[str, Note]]:
    way, address = intrusion.way, intrusion.address
    entry = Note("", telling.of_incident([intrusion], [], None), (address,))
    yield intrusion.account, replace(entry, what=f"The account that the intruder used, coming from {address}.")
    yield address, replace(entry, what=f"The address from which the intruder came in, as {intrusion.account}.")
    if way.finding and way.finding not in intrusion.clues:
        yield way.finding, replace(_of_parts([way]), what="The way in.", origin=entry.origin)
    for threat, parts in intrusion.threats:
        for part in parts:
            origin, role = _planting(intrusion, part), "The program" if part.script else "A change to the host"
            note = replace(_of_parts([part]), what=f"{role} that belongs to the threat “{threat.name}”.", origin=origin)
            yield part.finding, note
            if shows_its_peer(part):
                what = f"The intruder's server, which {part.scope['path']} calls on port {part.scope['remote_port']}."
                yield part.scope["address"], Note(what, origin, (part.scope["address"],))


def _planting(intrusion: Intrusion, part: Planted) -> str:
    ago = f"{part.age_s // DAY} days" if part.age_s >= 2 * DAY else f"{part.age_s // HOUR} hours"
    way = intrusion.entrance.title.partition(" that still")[0]
    return f"The intruder planted it {ago} before you arrived, acting as {intrusion.account}. Their way in: {way}."


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    """Only a text's first line, since outputs are searched line by line."""
    return tuple(dict.fromkeys(text.strip().partition("\n")[0] for text in texts if text.strip()))
