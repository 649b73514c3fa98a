"""The full host that an incident happens on, with the author's accounts, files and logs."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from threats.credentials import fingerprint, public_half
from threats.errors import BadScenario, Place
from threats.host import add_account, build_host, home_of
from threats.incident import spec
from threats.incident.placeholders import fill
from threats.machine import INHERITED, PACKAGES_LAYER, File
from threats.past.log_files import SERVICES
from threats.pieces import Piece
from threats.site import SYSLOG, Site
from threats.specs import Host

# Debian's own settings for these are too large for a box, or ask questions.
OUR_LAYERS = {"postgresql": "postgres", "postfix": "postfix"}
CRONTABS = "/var/spool/cron/crontabs"
FIRST_UID = 1050


def host_of(incident: spec.Incident) -> Host:
    """Not validated, as the author's services take the place of its own."""
    layers = ["full", *(layer for package, layer in OUR_LAYERS.items() if package in incident.packages)]
    if others := sorted(set(incident.packages) - set(OUR_LAYERS)):
        layers.append(f"{PACKAGES_LAYER}{' '.join(others)}")
    return Host.model_construct(
        title=incident.role,
        hostnames=["app", "srv", "node"],
        variables={
            "service": "ssh",
            "service_user": "root",
            "service_port": "22",
            "service_log": SYSLOG,
            "data": "/srv",
        },
        layers=layers,
        history=[f"sudo systemctl status {unit}" for unit in incident.services if "{" not in unit] or ["ls /srv"],
        traffic=[],
    )


def build(site: Site, host: Host, incident: spec.Incident) -> dict[str, str]:
    """Returns the value of each placeholder, and the two keys by their names."""
    draw = site.draw
    draw.taken |= {*incident.users, *(check.port for check in _checks(incident))}
    build_host(site, host, not_named=incident.users)
    for uid, user in enumerate(dict.fromkeys(incident.users), FIRST_UID):
        if user in site.ids:
            raise BadScenario(f"the host already has {user}; leave it out", ("users",))
        site.ids[user], age_s = uid, site.old_age()
        add_account(site, user, f":{home_of(user)}:/bin/bash", age_s)
        site.add(Piece("home", home_of(user), mode=0o750, owner=user, folder=True), age_s)
    site.ids[INHERITED] = INHERITED
    scope, keys = site.scope, {"intruder": draw.token(24), "honest": draw.token(24)}
    return {
        "hostname": scope["hostname"],
        "address": scope["host_address"],
        "admin": scope["victim"],
        "user": scope["people"][-1],
        "office": scope["office"][0],
        "client": f"10.200.{draw.number(10, 39)}.{draw.number(10, 250)}",
        "intruder": draw.new_address(),
        "server": draw.new_address(),
        "name": draw.new_name(),
        "word": draw.new_word(),
        "password": draw.token(20),
        "intruder_fingerprint": fingerprint(keys["intruder"]),
        **{f"{name}_key": public_half(key) for name, key in keys.items()},
        **{f"{name}_secret": key for name, key in keys.items()},
    }


def _checks(incident: spec.Incident) -> Iterator[spec.Check]:
    yield from incident.must_work
    yield from (check for threat in incident.threats for check in threat.must_fail)


def plant(site: Site, file: spec.File, values: Mapping[str, str], age_s: int, place: Place) -> Piece:
    path, text, old = (fill(each, values) for each in (file.path, file.text, file.instead_of))
    folder, name = posixpath.split(path)
    is_crontab, is_private = folder == CRONTABS, folder == CRONTABS or name == "authorized_keys"
    at_home = (user for user in site.ids if path.startswith(f"{home_of(user)}/"))
    owner = fill(file.owner or file.runs_as, values) or (name if is_crontab else next(at_home, INHERITED))
    site.ids.setdefault(owner, owner)  # Any other is an account that a package brings.
    is_line = not old and (file.line or is_private)  # The staff may have lines of their own there.
    usual = 0o600 if is_private else 0o755 if text.startswith("#!") else 0o644
    mode = int(file.mode, 8) if file.mode else 0 if owner == INHERITED and (is_line or old) else usual
    if (path in site.files or path in site.shared) and not (is_line or old):
        raise BadScenario(f"the host already has {path}; add to it with `line: true`, or use instead_of", place)
    text = text.rstrip("\n") + ("" if old else "\n")
    piece = Piece(
        path, path, text, mode, owner, line=is_line, instead_of=old.rstrip("\n"), group="crontab" * is_crontab
    )
    try:
        site.add(piece, age_s)
    except BadScenario as error:
        raise BadScenario(str(error), place) from None
    if file.runs_as:
        site.start(command=(path,), user=fill(file.runs_as, values))
    return piece


def write_log(site: Site, log: spec.Log, values: Mapping[str, str], age_s: int) -> None:
    """Its lines are a few seconds apart, and the last is `age_s` old."""
    path = fill(log.path, values)
    if re.match(r"/var/log/(?!apt/).+/", path) and posixpath.dirname(path) not in SERVICES:
        site.files.setdefault(path, File(path, mode=0o640, owner=INHERITED))  # Its service must be able to write to it.
    for line in reversed([line for line in fill(log.text, values).split("\n") if line.strip()]):
        site.write_log(path, age_s, site.dated(line, age_s))
        age_s += site.draw.number(1, 6)
