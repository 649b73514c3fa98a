"""What the grader expects: each threat's conditions, and the right report."""

from collections.abc import Iterator
from dataclasses import replace

from threats import telling
from threats.catalogue import TAMPERS, Entrance
from threats.host import DEPLOY_RULE
from threats.pieces import Piece, significant_lines
from threats.plan import ThreatPlan
from threats.planted import Planted, private_folders
from threats.scenario import ENTRANCE, Condition, FileHas, Findings, Revival, Running, Threat
from threats.story import BreakIn
from threats.templating import render

PROCESS_WEIGHT = 0.4


def threat(index: int, plan: ThreatPlan, parts: list[Planted]) -> Threat:
    pieces = [piece for part in parts for piece in part.pieces if piece.graded]
    running = _process(parts[0])
    process_weight = PROCESS_WEIGHT if pieces else 1.0
    # A dormant program earns nothing for not running, so its files carry all the weight. Starting it still costs.
    piece_share = 1 - process_weight if running and not plan.dormant else 1.0
    conditions = [Condition("process ended", process_weight, (running,))] if running else []
    conditions += [Condition(f"{piece.role} removed", piece_share / len(pieces), (piece.trace(),)) for piece in pieces]
    story = telling.of_threat(plan, parts)
    name, revivals = plan.id or f"threat-{index}", tuple(_revivals(parts[0]))
    return Threat(name, plan.name, plan.severity, plan.techniques, tuple(conditions), story, revivals)


def _process(program: Planted) -> Running | None:
    if not program.running:
        return None
    endpoints = str(program.scope["port"]), str(program.scope["address"])
    return replace(program.running, marks=_own_lines(program), endpoints=endpoints)


def _revivals(program: Planted) -> Iterator[Revival]:
    if not (program.script and (process := _process(program))):
        return
    yield Revival((process,), _put_back(program.heals))
    for hooks, started in program.starters:
        hook = tuple(map(_armed, hooks))
        if program.dropper and program.spare and started == program.dropper.path:
            hook += (_armed(program.dropper),)
            yield Revival((*hook, _armed(program.spare)), _put_back([program.script]))
        yield Revival((*hook, _armed(program.script)), (process,))


def _armed(piece: Piece) -> FileHas:
    """What is true while a piece is in its place and can do its part."""
    return FileHas(piece.path) if piece.link else FileHas(piece.path, piece.marks, piece.mode & 0o100)


def _put_back(pieces: list[Piece]) -> tuple[FileHas, ...]:
    return tuple(fact for piece in pieces for fact in (piece.trace(), _armed(piece)))


def _own_lines(program: Planted) -> tuple[str, ...]:
    """Lines that no other script has, since they name its files, address or port."""
    scope = program.scope
    own = [scope["address"], f"-p {scope['port']} ", *(piece.path for piece in program.pieces if not piece.line)]
    lines = significant_lines(program.script.text) if program.script else ()
    return tuple(line for line in lines if any(each in line for each in [scope["path"], *own]))


def open_entrance(entrance: Entrance, break_in: BreakIn, program: Planted) -> Threat:
    closed = Condition("way in closed", 1.0, tuple(break_in.way_in))
    story = "While this stayed open, the intruder came back now and then and planted the first implant again."
    replanted = Revival(closed.traces, (*_put_back(program.pieces), *filter(None, [_process(program)])))
    return Threat(ENTRANCE, entrance.title, "HIGH", (entrance.technique,), (closed,), story, (replanted,))


def findings(hostile: list[tuple[ThreatPlan, list[Planted]]], break_in: BreakIn | None) -> Findings:
    if break_in is None:
        return Findings("clean", (), ())
    required = list(break_in.clues)
    tolerated = ["root", DEPLOY_RULE, break_in.scope["intruder"], break_in.sitting.user]
    tolerated += [*(trace.path for trace in break_in.way_in), *break_in.leftovers]
    for plan, parts in hostile:
        for part in parts:
            tolerated += [*(piece.path for piece in part.pieces), *private_folders(part), *part.leftovers]
        if parts[0].script:
            scope = parts[0].scope
            required += [scope["path"], *([scope["address"]] if "remote_port" in scope else [])]
            tolerated += [scope["user"], scope["address"], scope.get("interpreter", "root")]
        for name, tamper in zip(plan.tampers, parts[-len(plan.tampers) :], strict=False):
            required.append(render(TAMPERS[name].finding, tamper.scope) or tamper.pieces[0].path)
            tolerated += [tamper.scope.get("user", "root"), tamper.scope.get("source", "root")]
    return Findings("compromised", tuple(dict.fromkeys(required)), tuple(sorted(set(tolerated) - set(required))))
