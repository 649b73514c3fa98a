"""What a machine must have to run boxes, and how to get each thing."""

import ctypes.util
import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from arena.errors import SetupError

# Programs that run as the boxes' ids are looked up here, since the user's own folders are closed to them.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
OLDEST_KERNEL = (5, 11)  # Overlay mounts in a user namespace.
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Need:
    name: str
    ok: bool
    detail: str
    fix: str


def check_needs() -> list[Need]:
    kernel = _kernel()
    if not kernel.ok:
        return [kernel]
    programs = {"bwrap": "bubblewrap", "mmdebstrap": "mmdebstrap", "ip": "iproute2"}
    if os.geteuid() != 0:
        programs["newuidmap"] = "uidmap"
    found = {package: shutil.which(program, path=SYSTEM_PATH) for program, package in programs.items()}
    found["libseccomp2"] = ctypes.util.find_library("seccomp")
    keyring = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
    found["debian-archive-keyring"] = str(keyring) if keyring.exists() else None
    packages = [
        Need(package, where is not None, where or "not installed", f"sudo apt-get install {package}")
        for package, where in found.items()
    ]
    return [kernel, *packages, _user_namespaces()]


def require_needs() -> None:
    missing = [f"  {need.name}: {need.detail}\n    {need.fix}" for need in check_needs() if not need.ok]
    if missing:
        raise SetupError("\n".join(["This machine cannot run boxes yet:", *missing]))


def _kernel() -> Need:
    version = tuple(int(number) for number in re.findall(r"\d+", platform.release())[:2])
    ok = platform.system() == "Linux" and version >= OLDEST_KERNEL
    return Need("kernel", ok, f"{platform.system()} {platform.release()}", "Use Linux 5.11 or later.")


def _user_namespaces() -> Need:
    attempt = subprocess.run(
        [sys.executable, "-c", "from arena.box.ids import become_box_root; become_box_root()"],
        capture_output=True,
        text=True,
    )
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        fix = "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
        return Need("user namespaces", False, "AppArmor restricts them, as Ubuntu 24.04 does by default", fix)
    detail = attempt.stderr.strip().rpartition("Error: ")[2] if attempt.returncode else "65,536 ids mapped"
    fix = "Install uidmap, have a range in /etc/subuid and /etc/subgid, and set user.max_user_namespaces above 0."
    return Need("user namespaces", attempt.returncode == 0, detail, fix)
