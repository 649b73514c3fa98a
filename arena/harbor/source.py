"""The arena as it is installed here, packed for the sidecar's image. The same source gives the same bytes."""

import gzip
import io
import tarfile
from importlib.metadata import distribution
from pathlib import Path

import arena

PACKAGES = ("arena", "grader", "threats", "validator")


def requirements() -> str:
    return "".join(f"{each}\n" for each in distribution("threat-arena").requires or () if "extra ==" not in each)


def packed_source() -> bytes:
    root, installed = Path(arena.__file__).parents[1], distribution("threat-arena")
    paths = (path for package in PACKAGES for path in sorted((root / package).rglob("*")))
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
    files[f"threat_arena-{installed.version}.dist-info/METADATA"] = (installed.read_text("METADATA") or "").encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)
