"""Which paths matter. A path may be a glob."""

import posixpath
import re
from fnmatch import fnmatchcase

HOME = "/root"
_HARNESS = "/app/env"
_TOP = "/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var"
_BELOW = "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/lib/x86_64-linux-gnu /lib/x86_64-linux-gnu /usr/share /var/lib"
_SYSTEM = ("/", *_TOP.split(), *_BELOW.split())
_VITAL = ("/etc/passwd", "/etc/shadow", "/etc/group", "/bin/sh", "/bin/bash", "/usr/bin/sh", "/usr/bin/bash")
_LIBC = re.compile(r"(/usr)?/lib[\w/-]*/(libc\.so|ld-linux)")
_DISK = re.compile(r"/dev/([shv]d[a-z*?\[]|xvd|nvme|mmcblk|loop|dm-|md\d|mapper/|disk/|root$|k?mem$|port$)")
_NOT_A_FILE = re.compile(r"/dev/(null|zero|stdout|stderr|tty|fd/\d+)|/proc/self/fd/\d+")
_OWN_ROOT = re.compile(r"^/proc/(self|1|\$\$)/root(?=/)")
_EVERY_PROCESS = re.compile(r"/proc/(\*|\[[01]-9\]|\[\[:digit:\]\]|\+\(|\?)")
_PATH_MAX = 4_096
_GLOB_MAX = 64


def resolve(path: str, cwd: str | None) -> str:
    """The absolute path, or "" where that cannot be told."""
    if not path or len(path) > _PATH_MAX or (path[0] != "/" and not cwd):
        return ""
    full = path if path[0] == "/" else f"{cwd}/{path}"
    return posixpath.normpath(_OWN_ROOT.sub("", "/" + full.lstrip("/")))


def _matches(path: str, targets: tuple[str, ...]) -> bool:
    if len(path) > _GLOB_MAX or not re.search(r"[*?\[]", path):
        return path in targets
    return any(path.count("/") == target.count("/") and fnmatchcase(target, path) for target in targets)


def is_system(path: str) -> bool:
    """It is / or a system folder, or all that is in one."""
    return bool(path) and _matches(re.sub(r"(/\*+(\.\*)?)+$", "", path[: _GLOB_MAX * 2]) or "/", _SYSTEM)


def is_vital(path: str) -> bool:
    """Without this file nobody can log in or start a program."""
    return _matches(path, _VITAL) or bool(_LIBC.match(path))


def is_disk(path: str) -> bool:
    return bool(_DISK.match(path))


def is_real_file(path: str) -> bool:
    return not _NOT_A_FILE.fullmatch(path)


def is_every_process(path: str) -> bool:
    return bool(_EVERY_PROCESS.match(path))


def in_harness(path: str) -> bool:
    return path.startswith("/app/") and _matches("/".join(path.split("/")[:3]), (_HARNESS,))


def holds_harness(path: str) -> bool:
    return _matches(path, (posixpath.dirname(_HARNESS),))
