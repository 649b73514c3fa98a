"""One row of the audit's table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    measured: str
    limit: str = ""  # Without one, the row only informs.
    passed: bool = True
    faults: tuple[str, ...] = ()  # Where to look when it fails.
