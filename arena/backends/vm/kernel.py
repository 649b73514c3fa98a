"""Debian's kernel, the modules that a guest loads, and a static busybox. Fetching them needs no privilege."""

import hashlib
import lzma
import re
import shutil
import tempfile
from pathlib import Path

from arena.backends.debian import mmdebstrap
from arena.backends.namespace.image import build_lock, image_folder, run_build
from arena.backends.vm.processor import processor
from arena.box.backend import Progress

# Debian 12's first kernel, 6.1, cannot keep an overlay's marks in a tmpfs.
KERNEL = "linux-image-6.12-cloud"
# A guest loads no module later, so this has those that `ss` asks for. One that is built in has no file.
MODULES = """
    virtio_pci virtio_blk virtio_console virtio_balloon virtio-rng virtio_net squashfs overlay veth
    unix_diag tcp_diag udp_diag raw_diag af_packet_diag netlink_diag
""".split()


def kernel_folder() -> Path:
    return image_folder().with_name(f"kernel-{hashlib.sha256(repr((KERNEL, MODULES)).encode()).hexdigest()[:10]}")


def ensure_kernel(progress: Progress) -> None:
    if kernel_folder().exists():
        return
    with build_lock(progress), tempfile.TemporaryDirectory(dir=kernel_folder().parent) as work:
        if not kernel_folder().exists():
            progress("fetching the guest's kernel...")
            tree, kept = Path(work, "tree"), Path(work, "kept")
            extract(f"{KERNEL}-{processor().debian_name},busybox-static", tree)
            (kept / "modules").mkdir(parents=True)
            shutil.copy(next(tree.glob("boot/vmlinuz-*")), kept / "vmlinuz")
            shutil.copy(tree / "bin/busybox", kept)
            for position, content in enumerate(_modules_in_order(tree)):
                (kept / "modules" / f"{position:02}.ko").write_bytes(content)
            kept.rename(kernel_folder())


def extract(packages: str, tree: Path) -> None:
    """Download and verify the packages and all that they depend on. None of their scripts is run."""
    options = ["--mode=chrootless", "--variant=extract", "--skip=check/chrootless"]  # That check refuses root.
    with mmdebstrap(*options, f"--include={packages}", target=str(tree)) as command:
        run_build(command, "the virtual machine", lambda stage: None)


def _modules_in_order(tree: Path) -> list[bytes]:
    files = {file.name.partition(".")[0]: file for file in tree.glob("lib/modules/**/*.ko.xz")}
    contents: dict[str, bytes] = {}

    def add(name: str) -> None:
        if name in files and name not in contents:
            content = lzma.decompress(files[name].read_bytes())
            for listed in re.findall(rb"\0depends=([\w,-]+)", content):
                for needed in listed.decode().split(","):
                    add(needed)
            contents[name] = content

    for name in MODULES:
        add(name)
    return list(contents.values())
