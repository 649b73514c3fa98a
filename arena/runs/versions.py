"""What decides an episode's outcome, besides its reset and its actions."""

from importlib.metadata import version

import threats
from arena.backends.choice import choose_backend


def code_versions() -> dict[str, str]:
    return {"arena": version("threat-arena"), "generators": threats.GENERATOR_VERSION}


def current_versions() -> dict[str, str]:
    return code_versions() | {"image": choose_backend().usable().prepare()}
