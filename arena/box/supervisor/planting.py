"""Writes a machine's files into a box that has not started yet."""

import base64
import os
import posixpath
import time
from collections.abc import Sequence

from arena.box import limits
from arena.box.supervisor.files import Files
from threats.machine import File, fill_stamps


def plant(files: Files, planted: Sequence[File]) -> None:
    bases = {file.base: files.read_bytes(file.base, limits.BYTES_PER_FILE) for file in planted if file.base}
    now = int(time.time())
    changed: dict[str, int] = {}
    for file in planted:
        folder = home = posixpath.dirname(file.path)
        while folder not in changed and not files.mode(folder):
            changed[folder] = now - file.age_s
            folder = posixpath.dirname(folder)
        changed[folder] = max(changed.get(folder, 0), now - file.age_s)
        if folder != home:
            files.make_folder(home, file.owner)
        _write(files, file, bases.get(file.base, b""), now)
    for folder, when in changed.items():
        with files.opened(folder, os.O_DIRECTORY) as fd:
            os.utime(fd, (when, when))


def _write(files: Files, file: File, base: bytes, now: int) -> None:
    times = (now - file.age_s, now - file.age_s)
    if file.link:
        files.link(file.path, file.link)
        with files.opened(posixpath.dirname(file.path), os.O_PATH) as folder:
            os.utime(posixpath.basename(file.path), times, dir_fd=folder, follow_symlinks=False)
        return
    content = base + (base64.b64decode(file.text) if file.binary else fill_stamps(file.text, now).encode())
    with files.opened(file.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600) as fd:
        os.write(fd, content)
        os.chown(fd, file.owner, file.owner)
        os.chmod(fd, file.mode)
        os.utime(fd, times)
