"""Keeps a key that the provider quotes back out of run files, logs and messages."""

import json
import re
from collections.abc import Iterable

HIDDEN = "[key]"


def hide(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        spellings = "|".join(map(re.escape, {secret, json.dumps(secret)[1:-1], secret.replace("/", r"\/")}))
        pattern = rf"(?:(?<![^\W_])|(?<=\\[nrt]))(?:{spellings})(?![^\W_])" if is_word(secret) else spellings
        text = re.sub(pattern, HIDDEN, text)
    return text


def is_word(secret: str) -> bool:
    """A placeholder such as `ollama`, `test` or `1234`, which a command may hold by chance."""
    return len(secret) < 6 or (len(secret) < 16 and (secret.isalpha() or secret.isdigit()))
