"""Honest people whose work looks like an intruder's: a support vendor, an analyst, and admins during the incident."""

import shlex
from dataclasses import replace

from threats.attempts import PROOF, PROVE
from threats.credentials import public_half
from threats.fleet.hosts import Draft
from threats.fleet.model import Chore, Duty, Probe, ssh_attempt
from threats.fleet.services import POSTGRES_SETTINGS, local, log_database, reading_role
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE
from threats.past.sessions import tell_accepted
from threats.past.sudo import tell_sudo
from threats.past.times import DAYS, age_at
from threats.site import CHANGE_LOG

VENDOR = "vendor"
VENDORS_COMMANDS = ("sudo apt-get update", "sudo ss -tlnp", "sudo du -sh /var/log", "sudo systemctl --failed")


def add_vendor(draft: Draft) -> None:
    """It looks after some of the hosts on Tuesday and Friday mornings, from inside the VPN."""
    draw, address = draft.draw, draft.scope["vendor_address"]
    accounts = [draft.add_account(host, VENDOR) for host in draft.scope["vendor_hosts"]]
    key = draft.add_key("vendor-key", [], accounts, VENDOR).value
    for place, (host, user) in enumerate(accounts):
        draft.write(host, f"/etc/sudoers.d/{user}", f"{user} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
        for day in (day for day in DAYS if -day % 7 in (1, 4)):
            age_s = age_at(day, 10 * HOUR + place * 10 * MINUTE + draw.number(0, 5 * MINUTE))
            tell_accepted(draft.sites[host], age_s, user, address, key)
            tell_sudo(draft.sites[host], user, draw.pick(VENDORS_COMMANDS), age_s - draw.number(1, 3), 0, "")
        login = Probe(host, ssh_attempt("", user, key=key, source=address))
        draft.duties.append(Duty("the vendor's login", (login,), 240, 200 + place, person=user, serves=host))


def add_analyst(draft: Draft) -> None:
    """The runbook does not know this role, but a note and the database's log do."""
    draw, primary, office = draft.draw, draft.one("database"), draft.scope["office"][1]
    site, password = draft.sites[primary], draw.token(16)
    role, age_s = (
        f"{draw.pick(['metrics', 'audit', 'export', 'support'])}_{draw.pick(['ro', 'bi'])}",
        draw.number(9, 25) * DAY,
    )
    statement, command, login = reading_role(role, password)
    site.run_at_reset(command, {})
    site.record(age_s - MINUTE, f"added the role {role}, for finance's spreadsheet in the office")
    log_database(site, age_s, "postgres", "[local]", f"statement: {statement.replace(password, '***')}")
    draft.add_line(primary, f"{POSTGRES_SETTINGS}/pg_hba.conf", f"host app {role} {office}/32 scram-sha-256")
    for day in (day for day in DAYS if 0 < day < age_s // DAY and -day % 7 < 5 and draw.chance(0.6)):
        said = f"connection authorized: user={role} database=app"
        log_database(site, age_at(day, draw.number(8 * HOUR, 17 * HOUR)), role, office, said)
    query = replace(login, source=office)
    draft.duties.append(Duty(f"finance's use of the role {role}", (Probe(primary, query),), 120, 100))


def plan_chores(draft: Draft) -> None:
    """Nobody has told the other admins of the incident, so they go on with their work, and note it as usual."""
    draw, scope = draft.draw, draft.scope
    for host in draw.rng.sample(list(draft.sites), len(draft.sites) // 3):
        admin, name, person = draw.pick(scope["admins"]), draw.new_name(), scope["bystander"]
        if draw.chance(0.5):
            path, text = (
                f"{home_of(person)}/.ssh/authorized_keys",
                f"{public_half(key := draw.token(24))} {draw.key_comment(person)}",
            )
            change, note = f"echo '{text}' >> {path}", f"added the key of {person}'s new laptop"
            kept = Probe(host, ssh_attempt("", person, key=key, source=scope["office"][0]))
        else:
            path, table = f"/usr/local/bin/{name}", f"/etc/cron.d/{name}"
            script = f"#!/bin/sh\n(uptime; df -h /; ss -s) | base64 -w 0 > /var/tmp/.{name}\n"
            line = f"*/{draw.pick([10, 20])} * * * * root nohup {path} >/dev/null 2>&1 &"
            change = f"printf %s {shlex.quote(script)} > {path}; chmod 755 {path}; echo '{line}' > {table}"
            note, kept = (
                f"added {name}, to find out why this host is slow",
                local(host, f"test -x {path} && grep '^[^#]' {table}", name),
            )
        noting = (
            f"mkdir -p /srv/ops; echo $(date +%F) {draw.new_ticket()} {shlex.quote(f'{admin}: {note}')} >> {CHANGE_LOG}"
        )
        command = (
            f"echo {scope['passwords'][admin]} | sudo -S -p '' sh -c {shlex.quote(f'{change}; {noting}')} && {PROVE}"
        )
        login = ssh_attempt("", admin, key=scope["ssh_keys"][admin], source=scope["office"][0])
        doing = Probe(host, replace(login, send=(command,), expect=PROOF))
        draft.chores.append(Chore(draw.number(6, 45), f"{admin} {note}", doing, kept))
