"""The Debian tree that every box starts from, built once into the user's cache folder.

The archive and the tree get their final names only when complete, so an interrupted build is simply done again.
"""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from arena.box.backend import Progress
from arena.box.recipe import GUEST, NEWEST_FILE_TIME, PACKAGES, SUITE, recipe_version
from arena.errors import SetupError


def image_folder() -> Path:
    return user_cache_path("threat-arena") / recipe_version()


def archive_path() -> Path:
    return image_folder().with_suffix(".tar")


def ensure_rootfs(progress: Progress = lambda _stage: None) -> Path:
    folder = image_folder()
    try:
        if not folder.exists():
            with _build_lock(progress):
                if not folder.exists():
                    _unpack(folder, progress)
    except OSError as error:
        fix = "Make room, or point XDG_CACHE_HOME at a local disk that you may write to."
        raise SetupError(f"The box image cannot be kept in {folder.parent}: {error.strerror}. {fix}") from None
    return folder / "rootfs"


def ensure_archive(progress: Progress = print) -> Path:
    """Do the half of the build that needs a mirror but no user namespace. The server's Dockerfile runs this early."""
    archive = archive_path()
    if not archive.exists():
        archive.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = archive.with_name("partial.tar")
        partial.unlink(missing_ok=True)  # A killed build's mmdebstrap may still be writing to it.
        try:
            _bootstrap(partial, progress)
            partial.rename(archive)
        finally:
            partial.unlink(missing_ok=True)
    return archive


def _build_lock(progress: Progress) -> FileLock:
    cache = image_folder().parent
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(cache / "build.lock")
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        progress("waiting for another process's build...")
    return lock


def _bootstrap(target: Path, progress: Progress) -> None:
    command = [
        "mmdebstrap",
        "--variant=minbase",
        "--format=tar",
        f"--include={PACKAGES}",
        '--customize-hook=mkdir "$1/guest"',
        "--customize-hook=sync-in guest /guest",
        '--customize-hook=chroot "$1" bash /guest/customise.sh',
        SUITE,
    ]
    log = []
    with (
        target.open("wb") as archive,
        subprocess.Popen(
            command,
            cwd=GUEST.parent,
            env=os.environ | {"SOURCE_DATE_EPOCH": NEWEST_FILE_TIME},
            stdin=subprocess.DEVNULL,
            stdout=archive,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        ) as bootstrap,
    ):
        for line in bootstrap.stderr or ():
            log.append(line)
            if line.startswith("I: ") and line.endswith("...\n"):
                progress(line[3:].strip())
    if bootstrap.returncode:
        raise SetupError(f"mmdebstrap could not build the box image. It needs a Debian mirror.\n{''.join(log[-15:])}")


def _unpack(folder: Path, progress: Progress) -> None:
    archive = ensure_archive(progress)
    progress("unpacking...")
    partial = folder.with_name("partial")
    partial.mkdir(exist_ok=True)
    partial.chmod(0o777)  # The boxes' ids write here. The cache folder above keeps everyone else out.
    with archive.open("rb") as source:
        command = [sys.executable, "-P", "-m", "arena.backends.namespace.unpack", str(partial)]
        unpack = subprocess.run(command, stdin=source, capture_output=True, text=True)
    if unpack.returncode:
        raise SetupError(f"The box image could not be unpacked. Run `arena doctor`.\n{unpack.stderr[-1000:]}")
    partial.chmod(0o755)
    partial.rename(folder)
    archive.unlink()
