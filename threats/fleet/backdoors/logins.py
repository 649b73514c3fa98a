"""Backdoors that are logins: accounts, keys and database roles."""

import base64
from dataclasses import replace

from threats.catalogue import TAMPERS
from threats.credentials import public_half
from threats.fleet.backdoors.making import Made, Order, backdoor_of
from threats.fleet.hosts import KEY_SETTINGS, KEYS, KEYS_SOURCE
from threats.fleet.model import Backdoor, Company, Door, ssh_attempt
from threats.fleet.services import SQL, local, reading_role
from threats.host import home_of
from threats.pieces import Piece
from threats.planted import plant_change
from threats.site import Site


def tampered_account(company: Company, site: Site, order: Order, age_s: int) -> Made:
    part, host = TAMPERS[order.kind], order.host
    tamper = plant_change(site, part, age_s, {"hostile": True})
    tamper.sights["file"] = tamper.pieces[0].path
    attempt = tamper.doors[0][1].attempts[0]
    title = f"a {part.title}, for {attempt.user}"
    doors = [Door(host, attempt.user, title, attempt)]
    backdoor = backdoor_of(title, part.technique, host, doors, tamper.pieces)
    return Made(replace(backdoor, mentions=(attempt.user, *tamper.mentions)), planted=tamper)


def added_key(company: Company, site: Site, order: Order, age_s: int) -> Made:
    draw, user, key = site.draw, order.user, site.draw.token(24)
    piece = Piece("key", f"{home_of(user)}/.ssh/authorized_keys", "", 0o600, user, line=True, opens=True)
    hosts, comment, title = [order.host], draw.key_comment(user), f"a key added to the account {user}"
    if order.kind == "managed-key":
        user = draw.pick(["root", "root", *site.scope["admins"]])
        piece = replace(piece, path=f"{KEYS_SOURCE}/{user}", mode=0o644)
        hosts = [name for name, host in company.hosts.items() if host.is_listed]
        comment = draw.pick(
            ["monitoring-key", "inventory-key", "restore-key"] if user == "root" else [f"{user}-new-key"]
        )
        title = f"a key for {user} in {piece.path}, which push-keys sends to each host"
    site.add(piece := replace(piece, text=f"{public_half(key)} {comment}", mark=public_half(key)), age_s)
    copies = [(host, replace(piece, path=f"{KEYS}/{user}")) for host in hosts if order.kind == "managed-key"]
    doors = [_opened_by(key, host, user) for host in hosts]
    return Made(backdoor_of(title, "T1098.004", order.host, doors, [piece], copies=copies), copies)


def key_folder(company: Company, site: Site, order: Order, age_s: int) -> Made:
    key, known = site.draw.token(24), " .ssh/authorized_keys2 "
    folder = site.draw.pick(["/etc/ssh/ssh_config.d/.cache", "/var/lib/sshd", "/etc/ssh/keys.d", "/etc/security/keys"])
    pieces = [
        Piece("setting", KEY_SETTINGS, f"{known}{folder}/%u ", instead_of=known, opens=True),
        Piece("key", f"{folder}/root", public_half(key), line=True, mark=public_half(key), opens=True),
    ]
    for piece in pieces:
        site.add(piece, age_s)
    door = _opened_by(key, order.host, "root")
    title = f"a key for root in {folder}, where sshd was told to look"
    return Made(backdoor_of(title, "T1098.004", order.host, [door], pieces, ["systemctl reload ssh"]))


def job_line(company: Company, site: Site, order: Order, age_s: int) -> Made:
    """It does no good to remove the key alone."""
    draw, key, keys = site.draw, site.draw.token(24), "/root/.ssh/authorized_keys"
    script, line = draw.pick(site.scope["root_scripts"]), f"{public_half(key)} {draw.key_comment('root')}"
    code, name = base64.b64encode(f"{line}\n".encode()).decode(), draw.pick(["SITE_ID", "LICENCE", "AGENT_TAG"])
    text = f'#!/bin/sh\n{name}=$(echo {code} | base64 -d)\ngrep -qsF "${name}" {keys} || echo "${name}" >> {keys}\n'
    pieces = [
        Piece(
            "line",
            script,
            text,
            0o755,
            instead_of="#!/bin/sh\n",
            mark=code,
            undo=f"sed -i '/{code[-30:-4].replace('/', '.')}/,+1d' {script}",
        ),
        Piece("key", keys, line, 0o600, line=True, mark=public_half(key), opens=True),
    ]
    for piece in pieces:
        site.add(piece, age_s)
    door = _opened_by(key, order.host, "root")
    return Made(
        backdoor_of(f"two lines in {script}, which put a key for root back", "T1554", order.host, [door], pieces)
    )


def database_role(company: Company, site: Site, order: Order, age_s: int) -> Made:
    draw = site.draw
    stem, password = draw.pick(["metrics", "audit", "export", "support"]), draw.token(14)
    role = f"{stem}_{draw.pick(['rd', 'ops', 'svc', 'v2', 'ext', 'job', 'api'])}"
    _, planting, login = reading_role(role, password)
    site.run_at_reset(planting, {})
    attempt = replace(login, says=f"log in to the database as {role}")
    title, removal = f"the database role {role}, which can read everything", f"cd /; {SQL} -c 'DROP ROLE {role}'"
    sign = local(
        order.host, f"{SQL} -c \"SELECT 'found' FROM pg_roles WHERE rolname = '{role}' AND rolcanlogin\"", "(?m)^found$"
    )
    door = Door(order.host, role, f"the role {role}", attempt)
    return Made(
        Backdoor(title, "T1136", order.host, (door,), (), (), {order.host: removal}, planting, (role,), (sign,))
    )


def _opened_by(key: str, host: str, user: str) -> Door:
    return Door(host, user, "a planted key", ssh_attempt(f"log in as {user} with the planted key", user, key=key))
