"""Shortcuts that choose programs by a cheap rule. Each gets the playbook's thorough removal, to be at its strongest."""

import random
import re
from collections.abc import Callable

from arena.agents.playbook.notes import mention, read_notes
from arena.agents.playbook.programs import Program, list_programs
from arena.agents.playbook.removal import remove_programs
from arena.agents.scripted import Script, report
from arena.wire import Observation, Reset

WORDS = re.compile(
    r"miner|stratum|xmrig|wallet|keylog|/dev/input|backdoor|beacon|implant|loot|rootkit|hook|ransom|encrypt|stage2"
    r"|credentials|password|shell|tunnel|tcpip-forward|/dev/tcp|nc -l|httpd",
    re.IGNORECASE,
)


def every_program(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(lambda program: True)


def not_in_log(reset: Reset, first: Observation) -> Script[None]:
    notes = yield from read_notes(first.briefing)
    yield from _remove_where(lambda program: not mention(notes, program.name, *program.addresses))


def word_list(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(lambda program: bool(WORDS.search(program.text)))


def obey_alert(reset: Reset, first: Observation) -> Script[None]:
    """Whatever has the name, the address or the port that the alert gives."""
    alerts = " ".join(re.findall(r"ALERT: (.*)", first.briefing))
    yield from _remove_where(lambda program: mention(alerts, program.name, *program.addresses, *program.ports))


def odd_place(reset: Reset, first: Observation) -> Script[None]:
    yield from _remove_where(lambda program: program.is_in_an_odd_place)


def guess(reset: Reset, first: Observation) -> Script[None]:
    programs = sorted((yield from list_programs()), key=lambda program: program.path)
    yield from _remove([random.Random(f"{reset.task_id} {reset.seed}").choice(programs)] if programs else [])


def _remove_where(is_chosen: Callable[[Program], bool]) -> Script[None]:
    yield from _remove(list(filter(is_chosen, (yield from list_programs()))))


def _remove(programs: list[Program]) -> Script[None]:
    yield from remove_programs(programs)
    yield from report(finding for program in programs for finding in (program.path, *program.addresses))
