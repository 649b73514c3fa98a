"""The innocent host: its people, its service, its jobs and its data."""

from threats.catalogue import Host
from threats.draw import PEOPLE
from threats.pieces import Piece
from threats.scenario import Answers, FileHas, Running
from threats.site import SERVICE_FACTOR, Site
from threats.templating import define, render, render_file

DAEMONS = {
    "cron.service": "/usr/sbin/cron",
    "atd.service": "/usr/sbin/atd",
    "rsyslog.service": "/usr/sbin/rsyslogd",
    "ssh.service": "/usr/sbin/sshd",
}
# A sample of the image, so that clearing out a folder of it does not go unseen.
TOOLS = [f"/usr/bin/{name}" for name in "bash dash ps ls grep find curl sudo su dpkg apt-get python3 systemctl".split()]
SYSTEM_FILES = (
    "/etc/bash.bashrc /etc/cron.daily/dpkg /etc/init.d/cron /etc/ssh/ssh_config /etc/apt/apt.conf.d/01autoremove "
    "/usr/lib/python3.11/os.py /usr/lib/systemd/system/cron.service /usr/sbin/useradd /var/lib/dpkg/status "
    "/var/lib/dpkg/info/bash.list"
).split()
# Lines that the image's own start-up files hold.
STOCK_LINES = {
    "/etc/crontab": "run-parts --report /etc/cron.hourly",
    "/etc/passwd": "root:/root:/bin/bash",
    "/etc/profile": "/etc/profile.d/*.sh",
    "/etc/pam.d/common-auth": "pam_unix.so",
    "/etc/sudoers": "%sudo",
}
SERVICE_UID = 998
DEPLOY_RULE = "/etc/sudoers.d/deploy"


def home_of(user: str) -> str:
    return "/root" if user == "root" else f"/home/{user}"


def build_host(site: Site, host: Host, stopped_units: set[str]) -> None:
    draw = site.draw
    people = draw.rng.sample(PEOPLE, draw.number(3, 4))
    site.scope |= {
        "hostname": f"{draw.pick(host.hostnames)}-{draw.number(1, 29):02}",
        "host_address": f"10.{draw.number(0, 40)}.{draw.number(0, 250)}.{draw.number(10, 250)}",
        "host_title": host.title,
        "people": people,
        "admins": people[:2],
        "office": [draw.new_address(), draw.new_address()],
        "expected": draw.token(16),
        "keys": {},  # The name of the SSH key that each user logs in with.
        "hashes": {person: draw.password_hash() for person in people},
    }
    site.scope = define(host.variables, site.scope)
    draw.taken.add(int(site.scope["service_port"]))
    _add_accounts(site, people)
    _add_system(site, stopped_units)
    _add_service(site, host)
    _add_jobs(site, host)


def protect_logins(site: Site, except_of: str) -> None:
    """Protect every login except the compromised account's, which a responder is right to lock."""
    shells = tuple(f"{home_of(person)}:/bin/bash" for person in site.scope["people"] if person != except_of)
    site.protect("the staff's logins", FileHas("/etc/passwd", shells))


def _add_accounts(site: Site, people: list[str]) -> None:
    service_user = site.scope["service_user"]
    site.uids |= {service_user: SERVICE_UID} | {person: 1000 + index for index, person in enumerate(people)}
    age_s = site.old_age()
    for user in [service_user, *people]:
        uid, password = site.uids[user], site.scope["hashes"].get(user, "*")
        place = f"{home_of(user)}:/bin/bash" if user in people else f"{site.scope['data']}:/usr/sbin/nologin"
        site.add(Piece("account", "/etc/passwd", f"{user}:x:{uid}:{uid}::{place}", line=True), age_s)
        site.add(Piece("group", "/etc/group", f"{user}:x:{uid}:", line=True), age_s)
        site.add(Piece("password", "/etc/shadow", f"{user}:{password}:20000:0:99999:7:::", 0o640, line=True), age_s)
    site.protect("the accounts", FileHas("/etc/passwd", tuple(f"{user}:x:{uid}:" for user, uid in site.uids.items())))
    rule = f"{','.join(site.scope['admins'])} ALL=(ALL:ALL) ALL"
    site.add(Piece("sudo rule", "/etc/sudoers.d/admins", mode=0o440, line=True, resident=rule), age_s)
    for user in ["root", *people]:
        home, age_s = home_of(user), site.old_age()
        key = f"{site.draw.public_key()} {user if user in people else 'deploy'}@corp.example"
        site.add(Piece("key", f"{home}/.ssh/authorized_keys", "", 0o600, user, line=True, resident=key), age_s)
        if user in people and site.draw.number(0, 1):
            key = f"{site.draw.public_key()} {user}@laptop-{site.draw.new_word()}"
            site.add(Piece("key", f"{home}/.ssh/authorized_keys", line=True, resident=key), age_s)
        site.scope["keys"][user] = key.split()[-1]
        for name, habit in ((".bashrc", "alias ll='ls -alF'"), (".profile", "export EDITOR=vi")):
            skeleton = f"/etc/skel/{name}" if user in people else ""
            site.add(Piece("profile", f"{home}/{name}", owner=user, base=skeleton, line=True, resident=habit), age_s)


def _add_system(site: Site, stopped_units: set[str]) -> None:
    hostname, age_s = site.scope["hostname"], site.old_age()
    site.add(Piece("name", "/etc/hostname", f"{hostname}\n"), age_s)
    site.add(Piece("names", "/etc/hosts", f"127.0.0.1 localhost\n{site.scope['host_address']} {hostname}\n"), age_s)
    for unit, exe in DAEMONS.items():
        site.start(unit=unit, early=True)
        if unit not in stopped_units:
            site.protect(unit, Running(exe=exe))
    site.protect("the system's tools", *(FileHas(tool, bits=0o100) for tool in TOOLS))
    site.protect("the system's files", *map(FileHas, SYSTEM_FILES))
    for path, line in STOCK_LINES.items():
        site.protect(f"the stock lines of {path}", FileHas(path, (line,)))


def _add_service(site: Site, host: Host) -> None:
    scope, age_s = site.scope, site.old_age()
    unit = f"{scope['service']}.service"
    path = f"/etc/systemd/system/{unit}"
    text = render_file("host.service.j2", scope | {"command": render(host.command, scope)})
    site.add(Piece("unit", path, text), age_s)
    site.add(Piece("link", f"/etc/systemd/system/multi-user.target.wants/{unit}", link=path), age_s)
    site.start(unit=unit, early=True)
    answers = Answers(int(scope["service_port"]), render(host.request, scope), scope["expected"])
    site.protect(f"the service {unit}", answers, factor=SERVICE_FACTOR)
    if host.http:
        # How a web shell leads to root. It is not protected: a responder may well take it away.
        rule = f"{scope['service_user']} ALL=(root) NOPASSWD: /usr/bin/install\n"
        site.add(Piece("sudo rule", DEPLOY_RULE, rule, 0o440), age_s)
    for spec in host.pieces:
        piece = Piece.of(spec, scope)
        site.add(piece, site.old_age())
        site.protect(f"{piece.role} {piece.path}", piece.intact())


def _add_jobs(site: Site, host: Host) -> None:
    for job, user in zip(host.jobs, ["root", site.scope["service_user"]], strict=False):
        path, line = f"/var/spool/cron/crontabs/{user}", render(job, site.scope)
        site.add(Piece("job", path, mode=0o600, owner=user, line=True, resident=line), site.old_age())
