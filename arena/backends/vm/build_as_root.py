"""Builds a disk with chroot, for a root that may not make namespaces or mounts. That is the case in `docker build`."""

import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from arena.backends.disks import disk_path, read_disk, write_disk
from arena.backends.environment import proxies
from arena.backends.namespace.image import ensure_archive, run_build
from arena.backends.namespace.mounts import DEVICES
from arena.box.backend import Progress
from arena.box.linux import SYSTEM_PATH
from arena.box.recipe import layer_script, layer_stacks

BORROWED = ("dev", "etc/hosts", "etc/resolv.conf")
_TICK_S = 0.02  # A file's times advance only with the kernel's tick.


def can_build_as_root() -> bool:
    return os.geteuid() == 0 and subprocess.run(["chroot", "/", "true"], capture_output=True).returncode == 0


def build_as_root(layers: Sequence[str], disk: Path, progress: Progress) -> None:
    if not layers:
        with (base := ensure_archive(progress)).open("rb") as archive:
            write_disk(archive, disk)
        base.unlink()
        return
    progress(f"adding the layer {layers[-1]}...")
    with tempfile.TemporaryDirectory(dir=disk.parent) as work, tempfile.TemporaryFile(dir=disk.parent) as changes:
        root = Path(work)
        _lay_out(layers[:-1], root)
        started_ns = time.time_ns()
        time.sleep(_TICK_S)
        # The script is an argument, since apt would read it from standard input.
        command = ["chroot", work, "bash", "-c", f"exec >&2\n{layer_script(layers[-1])}"]
        run_build(command, f"the layer {layers[-1]}", progress, env=proxies() | {"PATH": SYSTEM_PATH, "HOME": "/root"})
        with tarfile.open(fileobj=changes, mode="w") as tree:
            for path in _changed_since(started_ns, root):
                tree.add(root / path, str(path), recursive=False)
        changes.seek(0)
        write_disk(changes, disk)


def _lay_out(layers: Sequence[str], root: Path) -> None:
    for lower in [(), *layer_stacks(layers)]:
        with read_disk(disk_path(lower)) as archive:
            subprocess.run(["tar", "-x", "--numeric-owner", "-C", root], stdin=archive, check=True)
    subprocess.run(["cp", "-a", *(f"/dev/{name}" for name in DEVICES), root / "dev"], check=True)
    (root / "dev/shm").chmod(0o1777)
    for name in BORROWED[1:]:
        shutil.copy(f"/{name}", root / name)


def _changed_since(moment_ns: int, root: Path) -> list[Path]:
    """With the folders that lead to them. As on an overlay, a layer only adds files."""
    changed = set()
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = Path(folder, name).relative_to(root)
            if (root / path).lstat().st_ctime_ns > moment_ns and not any(map(path.is_relative_to, BORROWED)):
                changed |= {path, *path.parents}
    return sorted(changed)
