"""Routine upgrades, as dpkg and apt record them."""

from threats.machine import of_image
from threats.past.accounts import shown_uid
from threats.past.times import moment
from threats.site import Site

DPKG_LOG, APT_LOG = "/var/log/dpkg.log", "/var/log/apt/history.log"
COMMAND, LASTS_S = "apt-get upgrade", 6
# These are small, since a box must copy each file to change its times. Those of one source package go together.
IN_EVERY_IMAGE = (("libtasn1-6",), ("libnghttp2-14",))
IN_FULL_HOSTS = (
    ("jq", "libjq1"),
    ("less",),
    ("libcap2", "libcap2-bin"),
    ("unzip",),
    ("zip",),
    ("libpcre2-8-0",),
    ("libssh2-1",),
    ("libexpat1",),
    ("rsync",),
)


def choose_upgrades(site: Site) -> list[list[str]]:
    """The packages of each occasion. None has a file that a part has changed, or is in a part's own lines."""
    choices = [*IN_EVERY_IMAGE, *(IN_FULL_HOSTS if site.layers else ())]
    paths = (each.piece.path for each in site.written if each.piece.path.startswith(("/usr", "/var/lib/dpkg")))
    told = " ".join([*paths, *(line for _, line in site.logs.get(DPKG_LOG, []))])
    free = [names for names in choices if f"/{names[0]}" not in told and f" {names[0]}:" not in told]
    chosen, occasions = site.draw.rng.sample(free, min(len(free), 9 if site.layers else 1)), 3
    return [
        sorted(name for names in chosen[turn::occasions] for name in names) for turn in range(len(chosen[:occasions]))
    ]


def tell_upgrade(site: Site, user: str, packages: list[str], age_s: int) -> None:
    unpacking, configuring, summary = ["startup archives unpack"], ["startup packages configure"], []
    for package in packages:
        name, old, new = (
            f"{package}:{of_image('arch', package)}",
            of_image("older", package),
            of_image("version", package),
        )
        summary.append(f"{name} ({old}, {new})")
        unpacking.append(f"upgrade {name} {old} {new}")
        unpacking += [f"status {state} {name} {old}" for state in ("half-configured", "unpacked", "half-installed")]
        unpacking.append(f"status unpacked {name} {new}")
        configuring.append(f"configure {name} {new} <none>")
        configuring += [f"status {state} {name} {new}" for state in ("unpacked", "half-configured", "installed")]
    for then, lines in ((age_s, unpacking), (age_s - 1, configuring)):
        site.write_log(DPKG_LOG, then, "\n".join(f"{moment(then, '%F ')} {line}" for line in lines))
    site.write_log(
        APT_LOG,
        age_s - 1,
        f"\nStart-Date: {moment(age_s, '%F  ')}\nCommandline: {COMMAND}\n"
        f"Requested-By: {user} ({shown_uid(site, user)})\nUpgrade: {', '.join(summary)}\n"
        f"End-Date: {moment(age_s - 1, '%F  ')}",
    )
