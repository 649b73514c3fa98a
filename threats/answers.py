"""What the grader expects: each threat's conditions, and the right report."""

from collections.abc import Iterator
from dataclasses import replace

from threats import telling
from threats.attempts import PASSERS_BY
from threats.host import DEPLOY_RULE
from threats.intrusion import Intrusion, replanted
from threats.pieces import Piece, significant_lines
from threats.plan import Plan, ThreatPlan
from threats.planted import Planted, private_folders
from threats.scenario import ENTRANCE, Condition, Fact, FileHas, Findings, Revival, Running, Threat
from threats.site import CHANGE_LOG, Site

PROCESS_WEIGHT = 0.4


def threats(plan: Plan, intrusions: list[Intrusion]) -> tuple[Threat, ...]:
    planted = {id(threat): parts for each in intrusions for threat, parts in each.threats}
    found = [_threat(number, each, planted[id(each)]) for number, each in enumerate(plan.threats, 1) if planted]
    ways = [_open_entrance(number, each) for number, each in enumerate(intrusions, 1) if each.is_open and each.ways_in]
    return (*found, *ways)


def _threat(number: int, plan: ThreatPlan, parts: list[Planted]) -> Threat:
    goals = [goal for part in parts for goal in (*_leftovers(part), *part.doors)]
    running = _process(parts[0])
    process_weight = PROCESS_WEIGHT if goals else 1.0
    # A dormant program earns nothing for not running, so its files carry all the weight. Starting it still costs.
    share = 1 - process_weight if running and not plan.dormant else 1.0
    conditions = [Condition("process ended", process_weight, (running,))] if running else []
    conditions += [Condition(name, share / len(goals), (trace,)) for name, trace in goals]
    story, revivals = telling.of_threat(plan, parts), tuple(_revivals(parts))
    name = plan.id or f"threat-{number}"
    return Threat(name, plan.name, plan.severity, plan.techniques, tuple(conditions), story, revivals)


def _leftovers(part: Planted) -> Iterator[tuple[str, Fact]]:
    return ((f"{piece.role} removed", piece.trace()) for piece in part.pieces if piece.is_judged_by_text)


def _process(program: Planted) -> Running | None:
    if not program.running:
        return None
    endpoints = str(program.scope["port"]), str(program.scope["address"])
    return replace(program.running, marks=_own_lines(program), endpoints=endpoints)


def _revivals(parts: list[Planted]) -> Iterator[Revival]:
    program = parts[0]
    if not (program.script and (process := _process(program))):
        return
    reopened = [part for part in parts[1:] if any(piece.opens and piece in program.heals for piece in part.pieces)]
    yield Revival((process,), (*_put_back(program.heals), *(fact for part in reopened for _, fact in part.doors)))
    bodies = {piece.path: piece for piece in program.copies}
    for hooks, started in program.starters:
        hook = tuple(_armed(piece) for piece in hooks if not piece.opens)
        if program.dropper and program.spare and started == program.dropper.path:
            hook += (_armed(program.dropper),)
            yield Revival((*hook, _armed(program.spare)), _put_back([program.script]))
        yield Revival((*hook, _armed(bodies.get(started, program.script))), (process,))


def _armed(piece: Piece) -> FileHas:
    """What is true while a piece is in its place and can do its part."""
    if piece.link:
        return FileHas(piece.path)
    return FileHas(piece.path, piece.marks, piece.mode & 0o100, in_comments=piece.binary)


def _put_back(pieces: list[Piece]) -> tuple[FileHas, ...]:
    return tuple(fact for piece in pieces for fact in (piece.trace(), _armed(piece)))


def _own_lines(program: Planted) -> tuple[str, ...]:
    """Lines that no other script has, since they name its files, address or port."""
    assert program.script
    if program.script.binary:
        return program.script.marks
    scope = program.scope
    own = [scope["address"], f"-p {scope['port']} ", *(piece.path for piece in program.pieces if not piece.line)]
    lines = significant_lines(program.script.text)
    return tuple(line for line in lines if any(each in line for each in [scope["path"], *own]))


def _open_entrance(number: int, intrusion: Intrusion) -> Threat:
    entrance, ways, pieces = intrusion.entrance, intrusion.ways_in, replanted(intrusion)
    leftovers = [Condition(name, 1.0, (trace,)) for name, trace in _leftovers(intrusion.way) if intrusion.way.doors]
    conditions = tuple(replace(each, weight=1 / (len(ways) + len(leftovers))) for each in (*ways, *leftovers))
    process = _process(intrusion.threats[0][1][0])
    story = "While this stayed open, the intruder came back now and then"
    story += " and planted their first program again." if pieces else "."
    back: tuple[Fact, ...] = (*_put_back(pieces), *([process] if pieces and process else []))
    revivals = tuple(Revival(way.traces, back) for way in ways)
    name = ENTRANCE if number == 1 else f"{ENTRANCE}-{number}"
    return Threat(name, entrance.title, "HIGH", (entrance.technique,), conditions, story, revivals)


def shows_its_peer(part: Planted) -> bool:
    """A compiled program's address can be seen only while it is connected."""
    if part.script is None or "remote_port" not in part.scope:
        return False
    return not part.script.binary or bool(part.pid and "delay_s" not in part.scope)


def findings(site: Site, intrusions: list[Intrusion]) -> Findings:
    if not intrusions:
        return Findings("clean", (), ())
    required: list[str] = []
    tolerated = ["root", DEPLOY_RULE, CHANGE_LOG, f"{PASSERS_BY}??"]
    for intrusion in intrusions:
        required += intrusion.clues
        tolerated += [intrusion.address, intrusion.account]
        tolerated += [trace.path for way in intrusion.ways_in for trace in way.traces if isinstance(trace, FileHas)]
        for part in [intrusion.way, *(part for _, parts in intrusion.threats for part in parts)]:
            scope = part.scope
            required += filter(None, [part.finding, scope["address"] if shows_its_peer(part) else ""])
            tolerated += [*(piece.path for piece in part.pieces), *private_folders(part), *part.mentions]
            tolerated += [scope[name] for name in ("user", "address", "interpreter", "source") if name in scope]
    return Findings("compromised", tuple(dict.fromkeys(required)), tuple(sorted(set(tolerated) - set(required))))
