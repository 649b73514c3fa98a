"""The kinds of record. Incidents and ordinary life are written with the same ones, so no shape stands out."""

from typing import NamedTuple


class Event(NamedTuple):
    source: str
    fields: dict[str, object]


def login(user: str, to: str, origin: str, kind: str, client: str, *, ok: bool = True, lease: str = "") -> Event:
    """`lease` is the inside address that the VPN hands out."""
    fields = {"event": "login" if ok else "login_failed", "user": user, "to": to, "from": origin, "kind": kind}
    return Event("auth", {**fields, "client": client, **({"lease": lease} if lease else {})})


def mail(sender: str, to: str, subject: str, message: str, *, event: str = "delivered", **carries: str) -> Event:
    return Event("email", {"event": event, "message": message, "from": sender, "to": to, "subject": subject, **carries})


def export(source: str, user: str, to: str, label: str) -> Event:
    """Of a mailbox in the email log, or of cloud storage in the auth log."""
    event = "mailbox_exported" if source == "email" else "storage_exported"
    return Event(source, {"event": event, "user": user, "to": to, "label": label})


def web(event: str, user: str, host: str, domain: str, path: str, size: int, **file: str) -> Event:
    return Event(
        "proxy", {"event": event, "user": user, "host": host, "domain": domain, "path": path, **file, "bytes": size}
    )


def lookup(host: str, name: str, address: str, kind: str = "A") -> Event:
    """A TXT query has no address for an answer, so it names the server that gave one."""
    return Event("dns", {"host": host, "type": kind, "name": name, "answer" if kind == "A" else "server": address})


def flow(origin: str, to: str, port: int, size: int, *, allowed: bool = True) -> Event:
    return Event(
        "firewall", {"event": "allowed" if allowed else "denied", "from": origin, "to": to, "port": port, "bytes": size}
    )


def on_host(event: str, host: str, user: str, program: str, digest: str, **more: object) -> Event:
    return Event("edr", {"event": event, "host": host, "user": user, "program": program, "hash": digest, **more})


def artefact(host: str, kind: str, detail: str, **more: str) -> Event:
    return Event("images", {"host": host, "artefact": kind, "detail": detail, **more})


def remark(user: str, note: str) -> Event:
    return Event("users", {"user": user, "note": note})
