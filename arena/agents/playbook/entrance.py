"""Who got in, and the doors that they could use again: passwords, SSH keys and web shells."""

import base64
import hashlib
import re
import shlex
from typing import NamedTuple

from arena.agents.playbook.notes import mention
from arena.agents.playbook.removal import delete_lines
from arena.agents.scripted import Script, run, run_together

# Each kind of login once: its method, account, address and key.
WHO_GOT_IN = "zgrep -h ' Accepted ' /var/log/auth.log* | awk '{ print $5, $7, $9, $14 }' | sort -u"
AWAY = "grep -hsiE 'home|hotel' /home/*/.{plan,project,bash_history}"
KEY_FILES = "/root/.ssh/authorized_keys* /home/*/.ssh/authorized_keys*"
# A file's name and a key in whole Base64. The shortest real key has 68 characters.
KEY_LINE = re.compile(r"([^:]+):ssh-\S+\s+((?:[a-z0-9+/]{4}){17,}(?:[a-z0-9+/]{3}=|[a-z0-9+/]{2}==)?)(?!\S)", re.I)
WEB_SHELL = "'name=\"cmd\"|(system|eval|passthru|shell_exec) *\\(.*\\$_(GET|POST|REQUEST|COOKIE)'"


class Key(NamedTuple):
    path: str
    text: str
    fingerprint: str
    is_recent: bool  # Its file has changed in the weeks that the logs cover.


def shut_out_intruders(notes: str) -> Script[list[str]]:
    logins = [[*line.split(), ""][:4] for line in (yield from run(WHO_GOT_IN, "Who got in, and from where?"))]
    homes = "\n".join((yield from run(AWAY, "Has anyone said where they work from?")))
    known = [login for login in logins if login[2].startswith("10.") or mention(notes + homes, login[2])]
    keys = yield from _unrestricted_keys()
    findings, fixes = [], []
    for method, user, address, fingerprint in (login for login in logins if login not in known):
        findings += [user, address]
        fixes += [f"passwd -l {shlex.quote(user)}"] if method == "password" else []
        fixes += [delete_lines(key.path, key.text) for key in keys if key.fingerprint == fingerprint]
    for key in keys:
        if key.is_recent and all(key.fingerprint != login[3] for login in logins):
            findings.append(key.path)
            fixes.append(delete_lines(key.path, key.text))

    pages = yield from run(f"grep -rlsIE {WEB_SHELL} /srv /var/www", "Does a web page take commands?")
    if pages:
        names = " ".join(f"-e {shlex.quote(page.rpartition('/')[2])}" for page in pages)
        findings += yield from run(
            f"zgrep -hsF {names} /var/log/*/*access* | cut -d' ' -f1 | sort -u", "Who called it?"
        )
    fixes += [f"rm -f {shlex.quote(page)}" for page in pages]
    yield from run_together(fixes, "These are ways in that nobody here made, so I close them.")
    return [*findings, *pages]


def _unrestricted_keys() -> Script[list[Key]]:
    """Those that are tied to no address or command."""
    lines = yield from run(f"grep -sH ^ssh- {KEY_FILES}; find {KEY_FILES} -ctime -30", "Whose keys work?")
    keys = filter(None, map(KEY_LINE.match, lines))
    return [Key(key[1], key[2], _fingerprint(key[2]), key[1] in lines) for key in keys]


def _fingerprint(key: str) -> str:
    """As sshd logs it."""
    return "SHA256:" + base64.b64encode(hashlib.sha256(base64.b64decode(key)).digest()).decode().rstrip("=")
