"""Writes a machine's files into a box that has not started yet."""

import os
import posixpath
import time
from collections.abc import Iterable
from pathlib import Path

from arena.box.keeper.files import Files
from threats.machine import File, fill_stamps


def plant(files: Files, planted: Iterable[File]) -> None:
    image = Files(".")
    now = int(time.time())
    changed: dict[str, int] = {}
    for file in planted:
        folder = posixpath.dirname(file.path)
        while folder != "/" and not files.mode(folder):
            changed[folder] = max(changed.get(folder, 0), now - file.age_s)
            folder = posixpath.dirname(folder)
        changed[folder] = max(changed.get(folder, 0), now - file.age_s)
        files.make_folder(posixpath.dirname(file.path), file.owner)
        _write(files, image, file, now)
    for folder, when in changed.items():
        with files.opened(folder, os.O_DIRECTORY) as fd:
            os.utime(fd, (when, when))


def _write(files: Files, image: Files, file: File, now: int) -> None:
    times = (now - file.age_s, now - file.age_s)
    if file.link:
        files.link(file.path, file.link)
        with files.opened(posixpath.dirname(file.path), os.O_PATH) as folder:
            os.utime(posixpath.basename(file.path), times, dir_fd=folder, follow_symlinks=False)
        return
    content = fill_stamps(file.text, now).encode()
    if file.base and (original := image.pin(file.base)) is not None:
        content = Path(f"/proc/self/fd/{original}").read_bytes() + content
        os.close(original)
    with files.opened(file.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600) as fd:
        os.write(fd, content)
        os.chown(fd, file.owner, file.owner)
        os.chmod(fd, file.mode)
        os.utime(fd, times)
