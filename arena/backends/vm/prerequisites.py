"""What a machine must have to run boxes in a virtual machine. None of it is a privilege."""

import platform
import shutil

from arena.backends.disks import disk_path
from arena.backends.vm.kernel import kernel_folder
from arena.backends.vm.processor import PROCESSORS, has_kvm, processor
from arena.box.backend import Prerequisite


def check_prerequisites() -> list[Prerequisite]:
    machine = f"{platform.system()} on {platform.machine()}"
    if platform.system() != "Linux" or platform.machine() not in PROCESSORS:
        return [Prerequisite("machine", False, machine, "Use Linux on x86-64 or 64-bit Arm.")]
    programs = {processor().package: processor().qemu, "util-linux": "setpriv"}
    if not (disk_path().exists() and kernel_folder().exists()):
        programs |= {"mmdebstrap": "mmdebstrap"}
    programs |= {"squashfs-tools-ng": "tar2sqfs"}  # Any episode may need one more layer.
    found = {package: shutil.which(program) for package, program in programs.items()}
    return [
        Prerequisite("machine", True, f"{machine}, {'with KVM' if has_kvm() else 'emulated, for lack of KVM'}", ""),
        *(
            Prerequisite(package, where is not None, where or "not installed", f"sudo apt-get install {package}")
            for package, where in found.items()
        ),
    ]
