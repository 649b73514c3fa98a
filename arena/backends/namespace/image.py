"""The Debian tree that every box starts from, built once into the user's cache folder.

The archive and the tree get their final names only when complete, so an interrupted build is simply done again.
It needs only the standard library, so that a build can start before Python's packages are installed.
"""

import contextlib
import fcntl
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from arena.backends.debian import mmdebstrap
from arena.backends.environment import python_path
from arena.backends.namespace.apparmor import module_command
from arena.box.backend import Progress, announce
from arena.box.recipe import (
    GUEST,
    NEWEST_FILE_TIME,
    PACKAGES,
    layer_folders,
    layer_script,
    layer_stacks,
    layer_version,
    recipe_version,
)
from arena.errors import SetupError

# As --dpkgopt, these would also send the first packages through a slow filter. finish.sh removes their file.
DPKG_OPTIONS = r"force-unsafe-io\npath-exclude=/usr/share/locale/*\n"
# What a failed build may have printed, and what that means.
CAUSES = {
    "NO_PUBKEY|Missing key|EXPKEYSIG": "The mirror is signed with a key that is unknown here, or has expired. "
    "Check the clock, and install a newer debian-archive-keyring or update the arena.",
    "No space left on device": "Make room, or point TMPDIR and XDG_CACHE_HOME at a disk that has it.",
}


def image_folder() -> Path:
    return Path(
        os.environ.get("XDG_CACHE_HOME", "").strip() or Path.home() / ".cache", "threat-arena", recipe_version()
    )


def archive_path() -> Path:
    return image_folder().with_suffix(".tar")


def ensure_image(progress: Progress = announce, layers: Sequence[str] = ()) -> Path:
    folder, stacks = image_folder(), layer_stacks(layers)
    with writing_to_the_cache():
        if not folder.exists():
            with build_lock(progress):
                if not folder.exists():
                    _unpack(folder, progress)
        for wanted in stacks:
            if not (folder / layer_version(wanted)).exists():
                with build_lock(progress):
                    if not (folder / layer_version(wanted)).exists():
                        _build_layer(folder, wanted, progress)
    return folder


@contextlib.contextmanager
def writing_to_the_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Make room, or point XDG_CACHE_HOME at a local disk that you may write to."
        raise SetupError(f"The box image cannot be kept in {image_folder().parent}: {error.strerror}. {fix}") from None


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


@contextlib.contextmanager
def build_lock(progress: Progress) -> Iterator[None]:
    cache = image_folder().parent
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (cache / "build.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("waiting for the build that is under way...")
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # A process forked meanwhile would otherwise keep it.


def _bootstrap(target: Path, progress: Progress) -> None:
    options = [
        "--variant=minbase",
        "--format=tar",
        f"--include={PACKAGES}",
        f'--extract-hook=printf "{DPKG_OPTIONS}" > "$1/etc/dpkg/dpkg.cfg.d/99mmdebstrap"',
        '--customize-hook=mkdir "$1/guest"',
        "--customize-hook=sync-in guest /guest",
        '--customize-hook=chroot "$1" bash /guest/customise.sh',
    ]
    with target.open("wb") as archive, mmdebstrap(*options) as command:
        environment = os.environ | {"SOURCE_DATE_EPOCH": NEWEST_FILE_TIME}
        run_build(command, "the box image", progress, cwd=GUEST.parent, env=environment, stdout=archive)


def _build_layer(folder: Path, layers: Sequence[str], progress: Progress) -> None:
    progress(f"adding the layer {layers[-1]}...")
    partial = folder / "partial"
    partial.mkdir(exist_ok=True)
    partial.chmod(0o777)
    command = [*module_command("arena.backends.namespace.layer"), *layer_folders(layers[:-1]), partial.name]
    environment = os.environ | python_path()
    script = f"exec >&2\n{layer_script(layers[-1])}"
    run_build(command, f"the layer {layers[-1]}", progress, script, cwd=folder, env=environment)
    partial.chmod(0o755)
    partial.rename(folder / layer_version(layers))


def run_build(command: list[str], what: str, progress: Progress, script: str = "", **options: Any) -> None:
    log = []
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, errors="replace", **pipes | options) as build:
        assert build.stdin and build.stderr
        with build.stdin:
            build.stdin.write(script)
        try:
            for line in build.stderr:
                log.append(line)
                if line.startswith("I: ") and line.endswith("...\n"):
                    progress(line[3:].strip())
        except BaseException:
            build.terminate()
            build.stderr.read()  # mmdebstrap removes its tree only if it can still say so.
            raise
    if build.returncode:
        causes = (cause for sign, cause in CAUSES.items() if re.search(sign, "".join(log)))
        cause = next(causes, "That needs a Debian mirror.")
        raise SetupError(f"Could not build {what}. {cause}\n{''.join(log[-15:])}")


def _unpack(folder: Path, progress: Progress) -> None:
    archive = ensure_archive(progress)
    progress("unpacking...")
    with archive.open("rb") as source:
        unpack(source, folder)
    archive.unlink()


def unpack(archive: IO[bytes], folder: Path) -> None:
    """Make `folder`, with the archive's files in its `rootfs`."""
    partial = folder.with_name("partial")
    partial.mkdir(exist_ok=True)
    partial.chmod(0o777)  # The boxes' ids write here. The cache folder above keeps everyone else out.
    command = [*module_command("arena.backends.namespace.unpack"), str(partial)]
    done = subprocess.run(command, stdin=archive, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"The box image could not be unpacked. Run `arena doctor`.\n{done.stderr[-1000:]}")
    partial.chmod(0o755)
    partial.rename(folder)
