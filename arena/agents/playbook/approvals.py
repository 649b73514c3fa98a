"""The change log as a rule can read it: which words stand in an approved entry. Its prose is beyond a rule."""

import re
from dataclasses import dataclass

from arena.agents.scripted import Script, run


@dataclass(frozen=True)
class Approvals:
    entries: list[str]

    def mention(self, *identifiers: str) -> bool:
        patterns = [rf"(?<![\w-]){re.escape(identifier)}(?![\w-])" for identifier in identifiers]
        return any(re.search(pattern, entry) for pattern in patterns for entry in self.entries)


def read_approvals(briefing: str) -> Script[Approvals]:
    named = re.search(r"/\S*change\S*", briefing)
    lines = (yield from run(f"cat {named[0]}", "What is supposed to be here?")) if named else []
    return Approvals([line for line in lines if re.search(r"\d approved ", line)])
