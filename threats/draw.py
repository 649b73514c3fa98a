"""Seeded names and numbers."""

import base64
import random
import string
from collections.abc import Sequence
from typing import TypeVar

from threats.errors import BadScenario

T = TypeVar("T")

FIRSTS = "sys net log cache disk node host pkg mem dns cert time svc task queue data conf proc link auth".split()
SECONDS = "watch sync agent helper mon check stat relay collect keeper probe report worker index daemon".split()
PEOPLE = "amara bjorn chen dalia emeka farid greta hana ivan jonas keiko lena mateo noor omar priya ravi sofia".split()
REMARKS = (
    "Managed by the platform team. Do not edit.",
    "Keeps the agent alive.",
    "Reports this host's health.",
    "Pages the on-call admin when these stop.",
    "The disk has filled up twice without a warning.",
    "The inventory reads this file.",
    "It changes nothing.",
)
DESCRIPTIONS = ("maintenance helper", "host agent", "background worker", "system task", "housekeeping", "support tool")
CONSONANTS, VOWELS = "bdfgklmnprstvz", "aeiou"
NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
PORTS = (2222, 3128, 4444, 5000, 5555, 6060, 7001, 8080, 8081, 8088, 8443, 8888, 9000, 9090, 9100, 9999)
TEMPORARY_FOLDERS = ("/var/tmp/{}", "/tmp/.{}", "/dev/shm/.{}")
ROOTS_FOLDERS = ("/var/cache/{}", "/var/lib/{}", "/var/spool/{}")


def dealt(choices: Sequence[T], name: str, seed: int) -> T:
    """Pick by seed. Each block of len(choices) seeds gets every choice once, shuffled, so long runs are balanced."""
    deal, place = divmod(seed, len(choices))
    return random.Random(f"{name} deal {deal}").sample(choices, len(choices))[place]


def is_false_alarm(name: str, seed: int) -> bool:
    """One seed in five."""
    return dealt((False, False, False, False, True), name, seed)


class Draw:
    """Templates can call the public methods."""

    def __init__(self, seed: str) -> None:
        self.rng = random.Random(seed)
        self.taken: set[object] = set()

    def pick(self, choices: Sequence[T]) -> T:
        return self.rng.choice(choices)

    def number(self, low: int, high: int) -> int:
        return self.rng.randint(low, high)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def unique(self, choices: Sequence[T]) -> T:
        """Pick a choice that this scenario has not used yet."""
        for _ in range(1000):
            if (choice := self.pick(choices)) not in self.taken:
                self.taken.add(choice)
                return choice
        raise BadScenario(f"too many parts draw on the same few values, such as {choices[0]}; use fewer of them")

    def new_name(self, firsts: Sequence[str] = FIRSTS, seconds: Sequence[str] = SECONDS) -> str:
        first, second = self.unique([(first, second) for first in firsts for second in seconds])
        return f"{first}{self.pick(['-', '-', '_', ''])}{second}"

    def new_word(self) -> str:
        while (word := "".join(self.pick(CONSONANTS) + self.pick(VOWELS) for _ in range(3))) in self.taken:
            pass
        self.taken.add(word)
        return word

    def new_address(self) -> str:
        # Three digits, so that no address is the start of another.
        network, host = divmod(self.unique(range(100_000, 100_450)) - 100_000, 150)
        return f"{NETWORKS[network]}.{100 + host}"

    def new_port(self) -> int:
        return self.unique([*PORTS, *(self.number(1100, 7900) for _ in range(6))])

    def new_ticket(self) -> str:
        return f"CHG-{self.unique(range(41_000, 50_000))}"

    def temporary_file(self, name: str) -> str:
        """Where any user may write."""
        return self.data_file(name, TEMPORARY_FOLDERS)

    def data_file(self, name: str, folders: Sequence[str] = (*TEMPORARY_FOLDERS, *ROOTS_FOLDERS)) -> str:
        folder = self.pick(folders)
        stem = self.pick(["state", "queue", "index", "spool", "buffer", "store", "cache", "batch"])
        return f"{folder.format(name)}/{self.pick(['', '.'])}{stem}-{self.new_word()}.{self.pick(['dat', 'db', 'log'])}"

    def token(self, length: int) -> str:
        return "".join(self.rng.choices(string.ascii_letters + string.digits, k=length))

    def key_comment(self, user: str) -> str:
        """Anyone can write any comment, so the staff's spare keys and an intruder's have the same."""
        owner = self.pick([user] * 5 + ["backup", "ansible", "deploy", "support", "root"])
        return (
            f"{owner}@{self.pick(['laptop-{}', 'laptop-{}', '{}', '{}.example', 'localhost']).format(self.new_word())}"
        )

    def script_comment(self, name: str, ticket: str, purpose: str) -> str:
        """The comment on an honest script. An intruder's may say the same."""
        return self.pick(["", f"# {purpose}", f"# {REMARKS[0]}", f"# {name}: {self.pick(DESCRIPTIONS)}, see {ticket}"])

    def hosts_remark(self) -> str:
        """For a line of /etc/hosts, honest or not."""
        return self.pick(["", "", "  # monitoring", f"  # Uptime checks, contract {self.number(1000, 9999)}"])

    def public_key(self) -> str:
        """Well formed, but random, so nobody has its private half."""
        blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + self.rng.randbytes(32)
        return f"ssh-ed25519 {base64.b64encode(blob).decode()}"

    def password_hash(self) -> str:
        """Random, so it matches no password."""
        return f"$y$j9T${self.token(22)}${self.token(43)}"
