"""Makes dpkg's records agree with the image, which has no manuals and a few settings of its own."""

import hashlib
import os
import re
from pathlib import Path

DPKG = Path("/var/lib/dpkg")


def update(file: Path, text: str) -> None:
    if text != file.read_text():
        file.write_text(text)


def checksum(entry: re.Match[str]) -> str:
    setting = Path(entry[1])
    return f" {setting} {hashlib.md5(setting.read_bytes()).hexdigest()}" if setting.is_file() else entry[0]


for record in DPKG.glob("info/*.list"):
    update(record, "".join(f"{path}\n" for path in record.read_text().splitlines() if os.path.lexists(path)))
for record in DPKG.glob("info/*.md5sums"):
    update(record, "".join(f"{line}\n" for line in record.read_text().splitlines() if Path("/", line[34:]).exists()))
update(DPKG / "status", re.sub(r"^ (/\S+) [0-9a-f]{32}", checksum, (DPKG / "status").read_text(), flags=re.MULTILINE))
