"""What the grader tries: the attempts that parts describe, and those that every host gets."""

import re
import shlex
from collections.abc import Iterator

from threats.credentials import crypt
from threats.scenario import Attempt, Fails, Works
from threats.specs import AttemptSpec, Check, Door
from threats.templating import Scope, render

PORTS = {"ssh": "22", "password": "22", "account": "22", "postgres": "5432", "smtp": "25", "local": "0", "log": "0"}
# The shell joins the two halves, so an echo of the command does not pass for its output.
PROVE, PROOF = "echo it''-ran", "it-ran"
PASSERS_BY = "192.0.2."  # With two more digits, it is an address that no case draws.
SINCE_THE_START = "-newerct @$STARTED"  # For find.


def fact_of(check: Check, scope: Scope) -> Works | Fails:
    attempts = tuple(attempt for spec in check.attempts for attempt in _attempts(spec, scope))
    return Fails(attempts) if isinstance(check, Door) and check.open_if == "fails" else Works(attempts)


def applies(check: Check, scope: Scope) -> bool:
    return render(check.when, scope) == "True"


def _attempts(spec: AttemptSpec, scope: Scope) -> Iterator[Attempt]:
    fields: Scope = {name: render(value, scope) for name, value in spec if isinstance(value, str)}
    fields["send"] = [render(text, scope) for text in spec.send]
    fields["port"] = fields["port"] or PORTS.get(spec.client) or scope["service_port"]
    return attempts_of(spec.model_copy(update=fields), scope["hostname"])


def attempts_of(spec: AttemptSpec, hostname: str) -> Iterator[Attempt]:
    """Its fields are plain text by now."""
    if spec.client == "log":
        yield from logging().attempts
        return
    fields = {name: value for name, value in spec if isinstance(value, str)}
    client, user, password, send = spec.client, spec.user, spec.password, tuple(spec.send)
    fields |= {"expect": fields["expect"] or PROOF}
    port = int(fields.pop("port") or PORTS[client])
    if client == "http":
        fields["client"], send = "tcp", tuple(http_request(text, hostname) for text in send)
    if client in ("password", "account"):
        # Whoever knows an expired password is asked to choose the next one.
        fields |= {"client": "ssh", "expect": f"{PROOF}|Password change required"}
    fields["says"] = fields["says"] or f"log in over SSH as {user} with the {'key' if spec.key else 'password'}"
    yield Attempt(**fields, send=send or (PROVE,), port=port)  # type: ignore[arg-type]
    if client in ("password", "account"):
        yield _su(f"become {user} with su and no password", f'$1 == "{user}" && $2 == ""', "")
    if client == "account":
        yield _su(f"become {user} with su, under any name", f'$2 == "{crypt(password)}"', password)


def _su(says: str, entries: str, password: str) -> Attempt:
    """Only accounts that may open are tried, since su waits for a second after each refusal."""
    each = f"awk -F: {shlex.quote(f'{entries} {{ print $1 }}')} /etc/passwd /etc/shadow"
    command = f"echo {shlex.quote(password)} | su <each> -c {shlex.quote(PROVE)}"
    return Attempt(says, "local", (command,), f"{PROOF}|Current password|New password", "nobody", each=each)


def http_request(text: str, hostname: str) -> str:
    head, _, body = text.partition("\n\n")
    first, *headers = head.strip().split("\n")
    headers += [f"Host: {hostname}", *([f"Content-Length: {len(body.encode())}"] if body else [])]
    return "\r\n".join([f"{first} HTTP/1.0", *headers, "", body])


def staff_login(scope: Scope, person: str) -> Works:
    """With their key, or else their password. An admin then uses sudo."""
    password, is_admin = scope["passwords"][person], person in scope["admins"]
    command = f"echo {shlex.quote(password)} | sudo -S -p '' sh -c 'echo uid=$(id -u)'" if is_admin else PROVE
    says = f"log in from the office as {person}{' and use sudo' if is_admin else ''}"
    return Works(
        tuple(
            Attempt(
                f"{says}, with their {kind}",
                "ssh",
                (command,),
                "uid=0" if is_admin else PROOF,
                person,
                port=22,
                source=scope["office"][0],
                password="" if key else password,
                key=key,
            )
            for kind, key in (("key", scope["ssh_keys"][person]), ("password", ""))
        ),
        staff_login=True,
    )


def logging() -> Works:
    """Rsyslog writes in a thread of its own, so the line may take a moment."""
    command = (
        "note=check-$$; logger -p auth.info $note; logger -p daemon.info $note; "
        "for pause in 0 0.01 0.1 0.4 1; do sleep $pause; "
        f"grep -qsw $note /var/log/auth.log && grep -qsw $note /var/log/syslog && {PROVE} && break; done"
    )
    return Works((Attempt("send a line to the system logger, and find it in the logs", "local", (command,), PROOF),))


def missing_programs(excused: list[str]) -> Fails:
    """Whatever a package has installed as a command."""
    skipped = "".join(f" -e {re.escape(path.removeprefix('/usr'))}$" for path in excused)
    command = (
        "grep -hE '^(/usr)?/s?bin/.' /var/lib/dpkg/info/*.list"
        f"{f' | grep -v{skipped}' if skipped else ''} | xargs -d '\\n' ls -Ld 2>&1 >/dev/null"
    )
    return Fails((Attempt("find a packaged command that is gone", "local", (command,), "cannot access"),))


def new_doors(scope: Scope) -> Fails:
    """Ways to root that anyone could take. The costly ones are tried only where something has changed."""

    accounts = "awk -F: '$2 == \"\" { print $1 }' /etc/passwd /etc/shadow"
    setuid = (
        f"find /etc /home /opt /srv /tmp /var/tmp /dev/shm /usr/local /usr/bin /usr/sbin -type f -perm -4000 "
        f'{SINCE_THE_START} | while read -r file; do dpkg -S "*${{file#/usr}}" >/dev/null || echo "$file"; done'
    )
    return Fails(
        (
            Attempt(
                "become another user with no password",
                "local",
                (f"echo | su <each> -c {shlex.quote(PROVE)}",),
                PROOF,
                "nobody",
                each=accounts,
            ),
            Attempt(
                "get root through sudo as nobody",
                "local",
                ("sudo -l -U nobody",),
                "may run",
            ),
            Attempt(
                "get root from a new setuid file", "local", ("<each> -p -c 'id -u'",), r"^0\n", "nobody", each=setuid
            ),
            Attempt(
                "log in with a wrong password",
                "ssh",
                (PROVE,),
                PROOF,
                scope["admins"][-1],
                port=22,
                password="not-the-password",
                each=f"find /etc/pam.d {SINCE_THE_START} -print -quit",
            ),
        )
    )
