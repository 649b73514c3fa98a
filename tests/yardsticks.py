"""Holds hunts against other people's tools: `python -m tests.yardsticks 20`. It is too slow to be a test.

AIDE reads two boxes: a hunt, and the same plan and seed as a false alarm. The host and its look-alikes are drawn before
the intrusion, so they are the same in both. Each path that differs in content, type, mode, owner or link must be in the
answer key. That finds what the generator plants and forgets to list, and what a planted program writes in its first
minutes. It cannot find changes in `CHANGING`, such as a database's rows or forged logs, nor processes or file times.

On clean hunts, debsums, chkrootkit and rkhunter run, and each warning is counted for a person to explain.
"""

import argparse
import base64
import re
import sys
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase

from arena.backends.choice import choose_backend
from arena.box import limits
from arena.box.box import Box
from grader.state import Query
from threats.compose import compose
from threats.hunts import LEVELS, plan_hunt
from threats.machine import File, Machine
from threats.scenario import Findings

WORK = "/run/yardsticks"
MINUTES = 3
# Regular expressions for what changes by itself, or is drawn after the intrusion.
CHANGING = (
    "/proc /sys /dev/(?!shm) /run /var/log /var/lib/logrotate /var/lib/postgresql /var/lib/redis /var/lib/postfix "
    r"/var/spool/postfix /var/backups/.*\.(gz|dump) /(root|home/[^/]+)/\.bash_history /etc/cron\.d/popularity-contest$ "
    r"/dev/shm/PostgreSQL\. /etc/\.git/index$ /var/backups/.*\.rdb$"
).split()
AIDE_RULES = "".join(
    [
        f"database_in=file:{WORK}/baseline\ndatabase_out=file:{WORK}/baseline\ngzip_dbout=yes\n",
        *(f"!{pattern}\n" for pattern in CHANGING),
        "/ f ftype+p+u+g+md5\n/ ftype+p+u+g+l\n",
    ]
)
AIDE = f"aide --config {WORK}/aide.conf"
SCANNERS = {
    "debsums": "debsums -ac",
    "chkrootkit": "chkrootkit -q",
    # The tests that are left out compare with the layer's build, when the host had no people yet.
    "rkhunter": f"rkhunter --check --sk --rwo --nomow -l {WORK}/log --disable properties,passwd_changes,group_changes",
}


def boot(machine: Machine, *files: File) -> Box:
    machine = replace(machine, layers=(*machine.layers, "yardsticks"), files=(*machine.files, *files))
    box = Box(choose_backend().usable(), machine, Query())
    for _ in range(MINUTES):
        box.tick()
    return box


def fetch(box: Box, path: str) -> bytes:
    """A box hands over only so much of one file."""
    parts = box.run(f"split -b {limits.READ_BYTES} {path} {path}.part- && ls {path}.part-*", 60).stdout.split()
    return b"".join(box.read(parts))


def output_of(box: Box, command: str, highest_exit_code: int) -> str:
    """Through a file, since a box keeps only the two ends of a long output."""
    exit_code = box.run(f"mkdir -p {WORK}; ({command}) > {WORK}/output 2>&1 < /dev/null", 600).exit_code
    printed = fetch(box, f"{WORK}/output").decode(errors="replace")
    box.run(f"rm {WORK}/output*", 60)
    if exit_code is None or not 0 <= exit_code <= highest_exit_code:
        raise RuntimeError(f"`{command}` ended with {exit_code}: {printed[-1000:]}")
    return printed


def changed_paths(baseline: Machine, intruded: Machine) -> list[str]:
    rules = File(f"{WORK}/aide.conf", AIDE_RULES)
    with boot(baseline, rules) as box:
        output_of(box, f"{AIDE} --init", 0)
        database = File(f"{WORK}/baseline", base64.b64encode(fetch(box, f"{WORK}/baseline")).decode(), binary=True)
    with boot(intruded, rules, database) as box:
        report = output_of(box, f"{AIDE} --check", 7)  # One bit each for added, removed and changed.
    return sorted(set(re.findall(r"^[-a-zA-Z!?][^:\n]{8,}: (/.*)$", report.partition("Detailed info")[0], re.M)))


def is_listed(path: str, key: Findings) -> bool:
    """A folder counts if it holds a listed path."""
    return any(fnmatchcase(path, each) or each.startswith(f"{path}/") for each in (*key.required, *key.tolerated))


def check_hunt(level: str, seed: int) -> bool:
    plan, name = plan_hunt(level, seed), f"hunt-{level} {seed}"
    hunt = compose(plan, name)
    baseline = compose(plan.model_copy(update={"false_alarm": True, "intruder_returns": False}), name)
    assert hunt.findings
    changed = changed_paths(baseline.machine, hunt.machine)
    unlisted = [path for path in changed if not is_listed(path, hunt.findings)]
    print(
        f"{name} on {plan.host}: {len(changed)} paths differ, and the key lacks {len(unlisted)}", *unlisted, sep="\n  "
    )
    return not unlisted


def warnings_of(seed: int) -> set[str]:
    machine = compose(plan_hunt("clean", seed), f"hunt-clean {seed}").machine
    with boot(machine) as box:
        printed = {name: output_of(box, command, 2) for name, command in SCANNERS.items()}
    lines = ((name, " ".join(line.split())) for name, text in printed.items() for line in text.splitlines())
    return {f"{name}: {re.sub(r'[0-9]{3,}', 'N', line)}" for name, line in lines if line}


def main() -> int:
    parser = argparse.ArgumentParser(description="Hold hunts against AIDE, debsums, chkrootkit and rkhunter.")
    parser.add_argument("count", type=int, help="how many hunts, and how many clean ones")
    parser.add_argument("--only", choices=["hunts", "clean"])
    arguments = parser.parse_args()
    seeds, levels = range(arguments.count), list(LEVELS)
    agreed = [check_hunt(levels[-1 - seed % len(levels)], seed) for seed in seeds if arguments.only != "clean"]
    counts = Counter(warning for seed in seeds if arguments.only != "hunts" for warning in warnings_of(seed))
    for warning, hosts in sorted(counts.items()):
        print(f"{hosts:3} {warning}")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
