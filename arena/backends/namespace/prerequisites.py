"""What a machine must have to run boxes in namespaces, and how to get each thing."""

import ctypes.util
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

from arena.backends.disks import disk_path
from arena.backends.namespace.image import archive_path, image_folder
from arena.box.backend import Prerequisite
from arena.box.linux import SYSTEM_PATH

OLDEST_KERNEL = (5, 14)  # It has overlay mounts in user namespaces, and counts RLIMIT_NPROC per user namespace.
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
CONTAINER_OPTIONS = " ".join(f"--security-opt {guard}=unconfined" for guard in ("seccomp", "systempaths", "apparmor"))
TRIAL = f"""
import os
from arena.backends.namespace.ids import become_box_root
become_box_root()
command = "unshare --pid --net --fork --mount-proc true".split()
os.execvpe("unshare", command, {{"PATH": "{SYSTEM_PATH}"}})
"""


def check_prerequisites() -> list[Prerequisite]:
    prerequisites = [_kernel()]
    if prerequisites[0].ok:
        prerequisites += _packages()
    if all(each.ok for each in prerequisites):
        prerequisites += [_user_namespaces(), _setuid()]
    return prerequisites


def _kernel() -> Prerequisite:
    version = tuple(int(number) for number in re.findall(r"\d+", platform.release())[:2])
    ok = platform.system() == "Linux" and version >= OLDEST_KERNEL
    return Prerequisite("kernel", ok, f"{platform.system()} {platform.release()}", "Use Linux 5.14 or later.")


def _packages() -> list[Prerequisite]:
    programs = {"ip": "iproute2"} | ({"newuidmap": "uidmap"} if os.geteuid() else {})
    found = {package: shutil.which(program, path=SYSTEM_PATH) for program, package in programs.items()}
    found["libseccomp2"] = ctypes.util.find_library("seccomp")
    if not any(map(os.path.exists, (image_folder(), archive_path(), disk_path()))):
        found["mmdebstrap"] = shutil.which("mmdebstrap")
        found["debian-archive-keyring"] = str(KEYRING) if KEYRING.exists() else None
    return [
        Prerequisite(package, where is not None, where or "not installed", f"sudo apt-get install {package}")
        for package, where in found.items()
    ]


def _user_namespaces() -> Prerequisite:
    trial = subprocess.run([sys.executable, "-P", "-c", TRIAL], capture_output=True, text=True)
    if trial.returncode == 0:
        return Prerequisite("user namespaces", True, "65,536 ids mapped", "")
    cause, _, fix = trial.stderr.strip().rpartition("Error: ")[2].partition("\n")
    return Prerequisite("user namespaces", False, cause, fix or _likely_fix())


def _setuid() -> Prerequisite:
    ok = "\nNoNewPrivs:\t1" not in Path("/proc/self/status").read_text()
    detail = "sudo works in a box" if ok else "no_new_privs is set, so sudo would fail in a box"
    fix = "Start the arena without NoNewPrivileges (systemd) or no-new-privileges (Docker), or use --backend docker."
    return Prerequisite("setuid programs", ok, detail, fix)


def _likely_fix() -> str:
    if any(mark.exists() for mark in CONTAINER_MARKS):
        return f"Start this container with {CONTAINER_OPTIONS}"
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor restricts them, as on Ubuntu 24.04. To lift that for all programs: "
            "echo kernel.apparmor_restrict_unprivileged_userns=0 | sudo tee /etc/sysctl.d/60-userns.conf "
            "&& sudo sysctl --system"
        )
    return "sudo sysctl user.max_user_namespaces=15000 (and, where it exists, kernel.unprivileged_userns_clone=1)"
