"""What sudo writes to auth.log."""

import re

from threats.host import home_of
from threats.past.accounts import shown_uid
from threats.past.times import log
from threats.site import AUTH_LOG, Site

IN_SBIN = frozenset(
    "adduser iptables logrotate nginx postconf postfix postmap postqueue service sshd useradd usermod visudo".split()
)
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([|;&<>]|\d>)|([^\s|;&<>]+)""")
_ALLOWED = re.compile(r"\.(\d{6})\+00:00⟧ \S+ sudo: +(\S+) : (?:TTY=\S+ ; )?PWD=\S+ ; USER=(\S+) ; COMMAND=")


def tell_sudo(site: Site, user: str, typed: str, age_s: int, lasts_s: int, terminal: str, folder: str = "") -> None:
    """`typed` is a command line that starts with sudo. Only its first command goes through it."""
    words, target, service = _words(typed)[1:], "root", "sudo"
    while words and words[0].startswith("-"):
        option = words.pop(0)
        target = words.pop(0) if option.endswith("u") and words else target
        service = "sudo-i" if "i" in option else service
    program, *arguments = words or ["/bin/bash"]
    local = [path for each in ("sbin", "bin") if (path := f"/usr/local/{each}/{program}") in site.files]
    path = program if "/" in program else [*local, f"/usr/{'sbin' if program in IN_SBIN else 'bin'}/{program}"][0]
    folder = "/root" if (service, target) == ("sudo-i", "root") else folder or home_of(user)
    facts = f"{f'TTY={terminal} ; ' if terminal else ''}PWD={folder} ; USER={target}"
    asked = f"sudo: {user:>8} : {facts} ; COMMAND={' '.join([path, *arguments])}"
    opened, closed = _session(site, service, user, target)
    if lasts_s:
        log(site, AUTH_LOG, age_s, asked, opened)
        log(site, AUTH_LOG, age_s - lasts_s, closed)
    else:
        log(site, AUTH_LOG, age_s, asked, opened, closed)


def complete_sudo(site: Site) -> None:
    """A part may give only the line that names the command."""
    entries = [entry for entry in site.logs.get(AUTH_LOG, []) if " sudo: " in entry[1]]
    sessions = [age_s for age_s, line in entries if "session opened" in line]
    for age_s, line in entries:
        if (found := _ALLOWED.search(line)) and not any(0 <= age_s - then <= 6 for then in sessions):
            log(site, AUTH_LOG, age_s, *_session(site, "sudo", found[2], found[3]), after_us=int(found[1]))


def _session(site: Site, service: str, user: str, target: str) -> tuple[str, str]:
    start, uids = f"sudo: pam_unix({service}:session): session", (shown_uid(site, target), shown_uid(site, user))
    return f"{start} opened for user {target}(uid={uids[0]}) by (uid={uids[1]})", f"{start} closed for user {target}"


def _words(typed: str) -> list[str]:
    """sudo puts quotes around a word with a space in it."""
    words = []
    for single, double, operator, bare in _WORD.findall(typed):
        if operator:
            break
        word = single or double or bare
        words.append(f"'{word}'" if " " in word else word)
    return words
