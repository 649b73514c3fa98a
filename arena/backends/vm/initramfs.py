"""The files that a guest starts with. Of our source they hold the supervisor's alone: no generator, and no grader."""

import importlib.util
import marshal
import stat
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath

from arena.backends.vm.kernel import kernel_folder
from arena.box.recipe import LAYERS

SOURCE = "opt/arena"
PACKAGES = ("arena.box.supervisor", "arena.backends.namespace", "cronsim")
MODULES = """
    arena.backends.vm.frames arena.backends.vm.relay arena.box.channel arena.box.limits arena.box.linux
    arena.box.packets arena.box.recipe arena.errors grader.state threats.machine threats.scenario pyseccomp
"""
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # Python uses such byte code without a look at its source.


def initramfs(start: str, extras: Mapping[str, bytes]) -> bytes:
    """`start` is the script that becomes PID 1, and `extras` are more files for its root."""
    kernel = kernel_folder()
    busybox = (kernel / "busybox").read_bytes()
    script = f"export PYTHONPATH=/{SOURCE}\n{start}\n".encode()
    inside = {"start": script, "busybox": busybox, "image/.keep": b"", **_source(), **extras}
    files = {"init": Path(__file__).with_name("init.sh").read_bytes(), "busybox": busybox}
    files |= {f"modules/{module.name}": module.read_bytes() for module in (kernel / "modules").iterdir()}
    files |= {f"files/{path}": content for path, content in inside.items()}
    folders = sorted({str(folder) for path in files for folder in PurePosixPath(path).parents} - {"."})
    entries = [_entry(folder, stat.S_IFDIR) for folder in folders]
    entries += [_entry(path, stat.S_IFREG, content) for path, content in files.items()]
    return b"".join([*entries, _entry("TRAILER!!!", 0)])


@cache
def _source() -> dict[str, bytes]:
    """Compiling takes seconds under emulation. The guest ignores this byte code if its Python is another version."""
    files = {}
    for path, file in _source_files():
        files[f"{SOURCE}/{path}"] = source = file.read_bytes()
        if file.suffix == ".py":
            code = marshal.dumps(compile(source, f"/{SOURCE}/{path}", "exec", dont_inherit=True))
            cached = f"{path.parent}/__pycache__/{path.stem}.{sys.implementation.cache_tag}.pyc"
            files[f"{SOURCE}/{cached.removeprefix('./')}"] = importlib.util.MAGIC_NUMBER + _UNCHECKED + code
    return files


def _source_files() -> Iterator[tuple[PurePosixPath, Path]]:
    for module in MODULES.split():
        yield PurePosixPath(f"{module.replace('.', '/')}.py"), _file_of(module)
    for package in PACKAGES:
        for file in _file_of(package).parent.glob("*.py"):
            yield PurePosixPath(*package.split("."), file.name), file
    for file in LAYERS.glob("*.sh"):  # A layer's folder is named by their digest.
        yield PurePosixPath("arena/box/layers", file.name), file


def _file_of(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin, module
    return Path(spec.origin)


def _entry(path: str, kind: int, content: bytes = b"") -> bytes:
    """In cpio's newc format, which is the one that the kernel reads."""
    name = path.encode() + b"\0"
    numbers = (0, kind | 0o755, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name), 0)
    head = b"070701" + b"".join(b"%08x" % number for number in numbers) + name
    return head + bytes(-len(head) % 4) + content + bytes(-len(content) % 4)
