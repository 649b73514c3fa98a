"""The archive that a guest's kernel starts from."""

import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from arena.backends.vm.kernel import kernel_folder
from arena.backends.vm.source import SOURCE


def initramfs(start: str, extras: Mapping[str, bytes]) -> bytes:
    """`start` is the script that becomes PID 1, and `extras` are more files for its root."""
    kernel = kernel_folder()
    busybox = (kernel / "busybox").read_bytes()
    script = f"export PYTHONPATH=/{SOURCE}\n{start}\n".encode()
    inside = {"start": script, "busybox": busybox, "image/.keep": b"", **extras}
    files = {"init": Path(__file__).with_name("init.sh").read_bytes(), "busybox": busybox}
    files |= {f"modules/{module.name}": module.read_bytes() for module in (kernel / "modules").iterdir()}
    files |= {f"files/{path}": content for path, content in inside.items()}
    folders = sorted({str(folder) for path in files for folder in PurePosixPath(path).parents} - {"."})
    entries = [_entry(folder, stat.S_IFDIR) for folder in folders]
    entries += [_entry(path, stat.S_IFREG, content) for path, content in files.items()]
    return b"".join([*entries, _entry("TRAILER!!!", 0)])


def _entry(path: str, kind: int, content: bytes = b"") -> bytes:
    """In cpio's newc format, which is the one that the kernel reads."""
    name = path.encode() + b"\0"
    numbers = (0, kind | 0o755, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name), 0)
    head = b"070701" + b"".join(b"%08x" % number for number in numbers) + name
    return head + bytes(-len(head) % 4) + content + bytes(-len(content) % 4)
