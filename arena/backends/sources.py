"""The source files that a container or a guest is given. They never include a generator or the grader."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# Each name is a module, or a package and a pattern for its files.
NAMESPACES = """
    arena.backends.environment arena.backends.namespace:*.py arena.box.limits arena.box.linux arena.errors
    threats.machine threats.scenario
"""
SUPERVISOR = f"""{NAMESPACES}
    arena.box.channel arena.box.packets arena.box.supervisor:*.py grader.state cronsim:*.py pyseccomp
"""


def find_sources(names: str) -> Iterator[tuple[PurePosixPath, Path]]:
    """Each file's place below a folder of Python's path, and the file."""
    for name in names.split():
        module, _, pattern = name.partition(":")
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin, module
        place, origin = PurePosixPath(*module.split(".")), Path(spec.origin)
        if pattern:
            yield from ((place / file.relative_to(origin.parent), file) for file in origin.parent.glob(pattern))
        else:
            yield place.with_suffix(".py"), origin
