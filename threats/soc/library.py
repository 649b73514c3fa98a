"""Where the records are kept, and how they are searched. The tools and the reference solution both go by this."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

Log = Literal["firewall", "edr", "proxy", "auth", "dns", "email"]
LOGS: tuple[Log, ...] = get_args(Log)
FOLDER = "/var/soc"
PAGE = 25  # The most records that a tool shows at once.


class Lookup(NamedTuple):
    argument: str
    sources: tuple[str, ...]


LOOKUPS = {
    "check_threat_intel": Lookup("indicators", ("intel",)),
    "inspect_endpoint": Lookup("hosts", ("endpoints", "changes")),
    "check_user_history": Lookup("users", ("users", "changes")),
    "analyze_malware": Lookup("hashes", ("samples",)),
    "request_forensic_image": Lookup("hosts", ("images",)),
}


def path_of(source: str) -> str:
    return f"{FOLDER}/logs/{source}.jsonl" if source in LOGS else f"{FOLDER}/{source}.jsonl"


def holding_all(lines: Iterable[str], words: Sequence[str]) -> list[str]:
    wanted = [word.lower() for word in words]
    return [line for line in lines if all(word in line.lower() for word in wanted)]


def naming_any(lines: Iterable[str], names: Sequence[str]) -> list[str]:
    """The lines in which one of the names is a field's whole value."""
    wanted = [f'"{name.lower()}"' for name in names]
    return [line for line in lines if any(name in line.lower() for name in wanted)]
