"""Builds the guest's disks, in the quickest way that this machine allows. All three run the same scripts."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from arena.backends.disks import disk_path, folder_of, write_disk
from arena.backends.environment import python_path
from arena.backends.namespace.apparmor import module_command
from arena.backends.namespace.image import build_lock, ensure_image, writing_to_the_cache
from arena.backends.namespace.prerequisites import check_prerequisites
from arena.backends.vm.build_as_root import build_as_root, can_build_as_root
from arena.backends.vm.build_in_guest import build_in_guest
from arena.backends.vm.kernel import ensure_kernel
from arena.box.backend import Progress, announce, shortfall
from arena.box.recipe import layer_stacks
from arena.errors import SetupError


def ensure_disks(progress: Progress = announce, layers: Sequence[str] = ()) -> None:
    missing = [wanted for wanted in [(), *layer_stacks(layers)] if not disk_path(wanted).exists()]
    with writing_to_the_cache():
        ensure_kernel(progress)
        if not missing:
            return
        if shortfall(check_prerequisites()):
            build = build_as_root if can_build_as_root() else build_in_guest
        else:
            ensure_image(progress, layers)
            build = _pack
        with build_lock(progress):
            (partial := disk_path().with_name("partial")).parent.mkdir(exist_ok=True)
            for wanted in missing:
                if not disk_path(wanted).exists():
                    build(wanted, partial, progress)
                    partial.rename(disk_path(wanted))


def _pack(layers: Sequence[str], disk: Path, progress: Progress) -> None:
    """From the namespace back end's copy."""
    progress(f"making a disk of {f'the layer {layers[-1]}' if layers else 'it'}...")
    command = module_command("arena.backends.namespace.pack")
    environment = os.environ | python_path()
    with subprocess.Popen(command, cwd=folder_of(layers), env=environment, stdout=subprocess.PIPE) as tar:
        assert tar.stdout
        write_disk(tar.stdout, disk)
        tar.stdout.read()
    if tar.returncode:
        raise SetupError(f"The box image in {folder_of(layers)} could not be read. Run `arena doctor`.")
