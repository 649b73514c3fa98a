"""What decides an episode's outcome, besides its reset and its actions."""

from importlib.metadata import version

import threats
from arena.box.image import recipe_version


def current_versions() -> dict[str, str]:
    return {"arena": version("threat-arena"), "generators": threats.GENERATOR_VERSION, "image": recipe_version()}
