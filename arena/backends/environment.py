"""The variables that the arena's own child processes are given."""

import os
import sys


def python_path() -> dict[str, str]:
    """With it, a child imports the same code as this process, from any working folder."""
    return {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def proxies() -> dict[str, str]:
    """A build needs these to reach its mirror, and nothing else of the user's environment."""
    return {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
