"""Who got in, and the doors that they could use again: passwords, SSH keys and web shells."""

import re
import shlex
from pathlib import PurePosixPath

from arena.agents.playbook.approvals import Approvals
from arena.agents.playbook.removal import delete_lines
from arena.agents.scripted import Script, run, run_together

WHO_GOT_IN = "grep -hE 'sshd.*: Accepted |cmd=.* 200 ' -r /var/log"


def shut_out_intruders(approvals: Approvals) -> Script[list[str]]:
    findings, fixes, stolen_keys = [], [], []
    for line in (yield from run(WHO_GOT_IN, "Who got in, and from where?")):
        login = re.search(r"Accepted (\w+) for (\S+) from (\S+)", line)
        if login and not approvals.mention(login[3]):
            findings += [login[2], login[3]]
            fixes += [f"passwd -l {shlex.quote(login[2])}"] if login[1] == "password" else []
            stolen_keys += [line.split()[-1]] if login[1] == "publickey" else []
        elif not login:
            findings.append(line.split()[0])

    lines = yield from run("grep -H ^ssh- /root/.ssh/authorized_keys /home/*/.ssh/authorized_keys", "Whose keys work?")
    for path, name in [(line.partition(":")[0], line.split()[-1]) for line in lines]:
        owner, _, place = name.partition("@")
        is_own = f"/{owner}/" in path or sum(line.endswith(f"@{place}") for line in lines) > 1
        if name in stolen_keys or not (is_own or approvals.mention(name)):
            findings.append(path)
            fixes.append(delete_lines(path, name))

    for path in (yield from run("grep -rlsIw cmd /srv/*/cgi-bin /var/www", "Does a web page take commands?")):
        if not approvals.mention(PurePosixPath(path).name):
            findings.append(path)
            fixes.append(f"rm -f {shlex.quote(path)}")
    yield from run_together(fixes, "No approved change covers these ways in, so I close them.")
    return findings
