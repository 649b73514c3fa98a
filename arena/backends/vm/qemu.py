"""One QEMU process, which cannot outlive its owner."""

import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from string import ascii_lowercase

from arena.backends.disks import disk_path
from arena.backends.vm.initramfs import initramfs
from arena.backends.vm.kernel import kernel_folder
from arena.backends.vm.processor import has_kvm, processor
from arena.box.limits import EMULATION_SLOWDOWN
from arena.cores import usable_cores

# The largest fleet fits with every box at its limit. The machine gives only the part that is in use.
MEMORY_MIB = 7168
MAX_CORES = 8
MAX_DISKS = 20  # Each takes a slot of the one PCI bus.
# Emulated code does not speculate, and at random addresses every program would be translated again at each start.
_EMULATED_KERNEL = (
    f"mitigations=off norandmaps nokaslr init_on_alloc=0 psi=0 cryptomgr.notests ARENA_SLOWDOWN={EMULATION_SLOWDOWN}"
)
_SANDBOX = "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny"
_KEPT_CONSOLE_BYTES = 4096


def slowdown() -> int:
    return 1 if has_kvm() else EMULATION_SLOWDOWN


def device(position: int) -> str:
    return f"/dev/vd{ascii_lowercase[position]}"


def drive(file: Path, *, writable: bool = False) -> list[str]:
    name = str(file).replace(",", ",,")
    return ["-drive", f"file={name},format=raw,if=virtio,readonly={'off' if writable else 'on'}"]


def image_of(layers: Sequence[Path]) -> tuple[list[str], str]:
    """The options that give a guest the base and these layers, and the script that lays them out in /image."""
    options, script = [], "cd /image\n"
    for position, disk in enumerate([disk_path(), *layers]):
        folder = f"{disk.name}/rootfs" if position else "rootfs"
        options += drive(disk)
        script += f"/busybox mkdir -p {folder}\n/busybox mount -t squashfs -o ro {device(position)} {folder}\n"
    return options, script


class Qemu:
    def __init__(
        self,
        start: str,
        options: Sequence[str],
        files: Mapping[str, bytes],
        *,
        pass_fds: Sequence[int] = (),
        on_console: Callable[[str], None] = lambda line: None,
    ) -> None:
        """The guest runs the script `start`. It has no device but its console and those in `options`."""
        self._console, self._on_console = b"", on_console
        started: Future[subprocess.Popen[bytes]] = Future()
        with os.fdopen(os.memfd_create("initramfs"), "wb") as archive:
            archive.write(initramfs(start, files))
            archive.flush()
            command = [*_command(), "-initrd", f"/proc/self/fd/{archive.fileno()}", *options]
            arguments = (command, [archive.fileno(), *pass_fds], started)
            self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
            self._thread.start()
            self._process = started.result()

    def wait(self) -> None:
        self._thread.join()

    def end(self) -> None:
        self._process.kill()
        self.wait()

    def last_words(self) -> str:
        """What QEMU and the guest last printed, less the kernel's complaint that its init has ended."""
        return self._console.decode(errors="replace").replace("\r", "").partition("Kernel panic")[0]

    def _run(self, command: list[str], fds: list[int], started: "Future[subprocess.Popen[bytes]]") -> None:
        """The kernel kills QEMU when the thread that started it ends, so this one lasts as long as QEMU does."""
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=fds,
                env={"PATH": os.environ.get("PATH", os.defpath)},  # The owner's keys stay out of its memory.
                start_new_session=True,  # Ctrl-C is for the owner, who then closes its boxes.
            )
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(process)
        with process:
            assert process.stdout
            while line := process.stdout.readline(_KEPT_CONSOLE_BYTES):
                if b"Kernel panic" not in self._console:
                    self._console = (self._console + line)[-_KEPT_CONSOLE_BYTES:]
                self._on_console(line.decode(errors="replace").strip())


def _command() -> list[str]:
    kind, is_emulated = processor(), not has_kvm()
    # Two emulated cores take a third more CPU than one. A pool has a guest for each of the machine's cores anyway.
    cores = 1 if is_emulated else min(usable_cores(), MAX_CORES)
    kernel_options = f"console={kind.console} quiet panic=-1 {_EMULATED_KERNEL if is_emulated else ''}"
    return [
        *("setpriv", "--no-new-privs", "--pdeathsig=KILL", kind.qemu, "-sandbox", _SANDBOX),
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-serial", "stdio"),
        *("-object", f"memory-backend-ram,id=ram,size={MEMORY_MIB}M,reserve=off", "-m", str(MEMORY_MIB)),
        *("-machine", f"{kind.board},memory-backend=ram", "-smp", str(cores)),
        *("-accel", "tcg,tb-size=256" if is_emulated else "kvm", "-cpu", kind.emulated_as if is_emulated else "host"),
        *("-device", "virtio-rng-pci", "-device", "virtio-balloon-pci,free-page-reporting=on"),
        *("-kernel", str(kernel_folder() / "vmlinuz"), "-append", kernel_options),
    ]
