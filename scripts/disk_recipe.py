"""Copies what builds the box image into a folder, and writes the `build.py` that runs it. The Dockerfile calls this."""

import shutil
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUILDER = "arena.backends.vm.image"
DATA = ("arena/box/guest/**/*", "arena/box/layers/*", "arena/backends/*.gpg")

target = Path(sys.argv[1])
import_module(BUILDER)
# This leaves out each `__init__.py`. The arena's own would find the other packages incomplete.
loaded = [ROOT / f"{name.replace('.', '/')}.py" for name in sys.modules]
for file in filter(Path.is_file, [*loaded, *(path for pattern in DATA for path in ROOT.glob(pattern))]):
    (copy := target / file.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)

stacks = import_module("arena.runs.layers").every_layer()  # Not sooner, since it imports nearly everything.
(target / "build.py").write_text(
    f"from {BUILDER} import ensure_disks\n\nfor layers in {stacks}:\n    ensure_disks(layers=layers)\n"
)
