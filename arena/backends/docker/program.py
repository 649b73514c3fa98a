"""The supervisor's source, sent to a container's memory. No file of it is ever in the box."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("arena.box.supervisor", "arena.backends.docker.inside")
MODULES = """
    arena.box.channel arena.box.limits arena.box.linux arena.box.packets
    arena.errors grader.state threats.machine threats.scenario cronsim cronsim.cronsim pyseccomp
"""
NAMESPACE = "arena.backends.namespace"
NAMESPACE_MODULES = "cgroups disk ids init isolation memory mounts network sandbox scratch"
# These are sent empty, because a real __init__ may import what the image lacks.
EMPTY_PACKAGES = ("arena", "arena.box", "arena.backends", "arena.backends.docker", NAMESPACE, "grader", "threats")
# This reads the program without buffering, so that it does not consume the owner's first request.
COMMAND = [
    *("python3", "-I", "-B", "-X", "utf8", "-c"),
    "import os\nsize, text = int(os.read(0, 8)), b''\n"
    "while chunk := os.read(0, size - len(text)): text += chunk\nexec(text)",
]


@cache
def program() -> bytes:
    files = {name: _file_of(name) for name in MODULES.split()}
    files |= {name: _file_of(name) for name in (f"{NAMESPACE}.{each}" for each in NAMESPACE_MODULES.split())}
    for package in PACKAGES:
        folder = _file_of(package).parent
        files |= {f"{package}.{file.stem}".removesuffix(".__init__"): file for file in folder.glob("*.py")}
    sources = dict.fromkeys(EMPTY_PACKAGES, "") | {name: file.read_text("utf-8") for name, file in files.items()}
    text = (
        f"{sources.pop('arena.backends.docker.inside.loader')}\nrun({json.dumps(sources, ensure_ascii=False)})".encode()
    )
    return b"%8d%s" % (len(text), text)


def _file_of(module: str) -> Path:
    spec = find_spec(module)
    assert spec and spec.origin, module
    return Path(spec.origin)
