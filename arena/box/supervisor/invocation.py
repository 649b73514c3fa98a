"""One call of a stand-in command: its options, and what it prints."""

import contextlib
import getopt
import locale  # noqa: F401  # getopt would import it to word its first error, when the supervisor no longer can.
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

VERSION = "systemd 252 (252.39-1~deb12u1)\nThis is a stand-in. See --help for what it knows."


class Refusal(Exception):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@dataclass
class Invocation:
    uid: int
    arguments: list[str]
    stdin: str = ""
    lines: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    exit_code: int = 0

    @property
    def program(self) -> str:
        return posixpath.basename(self.arguments[0])

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """Report a refusal and go on. The first one decides the exit code."""
        try:
            yield
        except Refusal as refusal:
            self.errors += filter(None, [str(refusal)])
            self.exit_code = self.exit_code or refusal.exit_code

    def describes_itself(self, options: "Options", usage: str, version: str = VERSION) -> bool:
        """Answer --help or --version, if either was given."""
        if options.has("help"):
            self.lines += [f"{self.program} is a stand-in. {usage}", f"Options: {options.known}"]
        elif options.has("version"):
            self.lines.append(version)
        return options.has("help", "version")

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.lines += [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


class Options:
    """`known` lists options as `q|quiet` or `t|type=`, where `=` takes a value. Each goes by its last name."""

    def __init__(self, words: list[str], known: str, exit_code: int = 1) -> None:
        names: dict[str, str] = {}
        short, long = "", []
        for option in known.split():
            spellings, valued = option.rstrip("=").split("|"), option.endswith("=")
            for spelling in spellings:
                if len(spelling) == 1:
                    short += spelling + ":" * valued
                else:
                    long.append(spelling + "=" * valued)
                names["-" * min(len(spelling), 2) + spelling] = spellings[-1]
        self.known = " ".join(names)
        try:
            given, self.operands = getopt.gnu_getopt(words, short, long)
        except getopt.GetoptError as error:
            raise Refusal(f"This stand-in cannot go on: {error.msg}. See --help.", exit_code) from None
        self.given = [(names[spelling], value) for spelling, value in given]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.given)

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self.given if name in names]

    def get(self, name: str, default: str = "") -> str:
        return [default, *self.all(name)][-1]

    def listed(self, *names: str) -> list[str]:
        """The items of values such as `a,b`."""
        return [item for value in self.all(*names) for item in value.split(",") if item]


def number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
