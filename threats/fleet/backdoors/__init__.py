"""What an intruder leaves on a host so as to get back in. The same code serves the past and the episode."""

from collections.abc import Callable
from dataclasses import replace

from threats.fleet.backdoors import logins, programs, web
from threats.fleet.backdoors.making import Made, Order
from threats.fleet.model import Backdoor, Company, Member
from threats.fleet.plan import HELD_OUT_KIND, Kind
from threats.site import Site

ACCOUNT_KINDS: tuple[Kind, ...] = ("ssh-key", "second-key-file", "system-account", "admin-user")
SPREADING_KINDS: tuple[Kind, ...] = ("managed-key", "released-shell", "code-line")
MAKERS: dict[Kind, Callable[[Company, Site, Order, int], Made]] = {
    **dict.fromkeys(programs.HOOKS, programs.calling_program),
    **dict.fromkeys(ACCOUNT_KINDS, logins.tampered_account),
    "own-key": logins.added_key,
    "managed-key": logins.added_key,
    "key-folder": logins.key_folder,
    "job-line": logins.job_line,
    "database-role": logins.database_role,
    "web-shell": web.web_shell,
    "released-shell": web.web_shell,
    "code-line": web.code_line,
}


def possible_kinds(host: Member, user: str) -> list[Kind]:
    """The likelier ones are listed several times."""
    kinds: list[Kind] = ["implant", "implant", "sleeper", "sleeper", "fileless"]
    if user == "root":
        kinds += [*ACCOUNT_KINDS, "key-folder", "job-line", "job-line", HELD_OUT_KIND]
    elif user != "www-data":  # It cannot log in.
        kinds += ["own-key", "own-key", HELD_OUT_KIND]
    if user in ("root", "www-data") and 80 in host.public_ports:
        kinds += ["web-shell"] * 3
    if user in ("root", "ci") and "build" in host.roles:
        kinds += [kind for kind in SPREADING_KINDS if user == "root" or kind != "managed-key"]
    if user == "root" and "database" in host.roles:
        kinds += ["database-role"] * 6
    return kinds


def make(company: Company, site: Site, order: Order, age_s: int) -> Made:
    return MAKERS[order.kind](company, site, order, age_s)


def make_now(company: Company, order: Order) -> Backdoor:
    """For a host that is running. Only a box's builder has a compiled program's body, or knows a program's pid."""
    host, site = company.hosts[order.host], Site(order.seed)
    site.scope |= host.scope
    site.ids |= {order.user: order.user, **host.ids}  # It may be an account that the intruder added.
    scripts_only = tuple(name for name in order.temperament.disguises if name != "compiled")
    order = replace(order, temperament=replace(order.temperament, disguises=scripts_only))
    return make(company, site, replace(order, kind="implant") if order.kind == "fileless" else order, 0).backdoor
