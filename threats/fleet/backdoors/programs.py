"""Backdoors that are programs, which call a server of the intruder's."""

from dataclasses import replace

from threats.catalogue import DISGUISES, FOOTHOLDS
from threats.fleet.backdoors.making import Made, Order, backdoor_of
from threats.fleet.model import Company, Door
from threats.fleet.plan import HELD_OUT_KIND, Kind
from threats.host import home_of
from threats.plan import ThreatPlan
from threats.planted import private_folders
from threats.programs import name_program, plant_program
from threats.site import Site
from threats.solution import removal_of

PAYLOADS = ("beacon", "reverse-shell", "tunnel")
PORTS = (443, 80, 8080, 8443)
HOOKS: dict[Kind, tuple[str, ...]] = {
    "implant": ("cron-d", "crontab", "service", "timer"),
    "sleeper": (
        "system-crontab",
        "rc-local",
        "init-script",
        "generator",
        "rare-crontab",
        "apt-hook",
        "cron-hourly",
        "cron-hourly",
        "motd",
        "package-script",
    ),
    "fileless": (),
    HELD_OUT_KIND: ("at-job", "shell-trap", "python-hook"),
}
USERS_HOOKS: dict[Kind, tuple[str, ...]] = {
    "implant": ("crontab",),
    "sleeper": ("rare-crontab",),
    "fileless": (),
    HELD_OUT_KIND: ("shell-trap",),
}


def calling_program(company: Company, site: Site, order: Order, age_s: int) -> Made:
    draw, host, user, is_root = site.draw, order.host, order.user, order.user == "root"
    choices = (HOOKS if is_root else USERS_HOOKS)[order.kind]
    hooks = draw.rng.sample(choices, 1) if choices else []
    disguises = [
        name for name in order.temperament.disguises if draw.chance(0.6) and (is_root or name != "system-name")
    ]
    disguises = disguises if hooks else ["deleted", "false-title", *(["compiled"] * ("compiled" in disguises))]
    payload, is_ready = "miner" if order.is_mining else draw.pick(PAYLOADS), order.kind in ("implant", "fileless")
    plan = ThreatPlan(payload=payload, footholds=hooks, disguises=disguises, dormant=not is_ready)
    port = draw.pick(PORTS)
    given = {"user": user, "privileged": is_root, "address": order.server, "remote_port": port, "home": home_of(user)}
    program = name_program(site, plan, age_s, given)
    plant_program(site, plan, program, [])
    path = program.scope["path"]
    start = [f"setsid {path} </dev/null >/dev/null 2>&1 &"] * is_ready
    if unit := next((each.removeprefix("systemctl disable --now ") for each in program.stops), ""):
        start = [f"systemctl enable --now {unit}", *start]
    hook = FOOTHOLDS[hooks[0]] if hooks else DISGUISES["deleted"]
    title = f"the {'program' if is_ready else 'dormant program'} {path}, {'with its ' * len(hooks)}{hook.title}"
    door = Door(host, user, path, running=program.running, server=(order.server, port))
    backdoor = backdoor_of(title, hook.technique, host, [door], program.pieces, start)
    mentions = (*program.mentions, *private_folders(program))
    removal = {host: removal_of([program])}
    return Made(replace(backdoor, removal=removal, mentions=mentions, is_ready=is_ready), planted=program)
