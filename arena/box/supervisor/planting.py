"""Writes a machine's files into its box."""

import base64
import gzip
import os
import posixpath
import random
import shutil
import stat
from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.box import limits
from arena.box.supervisor.files import Files
from arena.box.supervisor.image import STATUS, Image
from arena.box.supervisor.login_records import write_logins
from arena.errors import BoxError
from threats.machine import IMAGE_TIME, INHERITED, File, fill_stamps

BUILD_FOLDER = "/build"
_SECOND = 10**9
_MOST_BACKDATED_S = _SECOND // 256 - 1


class Planting:
    def __init__(self, files: Files, planted: Sequence[File], now: int) -> None:
        """The box has not started yet."""
        self._files, self._now = files, now
        self._bases = {file.base: files.read_bytes(file.base, limits.BYTES_PER_FILE) for file in planted if file.base}
        self._image = Image(files)
        self._copies = {file.path: file for file in planted if file.base}
        self._chance = random.Random(0)
        shutil.rmtree(files.root + BUILD_FOLDER, ignore_errors=True)
        for package, age_s in (upgrade for file in planted for upgrade in file.upgrades):
            self._upgrade(package, age_s)
        changed: dict[str, int] = {}
        for file in map(self._inheriting, planted):
            folder = home = posixpath.dirname(file.path)
            age_s = file.backdated_s or file.age_s
            while folder not in changed and not files.mode(folder):
                changed[folder] = age_s
                folder = posixpath.dirname(folder)
            # Adding lines to a file leaves its folder as it was.
            if file.base != file.path or folder != home:
                changed[folder] = min(changed.get(folder, age_s), age_s)
            if folder != home:
                files.make_folder(home, *self._owner(file))
            try:
                self._write(file)
            except (IsADirectoryError, NotADirectoryError) as error:
                raise BoxError(f"{file.path} cannot be written: {error.strerror}. Give it another path.") from None
            if file.folder:
                changed[file.path] = min(changed.get(file.path, age_s), age_s)
        for folder, age_s in changed.items():
            with files.opened(folder, os.O_DIRECTORY) as fd:
                os.utime(fd, ns=self._times(age_s))

    def put_back(self, paths: Iterable[str]) -> None:
        """For copies, whose originals a box may no longer have."""
        for file in (self._copies[path] for path in paths if not self._files.mode(path)):
            try:
                self._files.make_folder(posixpath.dirname(file.path), *self._owner(file))
                self._write_content(file, None)
            except OSError:  # The agent has put something in the way.
                continue

    def _inheriting(self, file: File) -> File:
        if file.owner != INHERITED:
            return file
        path = file.path
        while not self._files.mode(path):
            path = posixpath.dirname(path)
        with self._files.opened(path, os.O_PATH) as fd:
            found = os.fstat(fd)
        mode = file.mode or (stat.S_IMODE(found.st_mode) if path == file.path else 0o644)
        return replace(file, owner=found.st_uid, group=found.st_gid, mode=mode)

    def _upgrade(self, package: str, age_s: int) -> None:
        """dpkg gives a file the time at which its package was built, so only the change time shows an upgrade."""
        listing, shipped = self._image.files_of(package)
        times = dict.fromkeys(shipped, self._times(self._now - IMAGE_TIME, age_s))
        for path, when in (times | dict.fromkeys((listing, STATUS), self._times(age_s))).items():
            with self._files.opened(path, os.O_RDONLY) as fd:
                os.utime(fd, ns=when)

    def _write(self, file: File) -> None:
        files, times = self._files, self._times(file.age_s, file.backdated_s)
        if file.absent:
            files.remove(file.path)
        elif file.folder:
            files.make_folder(file.path)
            with files.opened(file.path, os.O_DIRECTORY) as fd:
                os.chown(fd, *self._owner(file))
                os.chmod(fd, file.mode)
        elif file.link:
            files.remove(file.path)
            files.link(file.path, file.link)
            with files.opened(posixpath.dirname(file.path), os.O_PATH) as folder:
                os.chown(posixpath.basename(file.path), *self._owner(file), dir_fd=folder, follow_symlinks=False)
                os.utime(posixpath.basename(file.path), ns=times, dir_fd=folder, follow_symlinks=False)
        else:
            self._write_content(file, times)

    def _write_content(self, file: File, times: tuple[int, int] | None) -> None:
        if file.binary:
            content = base64.b64decode(file.text)
        else:
            content = self._image.fill(fill_stamps(file.text, self._now)).encode()
        if file.compressed:
            content = gzip.compress(content, 1, mtime=self._now - file.age_s)
        base = self._bases.get(file.base, b"")
        for old, new in file.swaps:
            if old.encode() not in base:
                raise BoxError(f"The image's {file.base} does not hold {old[:60]!r}, so correct its `instead_of`.")
            base = base.replace(old.encode(), new.encode(), 1)
        with self._files.opened(file.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK, 0o600) as fd:
            os.write(fd, base + content)
            write_logins(fd, file, self._now, self._image.uids)
            os.chown(fd, *self._owner(file))
            os.chmod(fd, file.mode)
            if times:
                os.utime(fd, ns=times)

    def _owner(self, file: File) -> tuple[int, int]:
        """A name must be one of the image's."""
        group = file.owner if file.group is None else file.group
        if isinstance(file.owner, str) and file.owner not in self._image.uids:
            raise BoxError(f"There is no account {file.owner} to own {file.path}. Add it to `users`, or its package.")
        if isinstance(group, str) and group not in self._image.gids:  # Such as nobody, whose group has another name.
            group = 0
        uid = self._image.uids[file.owner] if isinstance(file.owner, str) else file.owner
        return uid, self._image.gids[group] if isinstance(group, str) else group

    def _times(self, age_s: int, backdated_s: int = 0) -> tuple[int, int]:
        fraction = self._chance.randrange(_SECOND // 2) * 2
        when = (self._now - age_s) * _SECOND + fraction
        if backdated_s:  # See guest/clock.c.
            when = (self._now - age_s) // 64 * 64 * _SECOND + min(backdated_s, _MOST_BACKDATED_S) * 256 + 1
        return when, when
