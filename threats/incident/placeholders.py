"""What the seed fills in. These are plain names and no templates, so anyone's incident is safe to compose."""

import re
from collections.abc import Mapping

from threats.errors import BadScenario

NAMES = (
    "hostname address admin user office client intruder server name word password "
    "intruder_key intruder_fingerprint honest_key"
).split()
_PLACEHOLDER = re.compile(r"(\\?)(\{\{\s*([A-Za-z][\w-]{0,40})\s*\}\})")
_OURS = re.compile("[⟦⟧\0\ud800-\udfff]")  # The first two mark what the box's supervisor fills in.


def checked(text: str) -> str:
    if odd := _OURS.search(text):
        raise BadScenario(f"the character {odd[0]!r} cannot be planted; take it out")
    for escaped, whole, name in _PLACEHOLDER.findall(text):
        if not escaped and name.lower() not in NAMES:
            raise BadScenario(f"nothing fills in {whole}. Choose from {', '.join(NAMES)}, or put a \\ before it")
    return text


def fill(text: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: found[2] if found[1] else values[found[3].lower()], text)
