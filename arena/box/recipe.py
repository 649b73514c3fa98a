"""What goes into the Debian image that every box starts from."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from arena.errors import BadInput
from threats.machine import IMAGE_TIME, PACKAGES_LAYER

GUEST, LAYERS = Path(__file__).with_name("guest"), Path(__file__).with_name("layers")
SUITE = "bookworm"
NEWEST_FILE_TIME = str(IMAGE_TIME)
PACKAGES = (
    "acl,at,binutils,bsdextrautils,busybox,cron,curl,debsums,file,gawk,git,iproute2,jq,less,lsof,nano,net-tools,"
    "netbase,netcat-openbsd,openssh-server,openssl,popularity-contest,procps,psmisc,python3,python3-setuptools,rsyslog,"
    "snoopy,sudo,vim-tiny,wget,xxd,xz-utils,gcc,libc6-dev,patchelf"
)
# Without that setting, apt would take a name with a dot or a plus for a pattern.
ADD_PACKAGES = """echo 'APT::Cmd::Pattern-Only "true";' > /tmp/apt.conf
trap 'echo "Each of the packages in scenario.yaml must be the name of one in Debian 12."' EXIT
APT_CONFIG=/tmp/apt.conf add {}
trap - EXIT
rm /tmp/apt.conf"""


@cache
def recipe_version() -> str:
    recipe = hashlib.sha256(PACKAGES.encode())
    for source in sorted(path for path in GUEST.rglob("*") if path.suffix in (".c", ".py", ".sh")):
        recipe.update(source.read_bytes())
    return f"{SUITE}-{recipe.hexdigest()[:10]}"


@cache
def layer_scripts() -> dict[str, str]:
    return {file.stem: file.read_text() for file in LAYERS.glob("*.sh")}


@cache
def layer_script(name: str) -> str:
    """A layer adds the packages of one kind of host. Its script has the network, so only ours can be named."""
    scripts = dict(layer_scripts())
    frame = scripts.pop("frame")
    if re.fullmatch(rf"{PACKAGES_LAYER}[a-z0-9][a-z0-9+.-]*( [a-z0-9][a-z0-9+.-]*)*", name):
        scripts[name] = ADD_PACKAGES.format(name.removeprefix(PACKAGES_LAYER))
    if name not in scripts:
        raise BadInput(f"There is no layer {name[:40]!r}. Choose from: {', '.join(sorted(scripts))}.")
    script = frame.replace("# The layer's script goes here.", scripts[name])
    return f"export SOURCE_DATE_EPOCH={NEWEST_FILE_TIME}\n{script}"


def layer_version(layers: Sequence[str]) -> str:
    """Names the last of `layers`, as built on the others."""
    scripts = "".join(map(layer_script, layers))
    return f"{layers[-1].partition(':')[0]}-{hashlib.sha256(scripts.encode()).hexdigest()[:10]}"


def layer_stacks(layers: Sequence[str]) -> list[tuple[str, ...]]:
    """Each of `layers` with those below it, lowest first. An unknown name is refused before any is built."""
    for name in layers:
        layer_script(name)
    return [tuple(layers[: count + 1]) for count in range(len(layers))]


def layer_folders(layers: Sequence[str]) -> list[str]:
    """Within the image's folder, lowest first."""
    return ["rootfs", *(f"{layer_version(stack)}/rootfs" for stack in layer_stacks(layers))]
