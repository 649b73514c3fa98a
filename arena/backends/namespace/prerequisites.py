"""What a machine must have to run boxes in namespaces, and how to get each thing."""

import ctypes.util
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from arena.backends.disks import disk_path
from arena.backends.environment import python_path
from arena.backends.namespace import apparmor
from arena.backends.namespace.image import archive_path, image_folder
from arena.box.backend import Prerequisite
from arena.box.linux import SYSTEM_PATH

OLDEST_KERNEL = (5, 14)  # It has overlay mounts in user namespaces, and counts RLIMIT_NPROC per user namespace.
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
CONTAINER_OPTIONS = " ".join(f"--security-opt {guard}=unconfined" for guard in ("seccomp", "systempaths", "apparmor"))
# What the trial shows of each need, and the fix where no container or AppArmor is to blame.
NEEDS = {
    "user namespaces": (
        "65,536 ids mapped",
        "sudo sysctl user.max_user_namespaces=15000 (and, where it exists, kernel.unprivileged_userns_clone=1)",
    ),
    "overlay": ("an image's folder can be removed and made again", "sudo modprobe overlay"),
    "network": ("a veth pair leads to the sink", "sudo modprobe veth"),
    "nested namespaces": (
        "root in a box has its capabilities, its filter and its choice of pids",
        "Use a kernel with CONFIG_CHECKPOINT_RESTORE and CONFIG_SECCOMP_FILTER.",
    ),
}


def check_prerequisites() -> list[Prerequisite]:
    prerequisites = [_kernel()]
    if prerequisites[0].ok:
        prerequisites += _packages()
    if all(each.ok for each in prerequisites):
        prerequisites += [*_trial(), _setuid()]
    return prerequisites


def is_new_enough(kernel: str) -> bool:
    return tuple(int(number) for number in re.findall(r"\d+", kernel)[:2]) >= OLDEST_KERNEL


def _kernel() -> Prerequisite:
    ok = platform.system() == "Linux" and is_new_enough(platform.release())
    return Prerequisite("kernel", ok, f"{platform.system()} {platform.release()}", "Use Linux 5.14 or later.")


def _packages() -> list[Prerequisite]:
    programs = {"ip": "iproute2"} | ({"newuidmap": "uidmap"} if os.geteuid() else {})
    found = {package: shutil.which(program, path=SYSTEM_PATH) for program, package in programs.items()}
    found["libseccomp2"] = ctypes.util.find_library("seccomp")
    if not any(map(os.path.exists, (image_folder(), archive_path(), disk_path()))):
        found["mmdebstrap"] = shutil.which("mmdebstrap")
    return [
        Prerequisite(package, where is not None, where or "not installed", f"sudo apt-get install {package}")
        for package, where in found.items()
    ]


def _trial() -> list[Prerequisite]:
    command = [*apparmor.module_command("arena.backends.namespace.trial"), str(image_folder().parent)]
    environment = os.environ | python_path()
    trial = subprocess.run(command, capture_output=True, text=True, env=environment)
    if trial.returncode == 0:
        return [Prerequisite(need, True, shown, "") for need, (shown, _) in NEEDS.items()]
    need = (trial.stdout.splitlines() or [*NEEDS][:1])[-1]
    cause, _, fix = trial.stderr.strip().rpartition("Error: ")[2].partition("\n")
    return [Prerequisite(need, False, cause, fix or _likely_fix(need))]


def _setuid() -> Prerequisite:
    ok = "\nNoNewPrivs:\t1" not in Path("/proc/self/status").read_text()
    detail = "sudo works in a box" if ok else "no_new_privs is set, so sudo would fail in a box"
    fix = "Start the arena without NoNewPrivileges (systemd) or no-new-privileges (Docker), or use --backend docker."
    return Prerequisite("setuid programs", ok, detail, fix)


def _likely_fix(need: str) -> str:
    if any(mark.exists() for mark in CONTAINER_MARKS):
        return f"Start this container with {CONTAINER_OPTIONS}"
    return apparmor.fix() or NEEDS[need][1]
