"""The first code that a container runs: imports the supervisor from memory."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class FromMemory:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        is_package = any(other.startswith(f"{name}.") for other in self._sources)
        return ModuleSpec(name, loader, is_package=is_package) if name in self._sources else None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


def run(sources: dict[str, str]) -> None:
    finder: Any = FromMemory(sources)
    sys.meta_path.insert(0, finder)
    importlib.import_module("arena.backends.docker.inside.isolation").serve()
