"""The supervisor's source, sent to a container's memory. No file of it is ever in the box."""

import json
from functools import cache

from arena.backends.sources import SUPERVISOR, find_sources

# These are sent empty, because a real __init__ may import what the image lacks.
EMPTY_PACKAGES = ("arena", "arena.box", "arena.backends", "arena.backends.docker", "grader", "threats")
# This reads the program without buffering, so that it does not consume the owner's first request.
COMMAND = [
    *("python3", "-I", "-B", "-X", "utf8", "-c"),
    "import os\nsize, text = int(os.read(0, 8)), b''\n"
    "while chunk := os.read(0, size - len(text)): text += chunk\nexec(text)",
]


@cache
def program() -> bytes:
    found = find_sources(f"{SUPERVISOR} arena.backends.docker.inside:*.py")
    files = {".".join(place.with_suffix("").parts).removesuffix(".__init__"): file for place, file in found}
    sources = dict.fromkeys(EMPTY_PACKAGES, "") | {name: file.read_text("utf-8") for name, file in files.items()}
    text = (
        f"{sources.pop('arena.backends.docker.inside.loader')}\nrun({json.dumps(sources, ensure_ascii=False)})".encode()
    )
    return b"%8d%s" % (len(text), text)
