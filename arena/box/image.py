"""The Debian tree that every box starts from, built once into the user's cache folder."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from arena.box.needs import require_needs
from arena.errors import SetupError

GUEST = Path(__file__).with_name("guest")
SUITE = "bookworm"
NEWEST_FILE_TIME = "1735689600"  # So that a fresh image does not look freshly tampered with.
PACKAGES = (
    "at,binutils,busybox,cron,curl,file,gawk,git,iproute2,jq,lsof,net-tools,netbase,openssh-client,procps,psmisc,"
    "python3,sudo,gcc,libc6-dev"
)


@dataclass(frozen=True)
class Image:
    version: str
    folder: Path

    @property
    def rootfs(self) -> Path:
        return self.folder / "rootfs"


@cache
def recipe_version() -> str:
    recipe = hashlib.sha256(PACKAGES.encode())
    for source in sorted(path for path in GUEST.rglob("*") if path.is_file()):
        recipe.update(source.read_bytes())
    return f"{SUITE}-{recipe.hexdigest()[:10]}"


def ensure_image(progress: Callable[[str], None] | None = None) -> Image:
    """The image for today's recipe. `progress` hears of each stage if it has to be built."""
    image = Image(recipe_version(), user_cache_path("threat-arena") / recipe_version())
    if not image.folder.exists():
        require_needs()
        image.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(image.folder.parent / "build.lock"):
            if not image.folder.exists():
                _build(image.folder, progress or (lambda _stage: None))
    return image


def _build(folder: Path, progress: Callable[[str], None]) -> None:
    # Only a finished tree gets the real name, so an interrupted build is simply done again.
    partial = folder.with_name("partial")
    partial.mkdir(exist_ok=True)
    partial.chmod(0o777)  # The boxes' ids write here. The cache folder above keeps everyone else out.
    with tempfile.TemporaryFile(dir=folder.parent) as archive:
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
        environment = os.environ | {"SOURCE_DATE_EPOCH": NEWEST_FILE_TIME}
        log = []
        with subprocess.Popen(
            command,
            cwd=GUEST.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=archive,
            stderr=subprocess.PIPE,
            text=True,
        ) as bootstrap:
            for line in bootstrap.stderr or ():
                log.append(line)
                if line.startswith("I: ") and line.endswith("...\n"):
                    progress(line[3:].strip())
        if bootstrap.returncode:
            raise SetupError(
                f"mmdebstrap could not build the box image. It needs a Debian mirror.\n{''.join(log[-15:])}"
            )
        progress("unpacking...")
        archive.seek(0)
        unpack = subprocess.run(
            [sys.executable, "-m", "arena.box.unpack"], cwd=partial, stdin=archive, capture_output=True, text=True
        )
    if unpack.returncode:
        raise SetupError(f"The box image could not be unpacked. Run `arena doctor`.\n{unpack.stderr[-1000:]}")
    partial.chmod(0o755)
    partial.rename(folder)
