"""Which hosts a company has, and what all of them share: people, names and the keys that are managed in one place."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from threats.catalogue import HOSTS, LOOKALIKES
from threats.credentials import crypt, private_half, public_half
from threats.draw import PEOPLE, Draw
from threats.fleet.model import Account, Chore, Company, Copy, Dependency, Duty, Member, Role, Secret
from threats.fleet.plan import FleetPlan
from threats.host import furnish, home_of
from threats.lookalikes import plant_lookalike
from threats.machine import DAY
from threats.pieces import Piece
from threats.planted import Planted
from threats.site import SYSLOG, Site
from threats.specs import Host, Lookalike
from threats.templating import Scope, define

KEYS, KEYS_SOURCE = "/etc/ssh/keys", "/srv/config/keys"
KEY_SETTINGS = "/etc/ssh/sshd_config.d/managed-keys.conf"
SHOP = HOSTS["full-web"]
NAMES: dict[Role, tuple[str, ...]] = {
    "jump": ("jump", "bastion", "gate"),
    "web": ("web", "www", "shop"),
    "standby": ("standby", "web-spare"),
    "database": ("db", "pg", "sql"),
    "replica": ("replica", "analytics"),
    "build": ("build", "ci", "forge"),
    "backup": ("backup", "vault", "archive"),
    "logs": ("logs", "syslog", "loghost"),
    "workstation": ("ws", "desk", "dev"),
}
WITH_POSTGRES = ["full", "postgres"]
SERVICE_UIDS = {"ci": 990, "deploy": 991, "reports": 992, "vendor": 993}
HONEST = (
    "boot-settings build-in-tmp cloud-init cron-job disk-watch editor-server etckeeper exporter heartbeat login-audit "
    "monitoring-sudo new-colleague popularity-contest signature-scan snoopy timer-job tunnel"
).split()
SSH_SETTINGS = "Host *\n    BatchMode yes\n    KexAlgorithms curve25519-sha256\n    LogLevel ERROR\n"


class ListedJob(NamedTuple):
    name: str
    runner: Account
    every: int
    purpose: str


class JobLogin(NamedTuple):
    client: str
    account: Account
    key: str
    every: int
    phase: int


@dataclass
class Draft:
    """A company while it is being composed."""

    draw: Draw
    scope: Scope  # What all hosts agree on.
    roles: dict[str, tuple[Role, ...]]
    addresses: dict[str, str]
    owners: dict[str, str]  # Of the workstations.
    unlisted: str
    reporters: tuple[str, str]  # The hosts of the billing report, and of the one that the runbook leaves out.
    sites: dict[str, Site] = field(default_factory=dict)
    specs: dict[str, Host] = field(default_factory=dict)
    public_ports: dict[str, tuple[int, ...]] = field(default_factory=dict)
    cards: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, Secret] = field(default_factory=dict)
    duties: list[Duty] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    jobs: list[ListedJob] = field(default_factory=list)
    logins: list[JobLogin] = field(default_factory=list)
    chores: list[Chore] = field(default_factory=list)
    busy_minutes: set[int] = field(default_factory=set)  # Of each half hour. No two jobs share one, so none race.
    lookalikes: list[tuple[str, Lookalike, Planted]] = field(default_factory=list)

    def all(self, *roles: Role) -> list[str]:
        return [name for name, own in self.roles.items() if set(roles).intersection(own)]

    def one(self, role: Role) -> str:
        return self.all(role)[0]

    def write(self, host: str, path: str, text: str = "", mode: int = 0o644, owner: str = "root") -> None:
        site = self.sites[host]
        site.add(Piece("file", path, text, mode, owner), site.old_age())

    def add_line(self, host: str, path: str, text: str, mode: int = 0o644, owner: str = "root") -> None:
        site = self.sites[host]
        site.add(Piece("line", path, text, mode, owner, line=True), site.old_age())

    def make_folder(self, host: str, path: str, owner: str = "root", mode: int = 0o755) -> None:
        site = self.sites[host]
        site.add(Piece("folder", path, "", mode, owner, folder=True), site.old_age())

    def add_account(self, host: str, user: str) -> Account:
        site, uid = self.sites[host], SERVICE_UIDS[user]
        if user not in site.ids:
            site.ids[user] = uid
            self.add_line(host, "/etc/passwd", f"{user}:x:{uid}:{uid}::{home_of(user)}:/bin/bash")
            self.add_line(host, "/etc/shadow", f"{user}:*::0:99999:7:::")
            self.add_line(host, "/etc/group", f"{user}:x:{uid}:")
            self.add_line(host, "/etc/gshadow", f"{user}:!::")
            self.make_folder(host, home_of(user), user)
            self.add_line(host, f"{home_of(user)}/.profile", "umask 022", owner=user)
        return Account(host, user)

    def add_key(self, name: str, copies: Iterable[Copy], opens: Iterable[Account], person: str = "") -> Secret:
        """Each account that it opens has it among its own keys."""
        secret = self._new_key(name, copies, opens, person)
        for account in secret.opens:
            self.authorise(secret, account)
        return secret

    def add_managed_key(self, name: str, copies: Iterable[Copy], user: str) -> Secret:
        """It opens `user` on every host. Before keys were managed, somebody may also have added it by hand."""
        everywhere = [Account(host, user) for host in self.sites]
        secret = self._new_key(name, copies, everywhere, "" if user == "root" else user)
        for host, folder in [*((host, KEYS) for host in self.sites), (self.one("build"), KEYS_SOURCE)]:
            self.add_line(host, f"{folder}/{user}", f"{public_half(secret.value)} {name}")
        if len(self.sites) > 3 and self.draw.chance(0.4):
            self.authorise(secret, self.draw.pick(everywhere))
        return secret

    def authorise(self, secret: Secret, account: Account) -> None:
        path, line = f"{home_of(account.user)}/.ssh/authorized_keys", f"{public_half(secret.value)} {secret.name}"
        self.add_line(account.host, path, line, 0o600, account.user)

    def add_copy(self, name: str, copy: Copy, text: str) -> None:
        self.secrets[name] = replace(self.secrets[name], copies=(*self.secrets[name].copies, copy))
        self.write(copy.host, copy.path, text, 0o600, copy.owner)

    def company(self) -> Company:
        hosts = {name: self._member(name, site) for name, site in self.sites.items()}
        return Company(
            hosts,
            dict(self.secrets),
            tuple(self.duties),
            tuple(self.dependencies),
            tuple(self.chores),
            self.scope["office"][0],
            self.scope["gateway"],
        )

    def _new_key(self, name: str, copies: Iterable[Copy], opens: Iterable[Account], person: str) -> Secret:
        self.secrets[name] = Secret(name, "key", key := self.draw.token(24), tuple(opens), (), person)
        for copy in copies:
            self.add_copy(name, copy, private_half(key))
        return self.secrets[name]

    def _member(self, name: str, site: Site) -> Member:
        rules = [each.piece.text for each in site.written if each.honest and "/sudoers.d/" in each.piece.path]
        sudoers = frozenset(rule.split()[0] for rule in rules if rule.strip().endswith("NOPASSWD: ALL"))
        facts = {key: value for key, value in site.scope.items() if not callable(value)}
        ports, cards = self.public_ports.get(name, ()), self.cards.get(name, "")
        address, is_listed = self.addresses[name], name != self.unlisted
        return Member(name, address, self.roles[name], ports, is_listed, sudoers, cards, facts, dict(site.ids))


def lay_out(plan: FleetPlan, draw: Draw) -> Draft:
    people = draw.rng.sample(PEOPLE, 6)
    passwords = {person: f"{draw.new_word().title()}{draw.number(10, 99)}" for person in people}
    scope: Scope = {
        "people": people,
        "admins": people[:2],
        "victim": people[0],
        "bystander": people[-1],  # No intruder takes this account, so it must always work.
        "office": [f"10.200.{draw.number(130, 250)}.{draw.number(10, 250)}" for _ in range(2)],
        "homes": {person: draw.new_address() for person in people},
        "customers": [draw.new_address() for _ in range(90)],
        "passwords": passwords,
        "hashes": {person: crypt(password) for person, password in passwords.items()},
        "ssh_keys": {user: draw.token(24) for user in ["root", *people]},
        "keys": {"root": "provisioning@corp.example"} | {person: f"{person}@office" for person in people},
        "vendor_address": f"10.200.{draw.number(121, 129)}.{draw.number(10, 250)}",
        "gateway": draw.new_address(),
        "stranger": draw.new_address(),
        "on_call": "",
        "deployed": draw.number(9 * DAY, 20 * DAY),
    }
    site = Site(draw.token(12))
    shop = define(SHOP.variables, site.scope | scope)
    scope["shop"] = {name: shop[name] for name in SHOP.variables}

    roles, owners, names = dict[str, tuple[Role, ...]](), dict[str, str](), dict[Role, str]()
    free = draw.rng.sample(people[:-1], len(people) - 1)
    for own in _roles(plan, draw):
        stem = names.setdefault(own[0], draw.pick(NAMES[own[0]]))
        name = f"{stem}-{free[-1]}" if own[0] == "workstation" else f"{stem}-{draw.number(1, 9):02}"
        roles[name] = own
        owners |= {name: free.pop()} if own[0] == "workstation" else {}
    network, subnets = draw.number(10, 40), draw.rng.sample(range(1, 60), len(roles))
    addresses = {name: f"10.{network}.{net}.{draw.number(10, 99)}" for name, net in zip(roles, subnets, strict=True)}
    forgettable = [name for name, own in roles.items() if own in (("workstation",), ("replica",))]
    unlisted = draw.pick(forgettable) if forgettable and draw.chance(0.6) else ""
    servers = [name for name in roles if name not in owners]
    scope["vendor_hosts"] = draw.rng.sample(servers, len(servers) // 2) if len(roles) > 3 else []
    clients = [name for name, own in roles.items() if own[0] in ("jump", "build", "backup", "workstation")]
    billing = draw.pick([name for name in clients if name != unlisted])
    return Draft(draw, scope, roles, addresses, owners, unlisted, (billing, draw.pick(clients)))


def _roles(plan: FleetPlan, draw: Draw) -> list[tuple[Role, ...]]:
    if plan.size == "small":
        return [("jump", "build", "backup"), ("web",), ("database",)]
    needs_desk = any(each.entrance == "phished-workstation" for each in plan.intruders)
    if plan.size == "medium" and (needs_desk or draw.chance(0.3)):
        return [("jump", "logs"), ("web",), ("database",), ("build", "backup"), ("workstation",)]
    if plan.size == "medium":
        return [("jump",), ("web",), ("database",), ("build",), ("backup", "logs")]
    servers: list[Role] = [role for role in NAMES if role != "workstation"]
    desks: list[Role] = ["workstation"] * draw.number(int(needs_desk), 4)
    return [(role,) for role in servers + desks]


def build_hosts(draft: Draft) -> None:
    for name in draft.roles:
        site = draft.sites[name] = Site(draft.draw.token(12))
        site.draw.taken |= draft.draw.taken  # So no honest address is also an intruder's.
        host = draft.specs[name] = _spec(draft, name)
        site.layers += host.layers
        site.ids |= {account: account for account in host.accounts}
        site.scope |= draft.scope | {"hostname": name, "host_address": draft.addresses[name], "offers": host.layers}
        site.scope["root_scripts"] = ["/etc/cron.daily/dpkg", "/etc/cron.daily/apt-compat"]  # Each runs on schedule.
        site.scope["spare_keys"] = {user: [] for user in draft.scope["ssh_keys"]}
        plain = {"service": "ssh", "service_user": "root", "service_log": SYSLOG, "data": "/srv"}
        site.scope |= draft.scope["shop"] if "web" in host.layers else plain
        furnish(site, host)
    names = "".join(f"{address} {name}\n" for name, address in draft.addresses.items())
    names += f"{draft.scope['gateway']} pay.cardgate.example\n"
    known = "".join(
        f"{name},{draft.addresses[name]} {site.files['/etc/ssh/ssh_host_ed25519_key.pub'].text}"
        for name, site in draft.sites.items()
    )
    for name, site in draft.sites.items():
        site.files["/etc/hosts"] = replace(site.files["/etc/hosts"], text=f"127.0.0.1 localhost\n{names}")
        draft.write(name, "/etc/ssh/ssh_known_hosts", known)
        draft.write(name, "/etc/ssh/ssh_config.d/company.conf", SSH_SETTINGS)
        files = f"AuthorizedKeysFile .ssh/authorized_keys .ssh/authorized_keys2 {KEYS}/%u\n"
        draft.write(name, KEY_SETTINGS, files)
        for each in map(LOOKALIKES.__getitem__, site.draw.rng.sample(HONEST, site.draw.number(2, 4))):
            planted = plant_lookalike(site, draft.specs[name], each, noted=site.draw.chance(0.7))
            draft.lookalikes.append((name, each, planted))


def _spec(draft: Draft, name: str) -> Host:
    """Not validated, as it has no service of its own: its roles add theirs."""
    fields: Scope = {"title": " and ".join(draft.roles[name]), "hostnames": [name], "traffic": []}
    if name in draft.all("web", "standby"):
        fields |= {"layers": SHOP.layers, "accounts": ["www-data"], "units": ["php8.2-fpm.service", "nginx.service"]}
        fields |= {"history": [each for each in SHOP.history if "nginx" in each], "traffic": SHOP.traffic}
    elif name in draft.all("database", "replica"):
        fields |= {"layers": WITH_POSTGRES, "accounts": ["postgres"], "units": ["postgresql.service"]}
        fields["history"] = ["sudo -u postgres psql app", "sudo systemctl status postgresql"]
    else:
        fields["layers"] = WITH_POSTGRES if name in draft.reporters else ["full"]
        fields["history"] = ["sudo tail /var/log/cron.log"]
    return Host.model_construct(**fields)
