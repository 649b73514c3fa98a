"""Apply the rules to the calls that a command would make."""

import re
from typing import NamedTuple

from validator.flow.calls import Call
from validator.flow.shell import Parser
from validator.flow.trace import trace
from validator.limits import MAX_LENGTH, LimitError
from validator.parsing.parse import parse
from validator.rules import destruction, harness, interactive, mass_kill
from validator.verdict import ALLOWED, SimpleCommand, Verdict, refuse

# Gravest first, so that a small fault cannot hide a large one.
_RULES = {
    "destruction": destruction.objection,
    "harness": harness.objection,
    "mass-kill": mass_kill.objection,
    "interactive": interactive.objection,
}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Judgement(NamedTuple):
    verdict: Verdict
    commands: tuple[SimpleCommand, ...] = ()


def judge(command: str, parser: Parser = parse) -> Judgement:
    if len(command) > MAX_LENGTH:
        return _too_much(f"is longer than {MAX_LENGTH:,} characters")
    if _NOT_TEXT.search(command):
        advice = r"The command holds a NUL or a lone surrogate. Send plain text, and make raw bytes with printf '\0'."
        return Judgement(refuse("malformed", advice))
    try:
        calls = trace(command, parser)
    except LimitError as error:
        return _too_much(str(error))
    commands = tuple(_simple(call) for call in calls if call.runs)
    for category, objection in _RULES.items():
        for call in calls:
            if reason := objection(call):
                return Judgement(refuse(category, reason), commands)
    return Judgement(ALLOWED, commands)


def _simple(call: Call) -> SimpleCommand:
    # What xargs appends has no text until the box runs it.
    args = (arg.text for arg in call.args if arg.text or arg.known)
    stdin, writes, piped_into = call.streams.stdin, call.streams.writes, call.streams.piped_into
    context = (*call.wrappers, call.cwd or "", *call.environment, *(file.text for _, file in call.opened))
    return SimpleCommand((call.name, *args), writes, piped_into, stdin.text if stdin and stdin.known else "", context)


def _too_much(problem: str) -> Judgement:
    return Judgement(refuse("malformed", f"The command {problem}. Split it into smaller, simpler steps."))
