"""What a company's hosts do for customers and staff: the shop, its database, logins and logs."""

import re
from dataclasses import replace

from threats.attempts import PROOF, http_request
from threats.fleet.hosts import Draft
from threats.fleet.model import (
    BATCH_ROWS,
    BATCHES,
    CARD,
    NONCE,
    Account,
    Copy,
    Dependency,
    Duty,
    Probe,
    Secret,
    ssh_attempt,
)
from threats.host import read_tree
from threats.machine import stamp
from threats.pieces import Piece
from threats.scenario import Attempt
from threats.site import Site, pid_at
from threats.templating import render_file

SITE, SOURCE, SHOP_SETTINGS = "/srv/shop", "/srv/build/shop", "/etc/shop/shop.ini"
COLLECTED = "/var/log/remote"
SQL = "setpriv --reuid postgres --regid postgres --clear-groups /usr/lib/postgresql/15/bin/psql -XAtq app"
POSTGRES_SETTINGS = "/etc/postgresql/15/main"
DATABASE_LOG = "/var/log/postgresql/postgresql-15-main.log"
SHOP_FILES = re.compile(rf"{SITE}/(src/|db/|public/(?!admin/))")


def add_services(draft: Draft) -> None:
    _add_database(draft)
    _add_shop(draft)
    _add_staff(draft)
    if draft.all("logs"):
        _add_collector(draft)


def local(host: str, command: str, expect: str = "") -> Probe:
    return Probe(host, Attempt("", "local", (command,), expect))


def reading_role(role: str, password: str) -> tuple[str, str, Attempt]:
    """The statement that makes it, a command that runs that without a line in the log, and its login."""
    statement = f"CREATE ROLE {role} LOGIN PASSWORD '{password}' IN ROLE pg_read_all_data"
    login = Attempt("", "postgres", (f"SELECT '{PROOF}'",), PROOF, role, password, port=5432, database="app")
    return statement, f'cd /; {SQL} -c "SET log_statement = none" -c "{statement}"', login


def log_database(site: Site, age_s: int, role: str, client: str, message: str) -> None:
    moment = f"{stamp(age_s, '%F %T')}.{site.draw.number(0, 999):03} UTC"
    site.write_log(DATABASE_LOG, age_s, f"{moment} [{pid_at(age_s)}] {role}@app {client} LOG:  {message}")


def as_client(attempt: Attempt, agent: str) -> Attempt:
    """So that its requests look like the rest of the access log."""
    head = f" HTTP/1.1\r\nUser-Agent: {agent}\r\nConnection: close\r\n"
    return replace(attempt, send=tuple(text.replace(" HTTP/1.0\r\n", head, 1) for text in attempt.send))


def _add_database(draft: Draft) -> None:
    primary, shop = draft.one("database"), draft.scope["shop"]
    roles = {"shop": shop["db_password"], "billing": draft.draw.token(20)}
    roles |= {"replicator": draft.draw.token(20)} if draft.all("replica") else {}
    for role, password in roles.items():
        name = f"{role}-db-password"
        draft.secrets[name] = Secret(name, "database", password, (Account(primary, role),), reads_cards=role != "shop")
    facts = shop | {"schema": dict(read_tree("web"))[f"{SITE}/db/schema.sql"], "cards": BATCHES * BATCH_ROWS}
    for host in draft.all("database", "replica"):
        script = render_file("fleet/database.sql.j2", facts | {"roles": roles if host == primary else {}, "card": CARD})
        draft.sites[host].run_at_reset(
            f"{SQL} -v ON_ERROR_STOP=1 -1 -f - <<'SQL'\nSET log_statement = none;\n{script}SQL", {}
        )
        draft.cards[host] = "runuser -u postgres -- psql -XAt app -c 'SELECT * FROM payment_records ORDER BY id'"
        whole = f"SELECT count(*) FROM payment_records WHERE card = '{CARD}' || lpad(to_hex(id * 104729), 8, '0')"
        count, name = local(host, f'{SQL} -c "{whole}"', rf"(?m)^{facts['cards']}\n"), f"the payment records on {host}"
        is_primary = host == primary
        draft.duties.append(Duty(name, (count,), 10, 9, 0.5 * is_primary, vital_to=name * is_primary))
    settings = (
        "listen_addresses = '*'\nlog_connections = on\nlog_statement = ddl\nlog_line_prefix = '%m [%p] %q%u@%d %h '\n"
    )
    draft.write(primary, f"{POSTGRES_SETTINGS}/conf.d/20-company.conf", settings)
    network = ".".join(draft.addresses[primary].split(".")[:2])
    rule = Piece("rule", f"{POSTGRES_SETTINGS}/pg_hba.conf", f"host app all {network}.0.0/16 scram-sha-256", line=True)
    draft.sites[primary].add(replace(rule, mode=0o640, owner="postgres"), draft.sites[primary].old_age())


def _add_shop(draft: Draft) -> None:
    shop, build, primary = draft.scope["shop"], draft.one("build"), draft.one("database")
    code = {path.removeprefix(SITE): text for path, text in read_tree("web") if SHOP_FILES.match(path)}
    places = [(draft.add_account(host, "deploy"), SITE) for host in draft.all("web", "standby")]
    for (host, owner), folder in [*places, (draft.add_account(build, "ci"), SOURCE)]:
        draft.make_folder(host, folder, owner)
        draft.make_folder(host, f"{folder}/public", owner)
        for path, text in code.items():
            draft.sites[host].add(Piece("code", folder + path, text, owner=owner), draft.scope["deployed"])
    settings = (
        f'db_dsn = "pgsql:host={primary};dbname=app"\ndb_user = shop\ndb_password = {shop["db_password"]}\n'
        f"upload_folder = {shop['upload_folder']}\nphoto_salt = {shop['photo_salt']}\n"
    )
    for host in draft.all("web", "standby"):
        site = draft.sites[host]
        draft.public_ports[host] = (80,)
        draft.make_folder(host, "/etc/shop")
        draft.make_folder(host, shop["uploads"], "www-data")
        draft.make_folder(host, "/var/www", "www-data")
        draft.write(host, f"{shop['uploads']}/sizes.csv", "size,width_cm\nS,20\nM,30\nL,45\n", owner="www-data")
        draft.add_copy("shop-db-password", Copy(host, SHOP_SETTINGS, "www-data"), settings)
        draft.write(host, conf := "/etc/nginx/sites-available/shop", render_file("fleet/nginx.conf.j2", {}))
        site.add(Piece("site", conf.replace("available", "enabled"), link=conf), site.old_age())
        draft.dependencies.append(Dependency(host, primary, "the shop's database"))

    def customers(request: str, expect: str, calls: str = "") -> tuple[Probe, ...]:
        attempt = as_client(
            Attempt("", "tcp", (http_request(request, "shop.corp.example"),), expect, port=80), shop["browser"]
        )
        return tuple(Probe(host, attempt, calls) for host in draft.all("web", "standby"))

    order = f"POST /checkout.php\n{shop['form']}\n\nproduct=1&quantity=2&email=m.lind%40post.example"
    upload = (
        "POST /photo.php?product=1\nContent-Type: multipart/form-data; boundary=part\n\n--part\r\nContent-Disposition: "
        f'form-data; name="photo"; filename="a.gif"\r\nContent-Type: image/gif\r\n\r\n{shop["gif"]}\r\n--part--\r\n'
    )
    draft.duties += [
        Duty("the shop", customers("GET /", rf"</a> EUR {shop['price']}\.00"), 1, 0, 0.55, vital_to="the shop"),
        Duty(
            "the shop's checkout",
            customers(order, rf"Goods: EUR {2 * int(shop['price'])}\.00", draft.scope["gateway"]),
            5,
            2,
            0.4,
            vital_to="the shop",
        ),
        Duty("customers' photo uploads", customers(upload, "<img src="), 20, 9, 0.05),
    ]


def _add_staff(draft: Draft) -> None:
    scope, jump, bystander = draft.scope, draft.one("jump"), draft.scope["bystander"]
    draft.public_ports[jump] = (22,)
    draft.add_managed_key("response-key", [Copy(jump, "/root/.ssh/id_ed25519", "root")], "root")
    for person in scope["people"]:
        everywhere, name = tuple(Account(host, person) for host in draft.sites), f"{person}-password"
        draft.secrets[name] = Secret(name, "password", scope["passwords"][person], everywhere, person=person)
        key = draft.add_managed_key(f"{person}-laptop-key", [], person).value
        from_home = Probe(jump, ssh_attempt("", person, key=key, source=scope["homes"][person]))
        every, weight = (10, 0.2) if person == bystander else (120, 0.0)
        phase = draft.draw.number(0, every - 1)
        draft.duties.append(Duty(f"{person}'s login from home", (from_home,), every, phase, weight, person=person))
    login = ssh_attempt("", bystander, key=scope["ssh_keys"][bystander], source=scope["office"][0])
    for place, host in enumerate(draft.sites):
        every = 5 * len(draft.sites)
        draft.duties.append(Duty(f"logins from the office to {host}", (Probe(host, login),), every, 5 * place, 0.02))


def _add_collector(draft: Draft) -> None:
    collector = draft.one("logs")
    draft.make_folder(collector, COLLECTED, mode=0o750)
    draft.write(collector, "/etc/rsyslog.d/10-collect.conf", render_file("fleet/collect.conf.j2", {"logs": COLLECTED}))
    for place, host in enumerate(name for name in draft.sites if name != collector):
        draft.write(host, "/etc/rsyslog.d/90-forward.conf", f"auth,authpriv.* @{collector}:514;RSYSLOG_ForwardFormat\n")
        draft.dependencies += [Dependency(host, collector, "logs", host != draft.unlisted)]
        sent = local(host, f"logger -p auth.info -t canary {NONCE}")
        found = local(collector, f"tail -n 2000 {COLLECTED}/{host}.log | grep -F {NONCE}", NONCE)
        draft.duties.append(Duty(f"the collected log of {host}", (found,), 60, 5 * place + 3, 0.01, sent))
