"""Builds a disk inside a guest, for a user with no privilege at all. Under emulation that takes many minutes.

This guest has the machine's network, to reach the mirror. It runs only our own scripts, and never holds a box.
"""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena.backends.disks import disk_path, write_disk
from arena.backends.environment import proxies
from arena.backends.vm.kernel import extract
from arena.backends.vm.qemu import Qemu, device, drive, image_of
from arena.backends.vm.source import FOR_BUILDS, source_files
from arena.box.backend import Progress
from arena.box.linux import SYSTEM_PATH
from arena.box.recipe import layer_folders, layer_script, layer_stacks
from arena.errors import SetupError

# The base image cannot be built from itself, so these are only unpacked, and run mmdebstrap.
BOOTSTRAP = (
    "apt,base-files,bash,coreutils,dash,diffutils,findutils,grep,gzip,libc-bin,mawk,mmdebstrap,mount,python3,sed,tar,"
    "util-linux"
)
RESULT_BYTES = 4 << 30  # The file is sparse.
BUILT = "The build is complete."
# These are the addresses that QEMU's user network always has.
NETWORK = """
/busybox ip link set lo up
/busybox ip link set eth0 up
/busybox ip address add 10.0.2.15/24 dev eth0
/busybox ip route add default via 10.0.2.2
"""
NETWORK_DEVICE = ("-netdev", "user,id=mirror", "-device", "virtio-net-pci,netdev=mirror,romfile=")
RESOLVER = b"nameserver 10.0.2.3\n"
BUILD_BASE = """
python3 -uc 'from arena.backends.namespace import image; image.ensure_archive(lambda stage: print("I:", stage))'
cat "$XDG_CACHE_HOME"/*/*.tar > {result}
"""
BUILD_LAYER = """
mkdir -m 777 partial
python3 -m arena.backends.namespace.layer {below} partial < /layer.sh
cd partial
python3 -m arena.backends.namespace.pack > {result}
"""


def build_in_guest(layers: Sequence[str], disk: Path, progress: Progress) -> None:
    what = f"the layer {layers[-1]}" if layers else "the base"
    progress(f"building {what} inside a virtual machine, which is slow...")
    with tempfile.TemporaryDirectory(dir=disk.parent) as work:
        (result := Path(work, "result")).touch()
        os.truncate(result, RESULT_BYTES)
        files = {"etc/resolv.conf": RESOLVER, "etc/hosts": Path("/etc/hosts").read_bytes()}
        if layers:
            options, script = image_of([disk_path(lower) for lower in layer_stacks(layers[:-1])])
            script += BUILD_LAYER.format(below=" ".join(layer_folders(layers[:-1])), result=device(len(layers)))
            files["layer.sh"] = f"exec >&2\n{layer_script(layers[-1])}".encode()
        else:
            options, script = drive(_bootstrap_disk(Path(work))), BUILD_BASE.format(result=device(1))
        settings = proxies() | {"PATH": SYSTEM_PATH, "TMPDIR": "/tmp", "XDG_CACHE_HOME": "/tmp/cache"}
        exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in settings.items())
        guest = Qemu(
            f"{exports}{NETWORK}{script}/busybox sync\necho {BUILT}",
            [*options, *drive(result, writable=True), *NETWORK_DEVICE],
            source_files(FOR_BUILDS) | files,
            on_console=lambda line: progress(line[3:]) if line.startswith("I: ") and line.endswith("...") else None,
        )
        try:
            guest.wait()
        finally:
            guest.end()
        if BUILT not in guest.last_words():
            raise SetupError(f"Could not build {what}. That needs a Debian mirror.\n{guest.last_words()[-1500:]}")
        with result.open("rb") as archive:
            write_disk(archive, disk)


def _bootstrap_disk(work: Path) -> Path:
    extract(BOOTSTRAP, work / "tree")
    (work / "tree/usr/bin/awk").symlink_to("mawk")  # Its package's script would have done this.
    command = ["tar", "-c", "--owner=0", "--group=0", "-C", str(work / "tree"), "-f", str(work / "tree.tar"), "."]
    subprocess.run(command, check=True)
    with (work / "tree.tar").open("rb") as archive:
        write_disk(archive, work / "bootstrap", first_id=0)
    return work / "bootstrap"
