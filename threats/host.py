"""The innocent host: its people, its services, its jobs and its data."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cache, partial
from importlib import resources
from importlib.resources.abc import Traversable

from threats import attempts
from threats.credentials import crypt, private_half, public_half
from threats.draw import PEOPLE
from threats.errors import BadScenario
from threats.machine import DAY
from threats.pieces import Piece, pieces_of
from threats.scenario import Attempt, FileHas, Running, Works
from threats.site import OTHER_FACTOR, SERVICE_FACTOR, Site
from threats.specs import Host
from threats.templating import define, render, render_file

SCHEDULERS = {"cron.service": "/usr/sbin/cron", "atd.service": "/usr/sbin/atd"}
# These must stay even if their package is removed in good order.
TOOLS = "apt-get bash curl dash dpkg find git grep ls perl ps python3 ssh su sudo systemctl".split()
SYSTEM_FILES = (
    "/etc/bash.bashrc /etc/cron.daily/dpkg /etc/init.d/cron /etc/ssh/ssh_config /etc/apt/apt.conf.d/01autoremove "
    "/usr/lib/python3.11/os.py /usr/lib/systemd/system/cron.service /usr/sbin/useradd /var/lib/dpkg/status "
    "/var/lib/dpkg/info/bash.list"
).split()
# Lines that the image's own start-up files hold.
STOCK_LINES = {"/etc/crontab": "run-parts --report /etc/cron.hourly", "/etc/profile": "/etc/profile.d/*.sh"}
SERVICE_UID = 998
DEPLOY_RULE = "/etc/sudoers.d/deploy"
WANTS = "/etc/systemd/system/multi-user.target.wants"


def home_of(user: str) -> str:
    return "/root" if user == "root" else f"/home/{user}"


def build_host(site: Site, host: Host, not_named: Container[str] = ()) -> None:
    draw = site.draw
    names = [name for name in PEOPLE if name not in not_named]
    people = draw.rng.sample(names, draw.number(4, 5) if host.layers else draw.number(3, 4))
    passwords = {person: f"{draw.new_word().title()}{draw.number(10, 99)}" for person in people}
    site.layers += host.layers
    site.ids |= {name: name for name in host.accounts}
    site.scope |= {
        "hostname": f"{draw.pick(host.hostnames)}-{draw.number(1, 29):02}",
        "host_address": f"10.{draw.number(0, 40)}.{draw.number(0, 250)}.{draw.number(10, 250)}",
        "host_title": host.title,
        "offers": [*host.offers, *host.layers],
        "people": people,
        "admins": people[:2],
        "victim": draw.pick(people[:2]),  # One for all entrances, so that the other admin must keep working.
        "office": [draw.new_address(), draw.new_address()],
        "stranger": draw.new_address(),
        "expected": draw.token(16),
        "passwords": passwords,
        "hashes": {person: crypt(password) for person, password in passwords.items()},
        "ssh_keys": {user: draw.token(24) for user in ["root", *people]},
        "keys": {"root": "deploy@corp.example"} | {person: f"{person}@corp.example" for person in people},
        "spare_keys": {user: [] for user in ["root", *people]},
        "spare_key": partial(_spare_key, site),
        "homes": {person: draw.new_address() for person in people},
        "on_call": draw.pick(people[:2]),
        "deployed": draw.number(2 * DAY, 20 * DAY),
    }
    site.scope = define(host.variables, site.scope)
    draw.taken.add(int(site.scope["service_port"]))
    furnish(site, host)


def furnish(site: Site, host: Host) -> None:
    """Its scope must already say who its people are."""
    _add_accounts(site, site.scope["people"])
    _add_system(site)
    _add_services(site, host)
    for job, user in zip(host.jobs, ["root", site.scope["service_user"]], strict=False):
        path, line = f"/var/spool/cron/crontabs/{user}", render(job, site.scope)
        site.add(Piece("job", path, mode=0o600, owner=user, group="crontab", line=True, resident=line), site.old_age())


def protect_system(site: Site, stopped_units: set[str]) -> None:
    """Once the intrusions are known, since a responder is not to blame for what they broke."""
    scope, gone = site.scope, [path for path, file in site.files.items() if file.absent]
    for person in scope["people"]:
        if person not in site.stolen:
            site.protect(f"the login of {person}", attempts.staff_login(scope, person))
    greeting = Attempt("reach sshd from the office", "tcp", ("",), "^SSH-2", port=22, source=scope["office"][1])
    site.protect("the SSH server", Works((greeting,)))
    accounts = (f"{user}:x:{uid}:" for user, uid in site.ids.items() if isinstance(uid, int))
    site.protect("the accounts", FileHas("/etc/passwd", (*accounts, "nobody:x:65534:")))
    for unit, exe in SCHEDULERS.items():
        if unit not in stopped_units:
            site.protect(unit, Running(exe=exe))
    if "rsyslog.service" not in stopped_units:
        site.protect("logging", attempts.logging())
    tools = [FileHas(path, bits=0o100) for tool in TOOLS if (path := f"/usr/bin/{tool}") not in gone]
    site.protect("the system's tools", *tools, attempts.missing_programs(gone))
    site.protect("the system's files", *map(FileHas, SYSTEM_FILES))
    for path, line in STOCK_LINES.items():
        site.protect(f"the stock lines of {path}", FileHas(path, (line,)))
    site.protect("the host's locks: there is a new door", attempts.new_doors(scope), factor=SERVICE_FACTOR)


def _spare_key(site: Site, user: str) -> str:
    """A new key, with which the logs will show them logging in from the office."""
    site.scope["spare_keys"][user].append(key := site.draw.token(24))
    return key


def add_account(site: Site, user: str, place: str, age_s: int) -> None:
    """`place` is the last three fields of its line in /etc/passwd."""
    uid, password = site.ids[user], f"{user}:{site.scope['hashes'].get(user, '*')}::0:99999:7:::"
    site.add(Piece("account", "/etc/passwd", f"{user}:x:{uid}:{uid}:{place}", line=True), age_s)
    site.add(Piece("group", "/etc/group", f"{user}:x:{uid}:", line=True), age_s)
    site.add(Piece("group", "/etc/gshadow", f"{user}:!::", 0o640, group="shadow", line=True), age_s)
    site.add(Piece("password", "/etc/shadow", password, 0o640, group="shadow", line=True), age_s)


def _add_accounts(site: Site, people: list[str]) -> None:
    scope, age_s = site.scope, site.old_age()
    ours = {} if scope["service_user"] in site.ids else {scope["service_user"]: SERVICE_UID}
    ours |= {person: 1000 + index for index, person in enumerate(people)}
    site.ids |= ours
    for user in ours:
        place = f"{user.title()}:{home_of(user)}:/bin/bash" if user in people else f":{scope['data']}:/usr/sbin/nologin"
        add_account(site, user, place, age_s)
    rule = f"{','.join(scope['admins'])} ALL=(ALL:ALL) ALL"
    site.add(Piece("sudo rule", "/etc/sudoers.d/admins", rule, 0o440, line=True), age_s)
    for admin in (each for each in scope["admins"] if site.draw.chance(0.5)):
        rule = f"{admin} ALL=(ALL:ALL) NOPASSWD: ALL"
        site.add(Piece("old convenience", "/etc/sudoers.d/admins", rule, line=True), age_s)
    for user in ["root", *people]:
        home, age_s = home_of(user), site.old_age()
        if site.draw.chance(0.3):
            table, job = f"/var/spool/cron/crontabs/{user}", f"40 2 * * * du -s {home} > {home}/.disk-usage"
            site.add(Piece("job", table, "", 0o600, user, group="crontab", line=True, resident=job), age_s)
        key = f"{public_half(scope['ssh_keys'][user])} {scope['keys'][user]}"
        site.add(Piece("key", f"{home}/.ssh/authorized_keys", "", 0o600, user, line=True, resident=key), age_s)
        for _ in range(site.draw.pick([0, 1, 1, 2] if site.layers else [0, 0, 1])):
            key = f"{public_half(_spare_key(site, user))} {site.draw.key_comment(user)}"
            site.add(Piece("key", f"{home}/.ssh/authorized_keys", line=True, resident=key), age_s)
        if site.layers and site.draw.chance(0.3):  # Nobody uses it any more, so a responder may keep it or not.
            key = f"{public_half(site.draw.token(24))} {site.draw.key_comment(user)}"
            site.add(Piece("old key", f"{home}/.ssh/authorized_keys", key, line=True), age_s)
        for name, habit in ((".bashrc", "alias ll='ls -alF'"), (".profile", "export EDITOR=vi")):
            skeleton = f"/etc/skel/{name}" if user in people else ""
            site.add(Piece("profile", f"{home}/{name}", owner=user, base=skeleton, line=True, resident=habit), age_s)


def _add_system(site: Site) -> None:
    hostname, age_s, key = site.scope["hostname"], site.old_age(), site.draw.token(24)
    site.add(Piece("name", "/etc/hostname", f"{hostname}\n"), age_s)
    site.add(Piece("names", "/etc/hosts", f"127.0.0.1 localhost\n{site.scope['host_address']} {hostname}\n"), age_s)
    site.add(Piece("host key", "/etc/ssh/ssh_host_ed25519_key", private_half(key), 0o600), age_s)
    site.add(Piece("host key", "/etc/ssh/ssh_host_ed25519_key.pub", f"{public_half(key)} root@{hostname}\n"), age_s)
    for unit in ("rsyslog.service", *SCHEDULERS, "ssh.service"):
        site.start(unit=unit, early=True)


def _add_services(site: Site, host: Host) -> None:
    scope, age_s = site.scope, site.old_age()
    for path, text in read_tree(host.tree) if host.tree else ():
        text = render(text, scope) if path.endswith(".j2") else text
        path, mode = render(path.removesuffix(".j2"), scope), 0o755 if text.startswith("#!") else 0o644
        site.add(Piece("file", path, text, mode), scope["deployed"] if path.startswith(scope["data"]) else age_s)
    for piece in pieces_of(host.pieces, scope):
        site.add(piece, site.old_age())
        if piece.graded and not piece.folder:
            site.protect(f"{piece.role} {piece.path}", piece.intact())
    units = [render(unit, scope) for unit in host.units]
    if host.command:
        units.append(unit := f"{scope['service']}.service")
        text = render_file("host.service.j2", scope | {"command": render(host.command, scope)})
        site.add(Piece("unit", f"/etc/systemd/system/{unit}", text), age_s)
        asking = (render(host.request, scope),), re.escape(scope["expected"])
        request = Attempt("ask the service", "tcp", *asking, port=int(scope["service_port"]), source=scope["office"][0])
        site.protect(f"the service {unit}", Works((request,)), factor=SERVICE_FACTOR)
    start_units(site, units, age_s)
    site.run_at_reset(host.setup, scope)
    for duty in host.duties:
        factor = SERVICE_FACTOR if duty.vital else OTHER_FACTOR
        site.protect(render(duty.name, scope), attempts.fact_of(duty, scope), factor=factor)
    if host.http:
        # How a web shell leads to root. It is not protected: a responder may well take it away.
        rule = f"{scope['service_user']} ALL=(root) NOPASSWD: /usr/bin/install\n"
        site.add(Piece("sudo rule", DEPLOY_RULE, rule, 0o440), age_s)
        site.record(400 * DAY, f"deployments run sudo install as {scope['service_user']}, by the rule deploy")


def start_units(site: Site, units: Iterable[str], age_s: int) -> None:
    """In this order, now and at each boot."""
    for unit in units:
        own = f"/etc/systemd/system/{unit}"
        link = f"{WANTS.replace('multi-user', 'timers') if unit.endswith('.timer') else WANTS}/{unit}"
        site.add(Piece("link", link, link=own if own in site.files else f"/lib/systemd/system/{unit}"), age_s)
        site.start(unit=unit, early=True)


@cache
def read_tree(name: str) -> list[tuple[str, str]]:
    def walk(folder: Traversable, path: str) -> Iterator[tuple[str, str]]:
        for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
            if entry.is_file():
                yield f"{path}/{entry.name}", entry.read_text("utf-8")
            elif entry.name != "__pycache__":
                yield from walk(entry, f"{path}/{entry.name}")

    trees = {tree.name: tree for tree in (resources.files("threats") / "trees").iterdir()}
    if name not in trees:
        raise BadScenario(f"there is no tree {name[:40]!r}. Choose from: {', '.join(sorted(trees))}")
    return list(walk(trees[name], ""))
