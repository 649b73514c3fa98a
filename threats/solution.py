"""The reference solution: the same routine sweep on every host of a kind, what its output leads to, and the fixes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from threats.catalogue import ENTRANCES, TAMPERS
from threats.intrusion import Intrusion
from threats.pieces import Piece
from threats.planted import Planted
from threats.scenario import Step
from threats.site import AUTH_LOG, CHANGE_LOG, SYSLOG, Site
from threats.specs import Change, Host
from threats.templating import render

HOOK_PLACES = "/etc /root /home /srv /var/spool/cron /var/lib/dpkg/info/*inst /usr/lib/python3/dist-packages/*.pth"
SEARCH = f"grep -rsI --exclude='*.log' --exclude=.bash_history {HOOK_PLACES} /usr/share/dbus-1"
PLACES = (
    "/etc /root /home /srv /opt /tmp /dev/shm /var/{tmp,spool,cache,lib} /usr/{bin,sbin,libexec,local,games} "
    "/usr/lib/{*.so,systemd,python3/dist-packages/*.pth} /usr/share/dbus-1"
)
ALWAYS_CHANGING = ("/var/lib/postgresql", "/var/lib/php", "/var/lib/nginx", "/etc/.git")
PER_STEP = 3
# A small model learns from these transcripts, so routine commands and each line's pids and ports are left out.
SHORTER = (
    r"/bin.(tail|du|ss|apt-get|systemctl status) /d; s/:[0-9.]+\+\S+ \S+ \S+//; s/ port \S+|(TTY|PWD)=.*COMMAND=//"
)

UNDATED = r'/" 40[0-9] /d; s/ - - \[[^]]*\]| HTTP.*//g; s/^[0-9-]{10}[T ][0-9:.+]+ //'


def write_solution(site: Site, host: Host, intrusions: list[Intrusion], honest: list[Planted]) -> tuple[Step, ...]:
    threats = [(threat.name, parts) for each in intrusions for threat, parts in each.threats]
    hostile = [part for _, parts in threats for part in parts]
    programs = [part for part in hostile if part.script]
    changes = [*(part for part in hostile if not part.script), *(each.way for each in intrusions if each.is_open)]
    told = [*hostile, *(each.way for each in intrusions), *honest]
    bulk = [render(folder, site.scope) for folder in host.bulk]
    steps = [
        *_sweep(programs, [*programs, *changes], bulk),
        _read_logs(site, intrusions),
        *_survey(site, host, told),
        *_read_programs(programs),
        *_find_hooks(programs),
        *_read_changes(changes, bulk),
        *_in_batches(_if_logged(site, clue) for part in told for clue in part.clues),
    ]
    for each in intrusions:
        if each.is_open and (closing := undoing([each.way])):
            thought = "This way in is still open. I close it first, or the intruder will undo my work."
            steps.append(Step(closing, thought, each.clues, fixes=True))
    # Tampers that stand alone go last: nothing puts them back once the programs are gone.
    steps += [_fix(label, parts) for label, parts in sorted(threats, key=lambda threat: not threat[1][0].script)]
    return tuple(steps)


def _sweep(programs: list[Planted], hostile: list[Planted], bulk: list[str]) -> Iterator[Step]:
    yield Step(
        f"date; cat {CHANGE_LOG}; ps -eo pid,ppid,user,args --forest; ss -tunap",
        "What do the notes say, what is running, and what does it talk to?",
        follows=(CHANGE_LOG,),
    )
    yield Step(
        "find /proc/[0-9]*/{exe,fd} -xtype f -printf '%p %l\\n' 2>/dev/null | grep -vE ' /var/(log|lib/postgresql)/'",
        "Titles can lie, and so can ps. /proc shows which program or script each process really runs.",
        shows=tuple(source_of(program) for program in programs if program.pid),
    )
    yield Step(
        "grep -rvE '^(#|[A-Z]+=|$)|run-parts|e2scrub' /etc/crontab /etc/cron.d /var/spool/cron; "
        "grep -rE '^(Exec|Unit=)' /etc/systemd/system",
        "What is scheduled, and what does the service manager start?",
    )
    skipped = " -o ".join(f"-path {folder}" for folder in [*ALWAYS_CHANGING, *bulk])
    yield Step(
        f"find {PLACES} \\( {skipped} \\) -prune -o -type f -ctime -30 -printf '%CF %CR %m %u %p\\n' 2>/dev/null "
        "| sort; dpkg --verify procps curl wget",
        "What changed lately, by the change time, which `touch` cannot set? And can I trust my tools?",
        shows=tuple(piece.path for part in hostile for piece in _evident(part, bulk)),
    )


def _evident(part: Planted, bulk: list[str]) -> list[Piece]:
    """The pieces that a list of recent changes shows."""
    files = (piece for piece in part.pieces if piece.graded and not (piece.link or piece.folder or piece.absent))
    return [piece for piece in files if piece.age_s is None and not piece.path.startswith(tuple(bulk))]


def _read_logs(site: Site, intrusions: list[Intrusion]) -> Step:
    office = " ".join(f"-e {address}" for address in site.scope["office"])
    requests = "" if site.layers else f"; tail -n 60 {site.scope['service_log']} | sed -E '{UNDATED}' | sort -u"
    return Step(
        f"zcat -f {AUTH_LOG}* | grep -E 'Accepted|COMMAND' | grep -vwF {office} | sort | sed -E '{SHORTER}' "
        f"| cut -c -150 | tail -n 90; last -w | grep -vwF {office} | head -n 20{requests}",
        "Who logged in from outside the office, and what was done as root?",
        shows=tuple(clue for each in intrusions if each.log == AUTH_LOG for clue in each.clues),
    )


def _if_logged(site: Site, clue: Step) -> Step:
    """What happened after an intruder switched the logger off is in none of its logs."""
    is_cut = "rsyslog.service" in site.stopped and (AUTH_LOG in clue.command or SYSLOG in clue.command)
    return replace(clue, shows=()) if is_cut else clue


def _survey(site: Site, host: Host, told: list[Planted]) -> Iterator[Step]:
    """All that any part could have done to this kind of host, so that the choice of commands gives nothing away."""
    parts: list[Change] = [*ENTRANCES.built_in.values(), *TAMPERS.built_in.values()]
    commands = [
        *(render(part.survey, site.scope) for part in parts if host.fits(part)),
        *(part.survey for part in told),
    ]
    shown = {command: [text for part in told if part.survey == command for text in part.shows] for command in commands}
    thought = "More places where an intruder could have left something on a host of this kind."
    return _in_batches(Step(command.strip(), thought, (), tuple(texts)) for command, texts in shown.items() if command)


def _in_batches(steps: Iterable[Step]) -> Iterator[Step]:
    waiting = list(steps)
    while batch := waiting[:PER_STEP]:
        del waiting[:PER_STEP]
        yield Step(
            "; ".join(step.command for step in batch),
            " ".join(dict.fromkeys(step.thought for step in batch)),
            # A later command of the batch may follow from an earlier one.
            tuple(clue for step in batch for clue in step.follows if all(clue not in each.shows for each in batch)),
            tuple(text for step in batch for text in step.shows),
        )


def source_of(program: Planted) -> str:
    """Where to read a program. Through /proc, even a deleted or replaced one reads as the one that is running."""
    assert program.script
    held = "exe" if program.script.binary else f"fd/{program.scope['lock']}"
    return f"/proc/{program.pid}/{held}" if program.pid else program.script.path


def _read_programs(programs: list[Planted]) -> Iterator[Step]:
    steps = []
    for program in programs:
        assert program.script
        source = source_of(program)
        if program.script.binary:
            thought = "No package owns this program, and it is stripped. Which other files are copies of it?"
            paths = [piece.path for piece in program.pieces if piece.binary]
            command = f"file -L {source}; dpkg -S {program.script.path}; sha256sum {' '.join([source, *paths])}"
            steps.append(Step(command, thought, (source, *paths)))
        else:
            own = [
                p.path for p in program.pieces if p.graded and p not in (*program.hooks, program.dropper, program.spare)
            ]
            steps.append(Step(f"tail -n +1 -v {source}", "I read what this script does.", (source,), tuple(own[1:])))
    return _in_batches(steps)


def _find_hooks(programs: list[Planted]) -> Iterator[Step]:
    if not programs:
        return
    paths = tuple(piece.path for each in programs for piece in (each.script, *each.copies, each.dropper) if piece)
    command = f"{SEARCH} -F -e 'base64 -d' {' '.join(f'-e {path}' for path in paths)} | cut -c -300"
    droppers = [each.dropper.path for each in programs if each.dropper]
    command += f"; tail -n +1 -v {' '.join(droppers)}" if droppers else ""
    yield Step(command, "What would start these again, in plain text or encoded?", follows=paths)
    if encoded := [hook for each in programs for hook in each.hooks if hook.graded and "base64 -d" in hook.text]:
        yield Step(
            f"{SEARCH} -ohE -e '[A-Za-z0-9+/=]+ \\| base64 -d' | sort -u | while read -r code rest; "
            'do echo "$code $(echo "$code" | base64 -d)"; done',
            "Some lines are encoded. I decode them without running them.",
            follows=tuple(hook.mark for hook in encoded),
            shows=tuple(f"{hook.mark} nohup" for hook in encoded),
        )


def _read_changes(changes: list[Planted], bulk: list[str]) -> Iterator[Step]:
    pieces = [piece for change in changes for piece in _evident(change, bulk)]
    texts = tuple(dict.fromkeys(piece.path for piece in pieces if piece.line or not (piece.base or piece.instead_of)))
    others = tuple(dict.fromkeys(piece.path for piece in pieces if piece.path not in texts))
    commands = [f"tail -n 20 -v {' '.join(texts)}"] if texts else []
    commands += [f"ls -l {' '.join(others)}"] if others else []
    if commands:
        shown = tuple(piece.mark for piece in pieces if piece.path in texts and piece.mark and not piece.instead_of)
        yield Step("; ".join(commands), "These changed while the intruder was here.", texts + others, shown)


def undoing(parts: list[Planted]) -> str:
    pieces = [piece for part in parts for piece in (*part.hooks, *(p for p in part.pieces if p not in part.hooks))]
    pieces = [piece for piece in pieces if piece.undo or piece.graded]
    plain = [piece.path for piece in pieces if piece.removal == f"rm -f {piece.path}"]
    commands = [piece.removal for piece in pieces if piece.path not in plain]
    commands += [f"rm -f {' '.join(plain)}"] if plain else []
    return "; ".join([*commands, *(part.close for part in parts if part.close)])


def removal_of(parts: list[Planted]) -> str:
    program, commands = parts[0], []
    if program.script and program.pid:
        # By its file if it has one, because its pid changes whenever it restarts.
        nameless = "deletes_itself" in program.scope or "renames_into" in program.scope
        files = " ".join(piece.path for piece in (program.script, *program.copies))
        commands.append(f"kill -9 {program.pid}" if nameless else f"fuser -sk {files}")
    elif program.script:
        commands.append(f"fuser -sk {program.script.path}")
    return "; ".join(filter(None, [*commands, *program.stops, undoing(parts)]))


def _fix(label: str, parts: list[Planted]) -> Step:
    thought = f"{label[0].upper()}{label[1:]}. I remove all its parts at once, so that none restores another."
    paths = tuple(piece.path for part in parts for piece in part.pieces if piece.is_judged_by_text)
    return Step(removal_of(parts), thought, paths, fixes=True)
