"""What goes into the Debian image that every box starts from."""

import hashlib
from functools import cache
from pathlib import Path

GUEST = Path(__file__).with_name("guest")
SUITE = "bookworm"
NEWEST_FILE_TIME = "1735689600"  # So that a fresh image does not look freshly tampered with.
PACKAGES = (
    "at,binutils,busybox,cron,curl,file,gawk,git,iproute2,jq,lsof,net-tools,netbase,openssh-client,procps,psmisc,"
    "python3,sudo,gcc,libc6-dev"
)


@cache
def recipe_version() -> str:
    recipe = hashlib.sha256(PACKAGES.encode())
    for source in sorted(path for path in GUEST.rglob("*") if path.is_file()):
        recipe.update(source.read_bytes())
    return f"{SUITE}-{recipe.hexdigest()[:10]}"
