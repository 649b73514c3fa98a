"""The Python that a guest runs."""

import importlib.util
import marshal
import sys
from functools import cache

from arena.backends.sources import NAMESPACES, SUPERVISOR, find_sources

SOURCE = "opt/arena"
_RECIPE = "arena.box.recipe arena.box:layers/*.sh"  # A layer's folder is named by the digest of its script.
FOR_BOXES = f"{SUPERVISOR} {_RECIPE} arena.backends.vm.frames arena.backends.vm.relay"
FOR_BUILDS = f"{NAMESPACES} {_RECIPE} arena.backends.debian arena.backends:*.gpg arena.box.backend arena.box:guest/*.*"
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # Python uses such byte code without a look at its source.


@cache
def source_files(names: str) -> dict[str, bytes]:
    """With byte code, since compiling takes seconds under emulation. Another version of Python ignores that."""
    files = {}
    for place, file in find_sources(names):
        path = SOURCE / place
        files[str(path)] = source = file.read_bytes()
        if path.suffix == ".py":
            code = marshal.dumps(compile(source, f"/{path}", "exec", dont_inherit=True))
            cached = path.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
            files[str(cached)] = importlib.util.MAGIC_NUMBER + _UNCHECKED + code
    return files
