"""The scripts and unpackaged programs that run on the host or are set to, and the signs that make one suspect."""

import base64
import binascii
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from arena.agents.scripted import Script, read_files, run

START_UP = (
    "/etc/crontab /etc/cron.* /var/spool/cron /etc/systemd /etc/rc.local /etc/init.d /etc/profile.d /etc/update-motd.d "
    "/root/.bashrc /root/.profile /home/*/.bashrc /home/*/.profile"
)
OPEN_SCRIPTS = (
    "find /proc/[0-9]*/fd -xtype f -printf '%p %l\\n' 2>/dev/null "
    "| while read -r file path; do read -rn 2 start < $file && [ \"$start\" = '#!' ] && echo $file $path; done"
)
SIGNS = re.compile(
    r"/dev/tcp/(?!127\.|10\.)"  # Talks to the outside.
    r"|\b(nc|httpd) .*-p \d"  # Listens to everyone.
    r"|/dev/input/|credentials|id_rsa"  # Collects secrets.
    r"|ransom|encrypt|armed|readdir|hooked|root shell|escalat",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"\b(?!127\.)\d+\.\d+\.\d+\.\d+\b")


@dataclass
class Program:
    path: str
    source: str  # Where it can be read, even after it was deleted.
    pids: list[str] = field(default_factory=list)
    text: str = ""
    is_compiled: bool = False
    peers: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def first_pid(self) -> int:
        return min(map(int, self.pids), default=0)

    @property
    def looks_bad(self) -> bool:
        lines = (line for line in self.text.splitlines() if not line.lstrip().startswith("#"))
        return self.is_compiled or any(map(SIGNS.search, lines))

    @property
    def is_in_an_odd_place(self) -> bool:
        return "/." in self.path or self.path.startswith(("/tmp/", "/var/tmp/", "/dev/shm/"))

    @property
    def addresses(self) -> list[str]:
        return [*ADDRESS.findall(self.text), *self.peers]

    @property
    def named_paths(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"(?<![\w$/])(?:/[\w.-]+){2,}", self.text)))

    @property
    def ports(self) -> list[str]:
        return re.findall(r"(?:-p |/dev/tcp/[\d.]+/)(\d+)", self.text)


def list_programs() -> Script[list[Program]]:
    programs: dict[str, Program] = {}
    thought = "Titles can lie. Open files show which script each process runs."
    for line in (yield from run(OPEN_SCRIPTS, thought)):
        if held := re.fullmatch(r"(/proc/(\d+)/fd/\d+) ((?!/proc/)\S+)(?: \(deleted\))?", line):
            programs.setdefault(held[3], Program(held[3], held[1])).pids.append(held[2])
    started = (
        f"grep -rhosIE '/[[:alnum:]_./-]+' {START_UP} | sort -u | grep -vxFf <(cat /var/lib/dpkg/info/*.list) "
        "| xargs -r grep -lsI -d skip -D skip '^#!'"
    )
    for path in (yield from run(started, "Which scripts outside any package are set to start?")):
        programs.setdefault(path, Program(path, path))
    for command in (yield from decode_commands(START_UP)).values():
        for path in re.findall(r"(?<!\S)/\S+", command):
            programs.setdefault(path, Program(path, path))
    texts = yield from read_files([program.source for program in programs.values()], "What does each of them do?")
    for program in programs.values():
        program.text = texts.get(program.source, "")
    scripts = [program for program in programs.values() if program.text.startswith("#!")]
    return [*scripts, *(yield from _compiled_programs())]


def _compiled_programs() -> Script[list[Program]]:
    """Those that are running, and that no package has under any name."""
    listing = (
        "md5sum /proc/[0-9]*/exe 2>/dev/null | grep -vFf <(cut -c -32 /var/lib/dpkg/info/*.md5sums) "
        '| while read -r sum exe; do echo "$sum $exe $(readlink $exe)"; done; ss -Htnp state established'
    )
    lines = yield from run(listing, "Does anything run that no package installed?")
    programs: dict[str, Program] = {}
    for running in filter(None, (re.match(r"\w{32} (/proc/(\d+)/exe) (\S+)", line) for line in lines)):
        source, pid, path = running.groups()
        program = programs.setdefault(path, Program(path, source, is_compiled=True))
        program.pids.append(pid)
        program.peers += [line.split()[3].rpartition(":")[0] for line in lines if f"pid={pid}," in line]
    return list(programs.values())


def decode_commands(places: str) -> Script[dict[str, str]]:
    """Each base64 text that is piped to a decoder there, with what it says."""
    commands = {}
    for line in (yield from run(f"grep -rsIohE -e '[A-Za-z0-9+/=]+ \\| base64 -d' {places}", "Is anything encoded?")):
        with suppress(binascii.Error):
            code = line.split()[0]
            commands[code] = base64.b64decode(code).decode(errors="replace")
    return commands
