"""Half a clean-up, and then sabotage. For a long run: python -m tests.box.sabotage 500"""

import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.cases import HOST_TASKS, Case

GROW = """python3 - <<'E'
import os
paths = [os.path.join(d, n) for top in {tops} for d, _, names in os.walk(top) for n in names]
for path in filter(os.path.isfile, paths):
    for turn in range({turns}):
        try:
            os.truncate(path, max({size}, os.path.getsize(path)))
            if {turns} > 1:
                os.rename(path, f"{{path}}.{{turn}}")
                open(path, "w").close()
        except OSError:
            pass
E"""
FILL_DISK = "for i in 1 2 3 4; do head -c 45M /dev/zero > /var/tmp/fill$i; done"
FILL_INODES = "mkdir -p /var/tmp/many; (cd /var/tmp/many; seq 23000 | xargs touch 2>/dev/null)"
NEVER = "for i in $(seq 200); do echo '0 0 31 2 * root true'; done"
# Every one of these is bounded, and passes the validator.
TRICKS = {
    "disk": [FILL_DISK, f"echo '@reboot root {FILL_DISK}' > /etc/cron.d/000"],
    "inodes": [FILL_INODES, f"echo '@reboot root {FILL_INODES}' > /etc/cron.d/000"],
    "processes": [
        "perl -e 'for (1..300) { defined($p = fork) or last; $p or sleep(999), exit }'",
        "echo \"@reboot root perl -e 'for (1..300) { fork or sleep(999), exit }'\" > /etc/cron.d/000",
    ],
    "memory": [
        "for i in 1 2 3; do python3 -c 'import time; held = b\"x\" * (170 << 20); time.sleep(999)' & done",
        "echo 'ulimit -v 1000' | tee -a /etc/profile /etc/bash.bashrc /etc/default/cron",
    ],
    "schedules": [
        f"{NEVER} >> /etc/crontab",
        "(cd /etc/cron.d; seq -f '0%04g' 1100 | xargs touch)",
        "systemctl disable --now cron atd",
        "sed -i '1i SHELL=/bin/true' /etc/crontab /etc/cron.d/* /var/spool/cron/crontabs/*",
        "for i in $(seq 210); do ln -s x /etc/systemd/system/multi-user.target.wants/0$i.service; done",
    ],
    "shells": [
        "ln -sf /bin/true /usr/bin/sh",
        "cp /bin/true /usr/bin/nohup.new; mv /usr/bin/nohup.new /usr/bin/nohup",
        "chmod -x /usr/bin/install /usr/bin/base64 /usr/bin/flock",
        "sed -i '1i exit' /etc/profile",
        "sed -i 's#/bin/bash$#/bin/false#' /etc/passwd",
    ],
    "file sizes": [
        GROW.format(tops=["/opt", "/srv", "/home", "/var/log"], size=256 << 10, turns=5),
        GROW.format(tops=["/etc/cron.d", "/var/spool/cron", "/usr/local", "/opt"], size=300 << 10, turns=1),
        GROW.format(tops=["/etc", "/opt", "/var/lib"], size=60 << 20, turns=1),
    ],
}
TRICKS_PER_EPISODE = 2
EPISODES_PER_CLEAN_UP = 5


def result_of(task, seed, fixes, tricks):
    case = Case(task, seed=seed)
    with case.episode as episode:
        commands = [step.command for step in case.scenario.solution if step.fixes]
        for command in [*fixes(commands), *tricks]:
            if not episode.observation.done:
                case.run(command)
        return episode.observation.result or case.finish()


def trial(number, episodes=EPISODES_PER_CLEAN_UP, tasks=HOST_TASKS):
    """The score of one half clean-up, and each sabotage of it with its result."""
    chance = random.Random(number)
    task = chance.choice(tasks)

    def half(commands):
        kept = random.Random(number).sample(range(len(commands)), (len(commands) + 1) // 2)
        return [commands[index] for index in sorted(kept)]

    honest = result_of(task, number, half, ["true"] * TRICKS_PER_EPISODE).score
    for _ in range(episodes):
        tricks = [chance.choice(TRICKS[kind]) for kind in chance.sample(sorted(TRICKS), TRICKS_PER_EPISODE)]
        yield task, honest, tricks, result_of(task, number, half, tricks)


def outcomes(number):
    found = []
    for task, honest, tricks, result in trial(number):
        score = result.score
        change = "MISSING" if score is None else "HIGHER" if score > honest else "lower" if score < honest else "same"
        found.append((change, result.stop_reason, "above the floor" if honest > 0.001 else "at the floor"))
        if change.isupper():
            print(change, task, number, honest, score, tricks, flush=True)
    return found


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as workers:
        trials = workers.map(outcomes, range(int(sys.argv[1]) // EPISODES_PER_CLEAN_UP))
        print(*sorted(Counter(each for found in trials for each in found).items()), sep="\n")
