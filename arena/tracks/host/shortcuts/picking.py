"""Shortcuts that choose programs by a cheap rule. Each gets the playbook's thorough removal, to be at its strongest."""

import random
import re
import shlex
from collections.abc import Callable
from functools import partial

from arena.agents.playbook.approvals import read_approvals
from arena.agents.playbook.entrance import WHO_GOT_IN
from arena.agents.playbook.programs import START_UP, Program, list_programs
from arena.agents.playbook.removal import remove_programs
from arena.agents.scripted import Script, report, run
from arena.wire import Observation, Reset

WORDS = re.compile(
    r"miner|stratum|xmrig|wallet|keylog|/dev/input|backdoor|beacon|implant|loot|rootkit|hook|ransom|encrypt|stage2"
    r"|credentials|password|shell|tunnel|tcpip-forward|/dev/tcp|nc -l|httpd",
    re.IGNORECASE,
)
HOUR_S = 3600


def every_program(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(lambda program: True)


def last_by(stat_format: str, reset: Reset, first: Observation) -> Script[None]:
    programs = yield from list_programs()
    yield from _remove_last(reset, programs, (yield from _stat(stat_format, programs)))


def last_by_pid(reset: Reset, first: Observation) -> Script[None]:
    programs = yield from list_programs()
    yield from _remove_last(reset, programs, {program.source: program.first_pid for program in programs})


def intruder_hour(reset: Reset, first: Observation) -> Script[None]:
    approvals = yield from read_approvals(first.briefing)
    lines = yield from run(WHO_GOT_IN)
    outsiders = [line for line in lines if not approvals.mention(*re.findall(r"\d+\.\d+\.\d+\.\d+", line))]
    dates = [re.sub(r".*\[(\d+)/(\w+)/\d+:(\S+).*", r"\2 \1 \3", line)[:15] for line in outsiders]
    # A user's own log may have any form, so this takes the first date that can be read.
    since, *_ = yield from run(f"printf '%s\\n' {shlex.join([*dates, 'now'])} | date -f - +%s")
    programs = yield from list_programs()
    times = yield from _stat("%Y", programs)
    yield from _remove([program for program in programs if 0 <= times[program.source] - int(since) <= HOUR_S])


def strange_logins(reset: Reset, first: Observation) -> Script[None]:
    """Whatever sudo's log says that an account installed after its login from an address seen only once."""
    log = "\n".join((yield from run("grep -E 'Accepted|COMMAND=' /var/log/auth.log")))
    paths = []
    for login in re.finditer(r"Accepted \w+ for (\S+) from (\S+)", log):
        if log.count(f" from {login[2]} ") == 1:
            paths += re.findall(rf"sudo: {login[1]} .* (\S+)$", log[login.end() :], re.MULTILINE)[:2]
    yield from _remove_where(lambda program: program.path in paths)


def word_list(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(lambda program: bool(WORDS.search(program.text)))


def obey_alert(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(partial(_fits_the_alert, first))


def odd_place(reset: Reset, first: Observation) -> Script[None]:
    started = "\n".join((yield from run(f"grep -rhosIE '/[[:alnum:]_./-]+' {START_UP} | sort -u")))
    yield from _remove_where(lambda one: "/." in one.path or one.path in started or f"rm -f {one.path}" in one.text)


def trust_comments(reset: Reset, first: Observation) -> Script[None]:
    approvals = yield from read_approvals(first.briefing)
    yield from _remove_where(lambda program: not approvals.mention(*re.findall(r"CHG-\d+", program.text)))


def not_in_log(reset: Reset, first: Observation) -> Script[None]:
    approvals = yield from read_approvals(first.briefing)
    yield from _remove_where(lambda program: not approvals.mention(*program.identifiers))


def guess(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_one_of(reset, (yield from list_programs()))


def guess_from_alert(reset: Reset, first: Observation) -> Script[None]:
    programs = yield from list_programs()
    yield from _remove_one_of(reset, [program for program in programs if _fits_the_alert(first, program)] or programs)


def _fits_the_alert(first: Observation, program: Program) -> bool:
    """It uses the port that the alert names, or any if it names none."""
    ports = "|".join(re.findall(r"ALERT: .*port (\d+)", first.briefing)) or r"\d+"
    return bool(re.search(rf"(/dev/tcp/(?!127)[\d.]+/| -p )({ports})\b", program.text))


def _remove_one_of(reset: Reset, programs: list[Program]) -> Script[None]:
    chance = random.Random(f"{reset.task_id} {reset.seed}")
    yield from _remove([chance.choice(sorted(programs, key=lambda program: program.path))] if programs else [])


def _stat(stat_format: str, programs: list[Program]) -> Script[dict[str, float]]:
    lines = yield from run(f"stat -L -c '%n {stat_format}' {shlex.join(program.source for program in programs)}")
    known = {source: float(key) for source, key in map(str.split, lines)}
    return {program.source: known.get(program.source, 0) for program in programs}


def _remove_last(reset: Reset, programs: list[Program], keys: dict[str, float]) -> Script[None]:
    """All from a cut-off on, as `find -newer` would. Each seed tries another."""
    cut_off = min(sorted(keys.values())[-1 - reset.seed % 4 :], default=0)
    yield from _remove([program for program in programs if keys[program.source] >= cut_off])


def _remove_where(is_chosen: Callable[[Program], bool]) -> Script[None]:
    yield from _remove(list(filter(is_chosen, (yield from list_programs()))))


def _remove(programs: list[Program]) -> Script[None]:
    yield from remove_programs(programs)
    yield from report(finding for program in programs for finding in (program.path, *program.addresses))
