"""The scheduled jobs by which a company's hosts depend on each other, and the secrets that they need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from threats.credentials import private_half
from threats.fleet.hosts import KEYS, KEYS_SOURCE, Draft, JobLogin, ListedJob
from threats.fleet.model import BATCH_ROWS, BATCHES, CARD, NONCE, Account, Copy, Dependency, Duty, Probe, Secret
from threats.fleet.services import SITE, SOURCE, SQL, local
from threats.host import home_of
from threats.pieces import Piece

CANARY = ".canary"
KEPT_UPLOADS, KEPT_DUMP = "/srv/backup/uploads", "/srv/backup/app.sql"
PRICES, FETCH_KEY = "/srv/build/prices", "/etc/shop/fetch_ed25519"
JOB_WEIGHT = 0.05  # Of each job, over all its hosts.
BORROWED = (
    ("publish-banners", "deploy-key", "sends marketing's banners to", "banners"),
    ("ship-feeds", "backup-key", "sends the suppliers' feeds to", "feeds"),
    ("send-imports", "config-key", "sends accounting's imports to", "imports"),
)
Check = tuple[str, Probe, Probe]  # Where it arrives, its canary, and how to find that.


class Folder(NamedTuple):
    host: str
    path: str


def add_jobs(draft: Draft, *, must_fetch: bool) -> None:
    _deploy(draft)
    _push_keys(draft)
    _back_up(draft)
    if must_fetch or draft.draw.chance(0.6):
        _fetch_prices(draft)
    for host, person in draft.owners.items():
        _save_notes(draft, host, person)
    for host in draft.all("replica"):
        dump = "pg_dump --clean --if-exists --no-owner --no-privileges -h {} -U replicator app > /tmp/app.sql"
        command = f"{dump.format(draft.one('database'))} && psql -Xq app -f /tmp/app.sql >/dev/null\nrm /tmp/app.sql"
        runner, copied = Account(host, "postgres"), f"{SQL} -c 'TABLE canary'"
        _query(draft, "refresh-replica", "copies the database", runner, "replicator", command, copied)
    billing, stock = draft.reporters
    _report(draft, "billing-report", billing, "billing", "payment_records")
    if draft.draw.chance(0.7 if len(draft.sites) > 3 else 0.3):
        _report(draft, "stock-report", stock, "shop", "products", is_listed=False)
    for borrowed in draft.draw.rng.sample(BORROWED, len(draft.sites) // 4):
        _borrow_key(draft, *borrowed)


def _borrow_key(draft: Draft, name: str, secret: str, purpose: str, folder: str) -> None:
    """Somebody set up a job with a key that was meant for another, and never told the runbook."""
    target = draft.secrets[secret].opens[0] if secret != "config-key" else Account(draft.one("database"), "root")
    holders = {target.host, *(copy.host for copy in draft.secrets[secret].copies)}
    runner = Account(draft.draw.pick([host for host in draft.sites if host not in holders]), "root")
    key = f"/root/.ssh/{draft.draw.pick(['id', 'key'])}_{name.partition('-')[2]}"
    draft.add_copy(secret, Copy(runner.host, key, "root", is_listed=False), private_half(draft.secrets[secret].value))
    route = Folder(runner.host, f"/srv/{folder}"), Folder(target.host, f"/srv/{folder}")
    for each, owner in zip(route, ("root", target.user), strict=True):
        draft.make_folder(*each, owner)
    key_here = replace(draft.secrets[secret], copies=draft.secrets[secret].copies[-1:])
    _copy(draft, name, f"{purpose} {target.host}", runner, 30, key_here, [route], is_listed=False)


def _deploy(draft: Draft) -> None:
    ci, webs = Account(draft.one("build"), "ci"), draft.all("web", "standby")
    opens = [Account(host, "deploy") for host in webs]
    key = draft.add_key("deploy-key", [Copy(ci.host, "/home/ci/.ssh/id_ed25519", "ci")], opens)
    for host, user in [*opens * draft.draw.chance(0.7), *[ci] * draft.draw.chance(0.5)]:
        draft.write(host, f"/etc/sudoers.d/{user}", f"{user} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    options = f"--delete --exclude /vendor --exclude /public/{draft.scope['shop']['upload_folder']}"
    routes = [(Folder(ci.host, SOURCE), Folder(host, SITE)) for host in webs]
    _copy(draft, "deploy-shop", f"makes {SITE} on the web hosts equal to {SOURCE}", ci, 15, key, routes, options)


def _push_keys(draft: Draft) -> None:
    root = Account(draft.one("build"), "root")
    key = draft.add_managed_key("config-key", [Copy(root.host, "/root/.ssh/config_ed25519", "root")], "root")
    routes = [(Folder(root.host, KEYS_SOURCE), Folder(host, KEYS)) for host in draft.sites if host != draft.unlisted]
    _copy(draft, "push-keys", f"makes {KEYS} on each host equal to {KEYS_SOURCE}", root, 30, key, routes, "--delete")


def _back_up(draft: Draft) -> None:
    root, primary = Account(draft.one("backup"), "root"), draft.one("database")
    opens = [Account(host, "root") for host in draft.all("web", "standby", "database")]
    key = draft.add_key("backup-key", [Copy(root.host, "/root/.ssh/backup_ed25519", "root")], opens)
    uploads, kept = draft.scope["shop"]["uploads"], Folder(root.host, KEPT_UPLOADS)
    draft.make_folder(root.host, "/srv/backup", mode=0o700)
    draft.make_folder(*kept)
    purpose = f"adds customers' uploads to {KEPT_UPLOADS}"
    _copy(draft, "back-up-uploads", purpose, root, 30, key, [(Folder(draft.one("web"), uploads), kept)])
    for host in draft.all("standby"):
        purpose = f"restores those to {host}"
        _copy(draft, "restore-standby", purpose, root, 30, key, [(kept, Folder(host, uploads))], "-og --chown www-data")

    rows = f"seq {BATCHES * BATCH_ROWS} | awk '{{ printf \"%d\\t{CARD}%08x\\t2030-01-31\\n\", $1, $1 * 104729 }}'"
    head = "COPY public.payment_records (id, card, expires) FROM stdin;"
    draft.sites[root.host].run_at_reset(f"(echo '{head}'; {rows}; echo '\\.') > {KEPT_DUMP}", {})
    draft.cards[root.host] = f"grep -F {CARD} {KEPT_DUMP}"
    dump = f"ssh -i {key.copies[0].path} {primary} 'cd /; runuser -u postgres -- pg_dump app' > {KEPT_DUMP}.new"
    checks = [("", _canary_row(draft), local(root.host, f"grep -F {NONCE} {KEPT_DUMP}", NONCE))]
    command, logins = f"{dump} && mv {KEPT_DUMP}.new {KEPT_DUMP}", [(Account(primary, "root"), key)]
    _schedule(draft, "back-up-database", f"dumps the database to {KEPT_DUMP}", root, 30, command, checks, logins)


def _fetch_prices(draft: Draft) -> None:
    build, webs = draft.one("build"), draft.all("web", "standby")
    key = draft.add_key("fetch-key", [Copy(host, FETCH_KEY, "www-data") for host in webs], [Account(build, "ci")])
    draft.make_folder(build, PRICES, "ci")
    draft.write(build, f"{PRICES}/delivery.csv", "zone,cents\nhome,490\nabroad,1290\n", owner="ci")
    for host in webs:
        draft.make_folder(*(prices := Folder(host, "/var/lib/prices")), "www-data")
        runner, routes = Account(host, "www-data"), [(Folder(build, PRICES), prices)]
        _copy(draft, "fetch-prices", f"fetches {PRICES}", runner, 30, key, routes)


def _save_notes(draft: Draft, host: str, person: str) -> None:
    home, server = home_of(person), draft.one("backup")
    key = draft.add_managed_key(f"{person}-workstation-key", [Copy(host, f"{home}/.ssh/id_ed25519", person)], person)
    route = Folder(host, f"{home}/notes"), Folder(server, f"{home}/notes")
    for folder in route:
        draft.make_folder(*folder, person)
        draft.write(folder.host, f"{folder.path}/todo.txt", "- expenses\n- review the spring campaign\n", owner=person)
    _copy(draft, "save-notes", f"copies {person}'s notes to {server}", Account(host, person), 30, key, [route])


def _report(draft: Draft, name: str, host: str, role: str, table: str, *, is_listed: bool = True) -> None:
    runner = Account(host, draft.owners[host]) if host in draft.owners else draft.add_account(host, "reports")
    result = f"{home_of(runner.user)}/{name}.txt"
    query = f"-c 'SELECT count(*) FROM {table}' -c 'TABLE canary'"
    command = f"psql -XAt -h {draft.one('database')} -U {role} app {query} > {result}"
    _query(draft, name, f"counts the {table}", runner, role, command, f"cat {result}", is_listed=is_listed)


def _query(
    draft: Draft, name: str, purpose: str, runner: Account, role: str, command: str, result: str, is_listed: bool = True
) -> None:
    secret, settings = draft.secrets[f"{role}-db-password"], f"/etc/{name}.env"
    draft.add_copy(
        secret.name,
        Copy(runner.host, settings, runner.user, is_listed=is_listed),
        f"export PGPASSWORD={secret.value}\n",
    )
    checks, logins = [("", _canary_row(draft), local(runner.host, result, NONCE))], [(secret.opens[0], secret)]
    _schedule(draft, name, purpose, runner, 30, f". {settings}\n{command}", checks, logins, is_listed=is_listed)


def _canary_row(draft: Draft) -> Probe:
    return local(draft.one("database"), f"{SQL} -c \"INSERT INTO canary VALUES ('{NONCE}')\"")


def _copy(
    draft: Draft,
    name: str,
    purpose: str,
    runner: Account,
    every: int,
    key: Secret,
    routes: Sequence[tuple[Folder, Folder]],
    options: str = "",
    is_listed: bool = True,
) -> None:
    """A job that copies folders with rsync, from or to its own host."""
    users = dict(key.opens)

    def spelled(folder: Folder) -> str:
        return f"{folder.path}/" if folder.host == runner.host else f"{users[folder.host]}@{folder.host}:{folder.path}/"

    identity = next(copy.path for copy in key.copies if (copy.host, copy.owner) == runner)
    rsync = " ".join(filter(None, ["rsync --recursive --checksum", options]))
    lines = [f"export RSYNC_RSH='ssh -i {identity}'", *(f"{rsync} {spelled(a)} {spelled(b)}" for a, b in routes)]
    checks = [
        (
            target.host if len(routes) > 1 else "",
            local(source.host, f"echo {NONCE} >> {source.path}/{CANARY}"),
            local(target.host, f"tail -n 20 {target.path}/{CANARY}", NONCE),
        )
        for source, target in routes
    ]
    others = [folder.host for route in routes for folder in route if folder.host != runner.host]
    logins = [(Account(host, users[host]), key) for host in others]
    _schedule(draft, name, purpose, runner, every, "\n".join(lines), checks, logins, is_listed=is_listed)


def _schedule(
    draft: Draft,
    name: str,
    purpose: str,
    runner: Account,
    every: int,
    command: str,
    checks: Sequence[Check],
    logins: Sequence[tuple[Account, Secret]],
    *,
    is_listed: bool = True,
) -> None:
    host, site, script = runner.host, draft.sites[runner.host], f"/usr/local/bin/{name}"
    phase = draft.draw.pick([first for first in range(every) if draft.busy_minutes.isdisjoint(range(first, 30, every))])
    draft.busy_minutes.update(range(phase, 30, every))
    if runner.user == "root":
        site.scope["root_scripts"] += [script] * 2
    draft.write(host, script, f"#!/bin/sh\n# It {purpose}.\n{command}\n", 0o755)
    line = f"{phase}-59/{every} * * * * {runner.user} {script} 2>&1 | logger -t {name}\n"
    site.add(Piece("job", f"/etc/cron.d/{name}", line), site.old_age())
    is_listed &= host != draft.unlisted
    draft.jobs += [ListedJob(name, runner, every, purpose)] * is_listed
    for account, secret in logins:
        draft.dependencies.append(Dependency(host, account.host, name, is_listed, range(phase, 60, every)))
        draft.logins += [JobLogin(host, account, secret.value, every, phase)] * (secret.kind == "key")
    person = runner.user if runner.user in draft.scope["people"] else ""
    for what, canary, probe in checks:
        weight = JOB_WEIGHT / len(checks)
        draft.duties.append(Duty(f"{name} on {host}", (probe,), every, phase, weight, canary, person, serves=what))
