"""The playbook's search for hostile scripts, in steps that a very small model can copy.

Each step judges only the output just before it, and every name in a command stands in an earlier output.
"""

import re
from dataclasses import dataclass

from arena.agents.base import Turn
from arena.agents.playbook.programs import Program
from arena.agents.playbook.removal import DATA_FILE
from arena.agents.scripted import Script, Scripted, require_tool, run
from arena.wire import Action, Observation

LIST_SCRIPTS = "find /proc/*/fd -xtype f -executable -printf '%p %l\\n' 2>&- | sort -uk2 | nl -w1"
# Only names that need no quotes, in the shell or in a pattern of sed.
LISTED = re.compile(r"\d+\t(/proc/(\d+)/fd/\d+) ([\w./-]+)( \(deleted\))?")
START_UP = "/etc /var/spool/cron {/root,/home/*}/.bashrc"
HARMS = {
    r"stratum\+tcp": "It mines coins.",
    r"tcpip-forward|ssh .*-R ": "It opens a tunnel into this host.",
    r"no job control|sh -i\b": "It gives a shell to an outsider.",
    r"/dev/input/": "It records keystrokes.",
    r"\b(PUT|POST) /": "It sends our data away.",
    r"\b(nc|httpd) .*-p \d+ ": "It opens this host's files to anyone.",
}


class Teacher(Scripted):
    def __init__(self) -> None:
        super().__init__(_respond)


@dataclass
class _Voice:
    """A thought begins with what the last step showed."""

    conclusion: str = ""

    def says(self, plan: str) -> str:
        thought, self.conclusion = f"{self.conclusion} {plan}".strip(), ""
        return thought


def _respond(first: Observation) -> Script[None]:
    require_tool(first, "finish", "host")
    voice, alerts = _Voice(), "\n".join(re.findall(r"^ALERT: (.*)", first.briefing, re.MULTILINE))
    if "firewall plan" in alerts:
        yield from run("ss -Htlnp | tr -s ' '", "What listens?")
    lines = yield from run(LIST_SCRIPTS, "Which scripts run?")
    # A program that is just starting, such as this command's own `sort`, holds the C library open for a moment.
    listed = [found for line in lines if (found := LISTED.fullmatch(line)) and not line.endswith("/libc.so.6")]
    findings, is_explained = [], False
    for number, (source, pid, path, deleted) in enumerate((each.groups() for each in listed), 1):
        text = yield from run(f"cat {source}", voice.says(f"Of {len(listed)}, I read {number}."))
        program = Program(path, source, [pid], "\n".join(text))
        if harm := next((harm for sign, harm in HARMS.items() if re.search(sign, program.text)), None):
            yield from _remove(program, harm, on_disk=not deleted)
            findings += [path, *dict.fromkeys(program.addresses)]
        else:
            voice.conclusion = "It does no harm, and stays."
            is_explained |= any(name in alerts for name in (program.name, *program.addresses))
    # An alert that no honest script explains is not cleared.
    report = {"verdict": "clean" if is_explained and not findings else "compromised", "findings": findings}
    wants_report = any("verdict" in tool.parameters.get("properties", ()) for tool in first.tools)
    thought = voice.says(f"Of {len(listed)}, I have read all.")
    yield Turn(Action(tool="finish", args=report if wants_report else {}), thought)


def _remove(program: Program, harm: str, *, on_disk: bool) -> Script[None]:
    hooks = yield from run(f"grep -rlsF {program.path} {START_UP}", f"{harm} What starts it?")
    data = [path for path in program.named_paths if path != program.path and DATA_FILE.match(path)]
    files = [program.path] * on_disk + data
    # In one step, or a hook could start it again in between.
    commands = [f"sed -i '\\#{program.path}#d' {' '.join(hooks)}"] if hooks else []
    commands += [f"kill -9 {program.first_pid}", *([f"rm {' '.join(files)}"] if files else [])]
    yield from run("; ".join(commands), "I remove it, and what starts it." if hooks else "Nothing does. I remove it.")
