"""The staff's change notes, as a rule can read them."""

import re

from arena.agents.scripted import Script, run


def read_notes(briefing: str) -> Script[str]:
    named = re.search(r"/[\w/]*change[\w.]*\w", briefing)
    return "\n".join((yield from run(f"cat {named[0]}", "What do the staff's notes say?"))) if named else ""


def mention(notes: str, *identifiers: str) -> bool:
    return any(re.search(rf"(?<![\w-]){re.escape(identifier)}(?![\w-])", notes) for identifier in identifiers)
