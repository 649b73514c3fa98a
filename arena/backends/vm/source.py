"""The Python that a guest runs. It never holds a generator or the grader."""

import importlib.util
import marshal
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

SOURCE = "opt/arena"
# Each is a module, or a package and a pattern for its files. A layer's folder is named by the digest of its script.
_SHARED = """
    arena.backends.namespace:*.py arena.box.limits arena.box.linux arena.box.recipe arena.box:layers/*.sh arena.errors
    threats.machine threats.scenario
"""
FOR_BOXES = f"""{_SHARED}
    arena.backends.vm.frames arena.backends.vm.relay arena.box.channel arena.box.packets arena.box.supervisor:*.py
    grader.state cronsim:*.py pyseccomp
"""
FOR_BUILDS = f"{_SHARED} arena.backends.debian arena.backends:*.gpg arena.box.backend arena.box:guest/*.*"
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # Python uses such byte code without a look at its source.


@cache
def source_files(names: str) -> dict[str, bytes]:
    """With byte code, since compiling takes seconds under emulation. Another version of Python ignores that."""
    files = {}
    for path, file in _find(names):
        files[str(path)] = source = file.read_bytes()
        if path.suffix == ".py":
            code = marshal.dumps(compile(source, f"/{path}", "exec", dont_inherit=True))
            cached = path.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
            files[str(cached)] = importlib.util.MAGIC_NUMBER + _UNCHECKED + code
    return files


def _find(names: str) -> Iterator[tuple[PurePosixPath, Path]]:
    for name in names.split():
        module, _, pattern = name.partition(":")
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin, module
        place, origin = PurePosixPath(SOURCE, *module.split(".")), Path(spec.origin)
        if pattern:
            yield from ((place / file.relative_to(origin.parent), file) for file in origin.parent.glob(pattern))
        else:
            yield place.with_suffix(".py"), origin
