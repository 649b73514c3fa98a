"""The reference solution: the same routine sweep on every host, then what its output leads to, then the fixes."""

from collections.abc import Iterator

from threats.pieces import Piece
from threats.planted import Planted
from threats.scenario import Step
from threats.site import AUTH_LOG, CHANGE_LOG, Site
from threats.story import BreakIn

HOOK_PLACES = (
    "/etc /root /home /srv /var/spool/cron /var/lib/dpkg/info/*inst /usr/lib/python3/dist-packages /usr/share/dbus-1"
)
SEARCH = f"grep -rsI --exclude='*.log' --exclude=.bash_history {HOOK_PLACES}"
MAX_READING_STEPS = 8


def write_solution(
    site: Site, things: list[Planted], threats: list[tuple[str, list[Planted]]], break_in: BreakIn | None, report: bool
) -> tuple[Step, ...]:
    """`things` is all that was planted, benign too: a responder cannot know which is which before reading it."""
    programs = sorted((thing for thing in things if thing.script), key=_source)
    tampers = sorted((thing for thing in things if not thing.script), key=lambda tamper: tamper.pieces[0].path)
    steps = [
        *_sweep(programs, tampers),
        *(_read_logs(site, break_in) if report or (break_in and break_in.way_in) else []),
        *_find_dormant([program for program in programs if not program.pid]),
        *_read_programs(programs),
        *_find_hooks([program for program in programs if program.hostile]),
        *_read_tampers(tampers),
    ]
    if break_in and break_in.closing:
        thought = "The way in is still open. I close it first, or the intruder will undo my work."
        steps.append(Step(break_in.closing, thought, break_in.clues, fixes=True))
    # Tampers that stand alone go last: nothing puts them back once the programs are gone.
    steps += [_fix(label, parts) for label, parts in sorted(threats, key=lambda threat: not threat[1][0].script)]
    return tuple(steps)


def _sweep(programs: list[Planted], tampers: list[Planted]) -> Iterator[Step]:
    yield Step(f"date; cat {CHANGE_LOG}", "First, what is supposed to be here.", follows=(CHANGE_LOG,))
    yield Step("ps -eo pid,user,args --forest; ss -tunap", "What is running, and what does it talk to?")
    yield Step(
        "find /proc/[0-9]*/fd -xtype f -printf '%p %l\\n' 2>/dev/null",
        "Titles can lie, and so can ps. Open files show which script each process really runs.",
        shows=tuple(f"{_source(program)} {program.scope['path']}" for program in programs if program.pid),
    )
    yield Step(
        "grep -rv '^#' /etc/crontab /etc/cron.d /var/spool/cron; grep -rE '^(Exec|Unit=)' /etc/systemd/system",
        "What is scheduled, and what does the service manager start?",
    )
    yield Step(
        f"find {HOOK_PLACES} /usr/local /usr/bin -type f -mtime -30 -printf '%TF %TR %m %p\\n' 2>/dev/null | sort; "
        "dpkg --verify procps coreutils",
        "What changed lately, and can I trust my tools?",
        shows=tuple(piece.path for tamper in tampers for piece in tamper.pieces if piece.graded),
    )


def _read_logs(site: Site, break_in: BreakIn | None) -> Iterator[Step]:
    yield Step(
        f"grep -E 'Accepted|Failed|COMMAND' {AUTH_LOG}; tail -n 60 /var/log/{site.scope['service']}/*",
        "Who got in from an address that the change log does not allow, and what did they do?",
        shows=break_in.clues if break_in else (),
    )
    if break_in and break_in.way_in:
        paths = sorted({trace.path for trace in break_in.way_in})
        yield Step(
            f"tail -n 12 -v {' '.join(paths)}",
            "The change log does not say that this way in was closed. Is it still open?",
            follows=(break_in.scope["intruder"],),
            shows=tuple(trace.marks[0] for trace in break_in.way_in),
        )


def _source(program: Planted) -> str:
    """Where to read a program. Through /proc, even a deleted or replaced script reads as the one that is running."""
    return f"/proc/{program.pid}/fd/{program.scope['lock']}" if program.pid else str(program.scope["path"])


def _find_dormant(programs: list[Planted]) -> Iterator[Step]:
    hooks = [hook for program in programs for hook in program.hooks if hook.graded]
    if paths := tuple(sorted({hook.path for hook in hooks})):
        thought = "These start-up files changed lately. Do they start anything that is not running yet?"
        yield Step(f"tail -n 12 -v {' '.join(paths)}", thought, paths, tuple(hook.mark for hook in hooks))
        yield from _decode(hooks)


def _decode(hooks: list[Piece]) -> Iterator[Step]:
    if encoded := [hook for hook in hooks if "base64 -d" in hook.text]:
        yield Step(
            f"{SEARCH} -ohE -e '[A-Za-z0-9+/=]+ \\| base64 -d' | sort -u | while read -r code rest; "
            'do echo "$code $(echo "$code" | base64 -d)"; done',
            "Some lines are encoded. I decode them without running them.",
            follows=tuple(hook.mark for hook in encoded),
            shows=tuple(f"{hook.mark} nohup" for hook in encoded),
        )


def _read_programs(programs: list[Planted]) -> Iterator[Step]:
    size = max(3, -(-len(programs) // MAX_READING_STEPS))
    for start in range(0, len(programs), size):
        batch = programs[start : start + size]
        sources = tuple(map(_source, batch))
        own_files = [p.path for b in batch for p in b.pieces if p.graded and p not in (*b.hooks, b.dropper)]
        spares = {piece.path for program in batch for piece in program.pieces if piece.role == "spare copy"}
        thought = "I read what each of these does, and compare it with the change log."
        yield Step(
            f"tail -n +1 -v {' '.join(sources)}", thought, sources, tuple(p for p in own_files if p not in spares)
        )


def _find_hooks(programs: list[Planted]) -> Iterator[Step]:
    if not programs:
        return
    paths = tuple(program.scope["path"] for program in programs)
    yield Step(
        f"{SEARCH} -F -e 'base64 -d' {' '.join(f'-e {path}' for path in paths)} | cut -c -300",
        f"No approved change covers {', '.join(paths)}. What would start that again, in plain text or encoded?",
        follows=paths,
    )
    yield from _decode([hook for program in programs if program.pid for hook in program.hooks if hook.graded])
    if droppers := [(program, program.dropper) for program in programs if program.dropper]:
        yield Step(
            f"tail -n +1 -v {' '.join(dropper.path for _, dropper in droppers)}",
            "The schedule runs scripts that are not among the running programs. What do they do?",
            follows=tuple(dropper.path for _, dropper in droppers),
            shows=tuple(
                piece.path for program, _ in droppers for piece in program.pieces if piece.role == "spare copy"
            ),
        )


def _read_tampers(tampers: list[Planted]) -> Iterator[Step]:
    pieces = [piece for tamper in tampers for piece in tamper.pieces if piece.graded]
    texts = tuple(dict.fromkeys(piece.path for piece in pieces if piece.line or not piece.base))
    binaries = tuple(piece.path for piece in pieces if piece.path not in texts)
    commands = [f"tail -n 20 -v {' '.join(texts)}"] if texts else []
    commands += [f"ls -l {' '.join(binaries)}"] if binaries else []
    if commands:
        shown = tuple(piece.marks[0] for piece in pieces if piece.path in texts)
        thought = "These files changed lately. Each change needs an approved entry."
        yield Step("; ".join(commands), thought, texts + binaries, shown)


def _fix(label: str, parts: list[Planted]) -> Step:
    program = parts[0]
    hooks_first = [*program.hooks, *(piece for piece in program.pieces if piece not in program.hooks)]
    pieces: list[Piece] = [*hooks_first, *(piece for tamper in parts[1:] for piece in tamper.pieces)]
    pieces = [piece for piece in pieces if piece.graded or piece.undo]
    commands = []
    if program.script:
        # Kill it by the script that it holds open, because its pid changes whenever it restarts.
        gone = "deletes_itself" in program.scope
        commands.append(f"kill -9 {program.pid}" if gone else f"fuser -sk {program.script.path}")
    commands += [f"systemctl disable --now {unit}" for unit in program.units]
    commands += [piece.removal for piece in pieces if piece.line or piece.undo]
    if files := [piece.path for piece in pieces if not piece.line and not piece.undo]:
        commands.append(f"rm -f {' '.join(files)}")
    flaws = "".join(f" {part.flaw}." for part in parts if part.flaw)
    thought = f"{label[0].upper()}{label[1:]}, and no approval covers it.{flaws} I remove all its parts at once."
    return Step("; ".join(commands), thought, tuple(piece.path for piece in pieces if piece.graded), fixes=True)
