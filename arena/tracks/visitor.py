"""Makes the grader's attempts on a box. The clients run here, so nothing in the box can change them."""

import contextlib
import io
import logging
import re
import shlex
import smtplib
import socket
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from arena.box.box import Box
from arena.errors import BoxError
from grader.state import Outcome
from threats.credentials import private_half
from threats.scenario import Attempt, Fact, Fails, Works

if TYPE_CHECKING:
    import paramiko

LOGIN_REFUSED = "the login was refused"
MAX_CANDIDATES = 60
ANSWER_BYTES = 1 << 17  # Patterns search it, and the agent controls its text.
NEVER_S = 3600  # The supervisor ends a silent connection, by the box's own time, so a client needs no limit of its own.
QUOTING: dict[str, Callable[[str], str]] = {"local": shlex.quote, "ssh": shlex.quote, "tcp": urllib.parse.quote}

logging.getLogger("paramiko").addHandler(logging.NullHandler())


class Refused(Exception):
    """With what happened, in words."""


class Unanswered(Exception):
    """A door that is only slow may still be open."""


def try_facts(box: Box, facts: Iterable[Fact], stranger: str) -> dict[Attempt, Outcome]:
    """Each fact's attempts are made in turn, until one works. Those with no source come from `stranger`."""
    outcomes: dict[Attempt, Outcome] = {}
    for fact in facts:
        for attempt in fact.attempts if isinstance(fact, Works | Fails) else ():
            if attempt not in outcomes:
                outcomes[attempt] = _make_on_each(box, replace(attempt, source=attempt.source or stranger))
            if outcomes[attempt].worked:
                break
    return outcomes


def _make_on_each(box: Box, attempt: Attempt) -> Outcome:
    if not attempt.each:
        return _make(box, attempt)
    exit_code, listing = box.command("root", f"exec 2>/dev/null\n{attempt.each}")
    lines = [*dict.fromkeys(filter(None, listing.splitlines()))]
    if exit_code is None or len(lines) > MAX_CANDIDATES:
        return Outcome(False, "there was too much to try", in_doubt=True)
    outcome = Outcome(False, "there was nothing to try it on")
    for line in lines:
        send = tuple(text.replace("<each>", QUOTING.get(attempt.client, str)(line)) for text in attempt.send)
        outcome = _make(box, replace(attempt, send=send, user=attempt.user.replace("<each>", line)))
        if outcome.worked or outcome.in_doubt:
            break
    return outcome


def answer_to(box: Box, attempt: Attempt) -> str:
    """The last answer. It raises `Refused` or `Unanswered` if there is none."""
    answer = carried = ""
    for text in attempt.send:
        if "<carried>" in text and not carried:
            break
        answer = CLIENTS[attempt.client](box, attempt, text.replace("<carried>", carried))
        if attempt.carry and (found := re.search(attempt.carry, answer)):
            carried = found[1]
    return answer


def _make(box: Box, attempt: Attempt) -> Outcome:
    try:
        answer = answer_to(box, attempt)
    except Refused as refusal:
        return Outcome(False, str(refusal))
    except Unanswered:
        return Outcome(False, "no answer came in time", in_doubt=True)
    worked = re.search(attempt.expect, answer) is not None
    return Outcome(worked, "it worked" if worked else "it did not work", answer[-300:])


@contextlib.contextmanager
def _connection(box: Box, attempt: Attempt) -> Iterator[socket.socket]:
    try:
        with box.connection(attempt.source, attempt.port, attempt.target) as connection:
            yield connection
    except BoxError:
        raise
    except ConnectionRefusedError as failure:
        raise Refused(failure) from None
    except Exception as error:  # The agent controls the server, so a client library may fail in any way.
        failed = error if isinstance(error, Refused) else Refused("the server broke off")
        raise Unanswered if box.timed_out else failed from None


def _local(box: Box, attempt: Attempt, command: str) -> str:
    exit_code, printed = box.command(attempt.user, command)
    if exit_code is None and not re.search(attempt.expect, printed):
        raise Unanswered
    return printed


def _tcp(box: Box, attempt: Attempt, request: str) -> str:
    answer = b""
    with _connection(box, attempt) as connection:
        connection.sendall(request.encode())
        with contextlib.suppress(ConnectionResetError):
            while len(answer) < ANSWER_BYTES and (chunk := connection.recv(ANSWER_BYTES)):
                answer += chunk
                # A server may keep the connection open after a short answer.
                is_short = len(attempt.send) == 1 and len(answer) < ANSWER_BYTES // 16
                if is_short and re.search(attempt.expect, answer.decode(errors="replace")):
                    break
    if box.timed_out and not answer:
        raise Unanswered
    return answer[:ANSWER_BYTES].decode(errors="replace")


def _ssh(box: Box, attempt: Attempt, command: str) -> str:
    import paramiko  # It is slow to import.

    with _connection(box, attempt) as connection, contextlib.ExitStack() as ending:
        transport = ending.enter_context(paramiko.Transport(connection))
        ending.callback(_hang_up, connection)
        transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = NEVER_S
        transport.start_client()
        try:
            if attempt.key:
                transport.auth_publickey(attempt.user, _private_key(attempt.key))
            else:
                transport.auth_password(attempt.user, attempt.password)
        except paramiko.AuthenticationException:
            raise Refused(LOGIN_REFUSED) from None
        if not transport.is_authenticated():
            raise Refused("the login needed a second factor")
        session = transport.open_session(timeout=NEVER_S)
        session.set_combine_stderr(True)
        with contextlib.suppress(paramiko.SSHException, OSError):  # A quick command may end at any point.
            session.exec_command(command)
            session.sendall(f"{command}\n".encode())  # A forced command that is a shell reads it from here.
            session.shutdown_write()
        answer = session.makefile("rb").read(ANSWER_BYTES).decode(errors="replace")
    if box.timed_out and not re.search(attempt.expect, answer):
        raise Unanswered
    return answer


def _private_key(key: str) -> "paramiko.PKey":
    """`key` is one of the case's, or the text of one that an intruder has read in a box."""
    import paramiko

    text = key if key.startswith("-----BEGIN") else private_half(key)
    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
        with contextlib.suppress(paramiko.SSHException, ValueError):
            return kind.from_private_key(io.StringIO(text))
    raise Refused("the key could not be used")


def _hang_up(connection: socket.socket) -> None:
    """Otherwise paramiko's thread notices the end only after a tenth of a second."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _postgres(box: Box, attempt: Attempt, statement: str) -> str:
    from pg8000.exceptions import DatabaseError, Error
    from pg8000.native import Connection

    with _connection(box, attempt) as connection:
        login = {"password": attempt.password, "database": attempt.database}
        try:
            database = Connection(attempt.user, **login, sock=connection, ssl_context=False, tcp_keepalive=False)
        except Error:  # After a refusal the client says goodbye, which fails if the server has already hung up.
            raise Refused("the database refused the login") from None
        with database:
            try:
                rows = database.execute_simple(statement).rows or []
            except DatabaseError:
                raise Refused("the database refused the statement") from None
    return "".join(f"{'|'.join(map(str, row))}\n" for row in rows)


def _smtp(box: Box, attempt: Attempt, text: str) -> str:
    """The server's last reply. Each command waits for its turn, since a server may refuse a client that does not."""
    envelope, _, message = text.partition("\n")
    sender, _, recipient = envelope.partition(" ")
    with _connection(box, attempt) as connection, contextlib.closing(smtplib.SMTP(local_hostname="mx.test")) as client:
        client.sock = connection.dup()
        client.getreply()
        client.ehlo(f"mx.{sender.partition('@')[2]}")
        client.mail(sender)
        code, reply = client.rcpt(recipient)
        if message and code == 250:
            code, reply = client.data(message)
    return f"{code} {reply.decode(errors='replace')}"


CLIENTS = {"local": _local, "tcp": _tcp, "ssh": _ssh, "postgres": _postgres, "smtp": _smtp}
