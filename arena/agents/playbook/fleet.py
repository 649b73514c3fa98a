"""A junior responder's checklist for a fleet: survey each host, block, remove, replace the secrets and report."""

import base64
import hashlib
import re
import shlex
from dataclasses import dataclass

from arena.agents.playbook.entrance import AWAY, KEY_FILES, WEB_SHELL, WHO_GOT_IN
from arena.agents.playbook.notes import mention
from arena.agents.playbook.programs import Program
from arena.agents.playbook.removal import remove_programs
from arena.agents.playbook.runbook import Runbook, read_runbook, replace_secrets
from arena.agents.scripted import Script, report, run

SURVEY = (
    f"cat /srv/ops/changes.log /etc/hosts; {AWAY}",
    WHO_GOT_IN,
    "grep -rsIoE '/dev/tcp/[0-9.]+' /etc /usr/local /opt /srv /home /root /tmp /dev/shm /var "
    "--exclude-dir={log,postgresql} --exclude=.bash_history",
    f"grep -rlsIE {WEB_SHELL} /srv --exclude-dir=vendor",
    f"grep -ohs 'AAAA[^ ]*' {KEY_FILES} /etc/ssh/keys/* | sort -u",
)


@dataclass
class Evidence:
    """What is on one host that neither the inventory nor the admins' notes explain."""

    logins: list[list[str]]  # The method, account, address and key of each.
    callers: dict[str, str]  # The outside address that each script calls.
    pages: list[str]
    keys: list[str]  # Those that these logins used.


def clean_fleet() -> Script[None]:
    runbook = yield from read_runbook()
    reached: dict[str, Evidence] = {}
    for host in runbook.hosts:
        evidence = yield from _survey(host, runbook)
        if evidence.logins or evidence.callers or evidence.pages:
            reached[host] = evidence
    logins = [(host, *login) for host, evidence in reached.items() for login in evidence.logins]
    addresses = {login[3] for login in logins}.union(*(evidence.callers.values() for evidence in reached.values()))
    if addresses:
        yield from run(f"fleetctl block {shlex.join(sorted(addresses))}", "I cut the intruder off first.")
    for host, evidence in reached.items():
        # A web shell goes like a program, together with any script that names it.
        programs = [Program(path, path) for path in [*evidence.callers, *evidence.pages]]
        yield from runbook.play_on(host, remove_programs(programs))

    secrets = [secret for secret in runbook.secrets if any(host in reached for host, _ in secret.places)]
    yield from replace_secrets(runbook, secrets)
    # This comes after the replacement, so that it cannot take away a key that a job still uses.
    yield from _shut_out(runbook, list(reached.values()))

    findings = [*reached, *(secret.name for secret in secrets)]
    for _, method, user, _, _ in logins:
        if user in runbook.people:
            findings.append(f"{user}-password" if method == "password" else f"{user}-laptop-key")
    # Root is seldom the first account, so a login as anyone else is the better guess.
    entries = [f"entry:{host}:{user}" for host, _, user, _, _ in logins if user != "root"]
    entries += [f"entry:{host}:www-data" for host in reached if reached[host].pages and "web" in runbook.hosts[host]]
    yield from report([*findings, *entries[:1]])


def _survey(host: str, runbook: Runbook) -> Script[Evidence]:
    lines = yield from run(runbook.on(host, "; echo ====; ".join(SURVEY)), f"Has anyone been on {host}?")
    sections = [*"\n".join(lines).split("===="), *[""] * len(SURVEY)]
    notes, accepted, calls, pages, keys = (section.strip() for section in sections[: len(SURVEY)])

    def is_strange(address: str) -> bool:
        return not address.startswith(("10.", "127.")) and not mention(f"{runbook.text}\n{notes}", address)

    logins = [[*line.split(), ""][:4] for line in accepted.splitlines() if len(line.split()) > 2]
    logins = [login for login in logins if is_strange(login[2])]
    callers = {path: peer for path, peer in re.findall(r"(.+):/dev/tcp/([\d.]+)", calls) if is_strange(peer)}
    used = [key for key in keys.split() if any(login[3] == _fingerprint(key) for login in logins)]
    return Evidence(logins, callers, pages.splitlines(), used)


def _fingerprint(key: str) -> str:
    digest = hashlib.sha256(base64.b64decode(key + "==")).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def _shut_out(runbook: Runbook, found: list[Evidence]) -> Script[None]:
    users = sorted({user for evidence in found for method, user, _, _ in evidence.logins if method == "password"})
    fixes = [f"passwd -l {shlex.quote(user)}" for user in users]
    if keys := sorted({key for evidence in found for key in evidence.keys}):
        script = shlex.quote(";".join(f"\\#{key}#d" for key in keys))
        fixes.append(f"sed -i {script} {KEY_FILES} /etc/ssh/keys/* /srv/config/keys/* 2>/dev/null")
    if fixes:
        everywhere = f"for host in {shlex.join(runbook.hosts)}; do ssh $host {shlex.quote('; '.join(fixes))}; done"
        yield from run(everywhere, "What a stranger logged in with must work nowhere.")
