"""What differs between processors. A guest has the machine's own kind, as the box image does."""

import os
import platform
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Processor:
    debian_name: str
    qemu: str
    package: str
    board: str
    emulated_as: str
    console: str


PROCESSORS = {
    "x86_64": Processor("amd64", "qemu-system-x86_64", "qemu-system-x86", "pc", "qemu64,+rdrand", "ttyS0"),
    "aarch64": Processor(
        "arm64", "qemu-system-aarch64", "qemu-system-arm", "virt,gic-version=max", "cortex-a72", "ttyAMA0"
    ),
}


def processor() -> Processor:
    return PROCESSORS[platform.machine()]


@cache
def has_kvm() -> bool:
    """Some cloud machines have /dev/kvm without the processor's help, and an ordinary kernel hangs on it."""
    if os.environ.get("ARENA_KVM", "").lower() == "off" or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    return platform.machine() != "x86_64" or bool(re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text()))
