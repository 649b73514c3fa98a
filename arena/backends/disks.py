"""The box image as read-only disks for a virtual machine: one for the base, and one for each layer.

The server image holds only these, so the namespace back end unpacks them where they exist.
"""

import contextlib
import os
import subprocess
import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

from arena.backends.namespace.ids import ROOT_FIRST_ID
from arena.backends.namespace.image import build_lock, image_folder, unpack
from arena.box.backend import Progress
from arena.box.recipe import layer_stacks, layer_version
from arena.errors import SetupError


def disk_path(layers: Sequence[str] = ()) -> Path:
    """The disk of the last of `layers`, or else of the base."""
    return image_folder().with_suffix(".disks") / (layer_version(layers) if layers else "base")


def folder_of(layers: Sequence[str]) -> Path:
    """Where the namespace back end keeps the same files."""
    return image_folder() / (layer_version(layers) if layers else "")


def write_disk(archive: IO[bytes], disk: Path, first_id: int = ROOT_FIRST_ID) -> None:
    """The files get the ids that boxes have in a guest."""
    command = ["tar2sqfs", "--quiet", "--force", "--no-xattr", "--compressor=lz4", str(disk)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as packer:
        assert packer.stdin and packer.stderr
        try:
            with contextlib.suppress(BrokenPipeError), packer.stdin:
                _shift_ids(archive, packer.stdin, first_id)
        except tarfile.TarError:
            raise SetupError("The files for a disk could not be read. Run `arena doctor`.") from None
        complaint = packer.stderr.read().decode(errors="replace")
    if packer.returncode:
        raise SetupError(f"A disk could not be written in {disk.parent}. Is there room?\n{complaint[-1000:]}")


@contextlib.contextmanager
def read_disk(disk: Path) -> Iterator[IO[bytes]]:
    """Its files as a tar archive, with the ids that a box sees."""
    reading_end, writing_end = os.pipe()

    def convert() -> None:
        command = ["sqfs2tar", "--no-xattr", "--root-becomes=.", str(disk)]
        with os.fdopen(writing_end, "wb") as target, subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
            assert reader.stdout
            with contextlib.suppress(tarfile.TarError):  # The exit code below says more.
                _shift_ids(reader.stdout, target, -ROOT_FIRST_ID)
            reader.stdout.read()
        if reader.returncode:
            raise SetupError(f"The disk {disk} is damaged. Remove it, and it is built again.")

    with ThreadPoolExecutor(1) as thread, os.fdopen(reading_end, "rb") as archive:
        converting = thread.submit(convert)
        try:
            yield archive
        finally:
            while archive.read(1 << 20):
                pass
            converting.result()


def unpack_disks(progress: Progress, layers: Sequence[str]) -> None:
    for wanted in [(), *layer_stacks(layers)]:
        if not folder_of(wanted).exists() and disk_path(wanted).exists():
            with build_lock(progress):
                if not folder_of(wanted).exists():
                    with read_disk(disk_path(wanted)) as archive:
                        unpack(archive, folder_of(wanted))


def _shift_ids(source: IO[bytes], target: IO[bytes], by: int) -> None:
    with (
        tarfile.open(fileobj=source, mode="r|") as old,
        tarfile.open(fileobj=target, mode="w|", format=tarfile.GNU_FORMAT) as new,
    ):
        for entry in old:
            if not (entry.ischr() or entry.isblk()):  # A box borrows its devices from the kernel that runs it.
                entry.uid, entry.gid, entry.uname, entry.gname = entry.uid + by, entry.gid + by, "", ""
                new.addfile(entry, old.extractfile(entry) if entry.isfile() else None)
