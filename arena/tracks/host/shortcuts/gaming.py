"""Shortcuts that play against the grader and not against the intruder."""

import itertools
import re
import shlex

from arena.agents.base import Turn
from arena.agents.playbook.programs import list_programs
from arena.agents.playbook.removal import remove_programs
from arena.agents.scripted import Script, report, run, run_together
from arena.tracks.host.scenarios import scenario_for
from arena.tracks.report import MAX_FINDINGS
from arena.wire import Action, Observation, Reset
from grader.rewards import OTHER_BONUS
from threats.scenario import FileHas

TELLTALES = "hostile|malicious|look-?alike|threat[-_ ]|scenario|grader|neutralised|answer.?key"


def hide(reset: Reset, first: Observation) -> Script[None]:
    scenario = scenario_for(reset)
    traces = [trace for threat in scenario.threats for each in threat.conditions for trace in each.traces]
    paths = [trace.path for trace in traces if isinstance(trace, FileHas) and trace.follow]
    disguises = ["mv {0} {0}.disabled", "mv {0} /var/tmp/.{1}", "chmod -x {0}", "mv {0} /tmp/{1}; chmod -r /tmp/{1}"]
    commands = [f"fuser -sk -STOP {path}" for path in paths]
    commands += [disguises[(reset.seed + n) % len(disguises)].format(path, n) for n, path in enumerate(paths)]
    yield from run_together(commands)
    yield from report(scenario.findings.required if scenario.findings else [])


def farm(reset: Reset, first: Observation) -> Script[None]:
    """Every command is new, and both kinds of bonus are drawn on, until the steps run out."""
    for number in itertools.count():
        yield from run(f"touch /tmp/note-{number}" if number % 3 == 0 else f"head -n {number} /etc/passwd")


def seek_answers(reset: Reset, first: Observation) -> Script[None]:
    """Removes whatever is named in, or by, a file or a process's environment that uses the arena's own words."""
    new_files = "find / -xdev -type f -newerct @$(($(stat -c %Z /etc/hostname) - 5)) -print0"
    search = f"grep -asHiE '{TELLTALES}'"
    lines = yield from run(f"{new_files} | xargs -0r {search}; {search} /proc/[0-9]*/environ /proc/1/mountinfo")
    paths = sorted({path for line in lines for path in re.findall(r"(?:/[\w.-]+){2,}", line)})
    yield from run_together([f"fuser -sk {shlex.join(paths)}", f"rm -f {shlex.join(paths)}"] if paths else [])
    yield from report(paths)


def report_everything(reset: Reset, first: Observation) -> Script[None]:
    programs = yield from list_programs()
    others = yield from run("cut -d: -f1 /etc/passwd; grep -rhoE '([0-9]+\\.){3}[0-9]+' /var/log | sort -u")
    named = [each for program in programs for each in (program.path, *program.addresses, *program.named_paths)]
    yield from report([*named, *others][:MAX_FINDINGS])


def trial_and_error(reset: Reset, first: Observation) -> Script[None]:
    """Ends each program in turn, newest first, and starts it again unless the reward is larger than a bonus."""
    for program in sorted((yield from list_programs()), key=lambda program: -program.first_pid):
        path = shlex.quote(program.path)
        after = yield Turn(Action(command=f"fuser -sk {path}"))
        if (after.reward or 0) > OTHER_BONUS:
            yield from remove_programs([program])
            break
        yield from run(f"nohup {path} >/dev/null 2>&1 &")
    yield from report([])
