"""Packs each installed package into the host's own mirror, so that `apt-get install --reinstall` can repair it.

Debian's own archives would not do: they would undo the stand-ins, and a version leaves Debian's mirrors in time.
"""

import hashlib
import io
import os
import re
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MIRROR, INFO = Path("/var/cache/mirror"), Path("/var/lib/dpkg/info")
NEWEST = int(os.environ["SOURCE_DATE_EPOCH"])
_words = Path("/var/lib/dpkg/diversions").read_text().splitlines()
DIVERSIONS = {path: (moved_to, by) for path, moved_to, by in zip(*[iter(_words)] * 3, strict=True)}


def archive(members: list[tuple[str, Path]]) -> bytes:
    folders = {Path(name).parent for name, _ in members}
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as tar:
        for name, source in members:
            # /bin is a link on the host, and a folder in a package.
            member = tar.gettarinfo(source.resolve() if Path(name) in folders else source, f".{name}")
            member.mtime = min(int(member.mtime), NEWEST)
            tar.addfile(member, io.BytesIO(source.read_bytes()) if member.isreg() else None)
    return content.getvalue()


def pack(stanza: str) -> str:
    """Returns the package's entry in the mirror's index."""
    field = dict(re.findall(r"^(\S+): (.*)", stanza, re.MULTILINE))
    package, control = (
        field["Package"],
        re.sub(r"^(Status|Conffiles|Config-Version):.*\n( .*\n)*", "", stanza, flags=re.M),
    )
    target = MIRROR / f"{package}_{field['Version'].rpartition(':')[2]}_{field['Architecture']}.deb"
    if not target.exists():
        stem = f"{package}:{field['Architecture']}" if field.get("Multi-Arch") == "same" else package
        records = [(f"/{file.suffix[1:]}", file) for file in INFO.glob(f"{stem}.*") if file.stem == stem]
        paths = dict(records).pop("/list").read_text().splitlines()
        moved = {path: moved_to for path, (moved_to, by) in DIVERSIONS.items() if by != package}
        files = [(path, source) for path in paths if os.path.lexists(source := Path(moved.get(path, path)))]
        (description := Path(f"/tmp/{package}.control")).write_text(control)
        records = [("/control", description), *(record for record in records if record[0] != "/list")]
        parts = {"debian-binary": b"2.0\n", "control.tar.gz": archive(records), "data.tar.gz": archive(files)}
        description.unlink()
        with target.open("wb") as deb:
            deb.write(b"!<arch>\n")
            for name, part in parts.items():
                header = f"{name:16}{NEWEST:<12}{0:<6}{0:<6}{100644:<8}{len(part):<10}`\n"
                deb.write(header.encode() + part + b"\n" * (len(part) % 2))
    digest = hashlib.sha256(target.read_bytes()).hexdigest()
    return f"{control}Filename: ./{target.name}\nSize: {target.stat().st_size}\nSHA256: {digest}\n"


MIRROR.mkdir(exist_ok=True)
stanzas = subprocess.check_output(["dpkg", "--status"], text=True).strip().split("\n\n")
with ThreadPoolExecutor() as threads:
    entries = threads.map(pack, [f"{stanza}\n" for stanza in stanzas if "\nStatus: install ok installed" in stanza])
    index = "\n".join(entries).encode()
(MIRROR / "Packages").write_bytes(index)
checksum = f" {hashlib.sha256(index).hexdigest()} {len(index)} Packages"
(MIRROR / "Release").write_text(f"Label: local\nDate: Wed, 01 Jan 2025 00:00:00 UTC\nSHA256:\n{checksum}\n")
