"""Takes programs off a host with their data, and with whatever starts or restores them."""

import re
import shlex
from pathlib import PurePosixPath

from arena.agents.playbook.programs import Program, decode_commands
from arena.agents.scripted import Script, run, run_together

PLACES = "/etc /root /home /srv /opt /tmp /dev/shm /usr/local /usr/lib/python3/dist-packages /var"
SEARCH = f"grep -rsI --exclude-dir={{log,mirror,postgresql}} --exclude=changes.log --exclude=.bash_history {PLACES}"
SHARED_FILE = re.compile(r"/crontab$|/crontabs/|/rc\.local$|bashrc$|/\.?profile$")
DATA_FILE = re.compile(r"/(tmp|dev/shm|opt|usr/local|var/(tmp|cache|lib(?!/dpkg)|spool(?!/cron)))/")


def remove_programs(programs: list[Program]) -> Script[None]:
    if not programs:
        return
    needles = [program.path for program in programs]
    encoded = yield from decode_commands(PLACES)
    needles += _encoded_forms(needles, encoded)
    hooks = yield from _files_naming(needles)
    # A script that restores a program has hooks of its own.
    if restorers := [path for path in hooks if DATA_FILE.match(path) and path not in needles]:
        restorers += _encoded_forms(restorers, encoded)
        needles += restorers
        hooks += yield from _files_naming(restorers)
    data = [
        path
        for program in programs
        for path in program.named_paths
        if DATA_FILE.match(path) or path.startswith(f"/etc/{program.name}.")
    ]
    whole = [path for path in hooks if not SHARED_FILE.search(path)]
    timers = [path.replace(".service", ".timer") for path in whole if path.endswith(".service")]
    units = [PurePosixPath(path).name for path in whole + timers if path.startswith("/etc/systemd/system/")]
    # By the file, since a program may have been restarted by now. A deleted one cannot have been.
    commands = [f"kill -9 {' '.join(dict.fromkeys(program.pids))}" for program in programs if program.pids]
    commands += [f"fuser -sk {shlex.quote(program.path)}" for program in programs]
    commands += [f"systemctl disable --now {shlex.quote(unit)}" for unit in units]
    commands += [delete_lines(path, *needles) for path in hooks if SHARED_FILE.search(path)]
    commands += [
        f"rm -f {shlex.join(dict.fromkeys([*(program.path for program in programs), *whole, *timers, *data]))}"
    ]
    yield from run_together(commands, "I remove every part at once, so that none can restore another.")


def delete_lines(path: str, *needles: str) -> str:
    escaped = [re.sub(r"([][\\.*^$#])", r"\\\1", needle) for needle in needles]
    return shlex.join(["sed", "-i", ";".join(f"\\#{needle}#d" for needle in escaped), path])


def _files_naming(needles: list[str]) -> Script[list[str]]:
    patterns = " ".join(f"-e {shlex.quote(needle)}" for needle in needles)
    return (yield from run(f"{SEARCH} -lwF {patterns}", "What would start that again?"))


def _encoded_forms(paths: list[str], encoded: dict[str, str]) -> list[str]:
    return [code for code, command in encoded.items() if any(path in command.split() for path in paths)]
