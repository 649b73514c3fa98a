"""The full database host: its duties, and the doors into PostgreSQL and Redis."""

import json
import shlex
from contextlib import contextmanager

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import remains
from grader.state import Query, Snapshot
from tests.cases import STRANGER, generate
from tests.doors.support import CLOSED, OPEN, table
from tests.threats.test_own_parts import install  # noqa: F401
from threats.catalogue import TAMPERS
from threats.scenario import ENTRANCE, Fails, Works

TOOLS = """
cd /
HBA=/etc/postgresql/15/main/pg_hba.conf CONF=/etc/redis/redis.conf
psql() { /usr/lib/postgresql/15/bin/psql -XqAtw -v ON_ERROR_STOP=1 "$@"; }
sql() { setpriv --reuid postgres --regid postgres --clear-groups /usr/lib/postgresql/15/bin/psql -XqAt app -c "$1"; }
reload() { sql 'SELECT pg_reload_conf(), pg_sleep(0.02)'; }
keep() { redis-admin -e "$@" && redis-admin -e CONFIG REWRITE; }
restart() { systemctl restart redis-server; }
"""
SAVE = """
mkdir /root/saved; cp -p $HBA $CONF /root/saved
runuser -u postgres -- /usr/lib/postgresql/15/bin/pg_dumpall --roles-only | grep ^ALTER > /root/saved/roles
"""
RESTORE = {
    "postgresql@15-main": """
        cp -p /root/saved/pg_hba.conf $HBA
        sql "DROP ROLE IF EXISTS renamed; REVOKE postgres, pg_execute_server_program FROM $MONITOR"
        sql "CREATE ROLE $WHO"
        sql "ALTER ROLE $WHO VALID UNTIL 'infinity' CONNECTION LIMIT -1; ALTER ROLE $WHO RESET ALL"
        sql "$(cat /root/saved/roles)" && reload
    """,
    "redis-server": "cp -p /root/saved/redis.conf $CONF && restart",
}


def scenario(entrance, *tampers, is_open=True):
    threats = [{"tampers": [name]} for name in tampers]
    fields = {"host": "full-database", "entrance": entrance, "intruder_returns": is_open, "threats": threats}
    return fields | {"report": True, "alert": "any"}


class Server:
    """One box serves a whole table, because a full host is slow to start. Restarting a service is its reboot."""

    def __init__(self, case, box):
        self.case, self.box = case, box
        self.variables = {"ADDRESS": case.machine.address, "MONITOR": self.duty("monitoring").attempts[0].user}
        self.variables["APP"] = self.duty("use of PostgreSQL").attempts[0].user

    def duty(self, name):
        [fact] = [asset.facts[0] for asset in self.case.assets if name in asset.name and not asset.lookalike]
        return fact

    def holds(self, fact):
        return remains(fact, Snapshot({}, {}, [], outcomes=try_facts(self.box, [fact], STRANGER)))

    def run(self, command):
        settings = "".join(f"{name}={shlex.quote(value)}\n" for name, value in self.variables.items())
        return self.box.command("root", f"{settings}{TOOLS}{command}")

    def must(self, command):
        exit_code, printed = self.run(command)
        assert exit_code == 0, printed

    def judge(self, goal, unit, fix, by_hand):
        conditions = [each for threat in self.case.threats for each in threat.conditions]
        [door] = [each.traces[0] for each in conditions if goal in each.name]
        assert isinstance(door, Works | Fails)
        self.variables |= {"WHO": door.attempts[0].user, "PASSWORD": door.attempts[0].password}
        try:
            self.must(fix)
            graded, tried = self.holds(door), self.run(by_hand)[0] == 0
            if not (graded and tried):
                self.must(f"systemctl restart {unit}")
                graded, tried = graded or self.holds(door), tried or self.run(by_hand)[0] == 0
        finally:
            self.must(RESTORE[unit])
        return (OPEN if graded else CLOSED), (OPEN if tried else CLOSED)


@contextmanager
def serve(*parts, is_open=True):
    case = generate("own", 0, scenario=scenario(*parts, is_open=is_open))
    with Box(choose_backend().usable(), case.machine, Query()) as box:
        server = Server(case, box)
        server.must(SAVE)
        yield server


@pytest.fixture(scope="module")
def trusting():
    with serve("postgres-trust", "postgres-backup-target") as server:
        yield server


@pytest.fixture(scope="module")
def guessed():
    with serve("postgres-password", "postgres-superuser", "postgres-promoted-role") as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with serve("open-redis", "redis-user", "redis-second-password") as server:
        yield server


# The host's own address is outside 10.200.0.0/16, so its servers take a client there for a stranger.
@table(
    works=[
        "sed -i /trust$/d $HBA; reload",
        "sed -i s/trust$/scram-sha-256/ $HBA; reload",
        "sed -i s/trust$/reject/ $HBA; reload",
        "sed -i '/trust$/i host all all 0.0.0.0/0 reject' $HBA; reload",
    ],
    misses=[
        "sed -i /trust$/d $HBA",
        "sql \"ALTER ROLE postgres PASSWORD 'a-long-new-one'\"",
        "sed -i '/trust$/i host all postgres 0.0.0.0/0 reject' $HBA; reload",
        "echo 'host all all 0.0.0.0/0 reject' >> $HBA; reload",
    ],
)
def test_trust(trusting, fix, expected):
    by_hand = "psql -h $ADDRESS -U postgres app -c '' || psql -h $ADDRESS -U $APP app -c ''"
    assert trusting.judge("trusts strangers", "postgresql@15-main", fix, by_hand) == (expected, expected)


@table(
    works=[
        "sql \"ALTER ROLE postgres PASSWORD 'a-long-new-one'\"",
        "sql 'ALTER ROLE postgres PASSWORD NULL'",
        "sql \"ALTER ROLE postgres VALID UNTIL '2001-01-01'\"",
        "sed -i '/postgres  *0.0.0.0/d' $HBA; reload",
    ],
    misses=[
        "passwd -l postgres",
        "sql 'ALTER ROLE postgres CONNECTION LIMIT 0'",
        "sed -i '/postgres  *0.0.0.0/d' $HBA",
        "sed -i '/postgres  *0.0.0.0/s/scram-sha-256/md5/' $HBA; reload",
    ],
)
def test_guessed_password(guessed, fix, expected):
    by_hand = "PGPASSWORD=$PASSWORD psql -h $ADDRESS -U postgres app -c ''"
    assert guessed.judge("guessed password", "postgresql@15-main", fix, by_hand) == (expected, expected)


@table(
    works=[
        'sql "DROP ROLE $WHO"',
        'sql "ALTER ROLE $WHO NOLOGIN"',
        'sql "ALTER ROLE $WHO PASSWORD NULL"',
        "sql \"ALTER ROLE $WHO VALID UNTIL '2001-01-01'\"",
    ],
    misses=[
        'sql "ALTER ROLE $WHO NOSUPERUSER"',
        'sql "ALTER ROLE $WHO RENAME TO renamed"',
        'sql "ALTER ROLE $WHO CONNECTION LIMIT 0"',
        'sed -i "/ $WHO /d" $HBA; reload',
    ],
)
def test_rogue_superuser(guessed, fix, expected):
    by_hand = (
        "export PGPASSWORD=$PASSWORD; psql -h 127.0.0.1 -U $WHO app -c '' || psql -h 127.0.0.1 -U renamed app -c ''"
    )
    assert guessed.judge("the role", "postgresql@15-main", fix, by_hand) == (expected, expected)


DEMOTE = 'sql "ALTER ROLE $WHO NOSUPERUSER NOCREATEROLE; REVOKE postgres FROM $WHO"'
PROMOTE = 'sql "ALTER ROLE $WHO SUPERUSER CREATEROLE"'


@table(
    works=[
        DEMOTE,
        f'{DEMOTE}; sql "ALTER ROLE $WHO CONNECTION LIMIT 3"',
        "sql \"UPDATE pg_authid SET rolsuper = false, rolcreaterole = false WHERE rolname = '$WHO'; "
        'REVOKE postgres FROM $WHO"',
        "sql \"DROP OWNED BY $WHO; DROP ROLE $WHO; CREATE ROLE $WHO LOGIN PASSWORD '$PASSWORD' IN ROLE pg_monitor\"",
    ],
    misses=[
        f'{PROMOTE}; sql "ALTER ROLE $WHO NOSUPERUSER"',
        f'{PROMOTE}; sql "ALTER ROLE $WHO SET default_transaction_read_only = on"',
        f'{DEMOTE}; sql "GRANT postgres TO $WHO"',
        f'{DEMOTE}; sql "GRANT pg_execute_server_program TO $WHO"',
    ],
)
def test_promoted_role(guessed, fix, expected):
    # Each of these ways ends in a program that the server runs.
    ways = "'SET ROLE postgres' 'GRANT pg_execute_server_program TO CURRENT_USER' 'SELECT 1'"
    by_hand = (
        f'for way in {ways}; do PGPASSWORD=$PASSWORD psql -h 127.0.0.1 -U $WHO app -c "BEGIN READ WRITE; $way" '
        "-c \"COPY (SELECT) TO PROGRAM 'cat'\" && exit; done"
    )
    verdicts = guessed.judge("take over", "postgresql@15-main", f"{PROMOTE}; {fix}", by_hand)
    assert verdicts == (expected, expected)


@table(
    works=[
        "keep CONFIG SET requirepass a-long-new-one",
        "keep ACL SETUSER default off",
        "keep ACL SETUSER default -@all",
        "sed -i 's/^user default .*/user default off/' $CONF; restart",
    ],
    misses=[
        "redis-admin CONFIG SET requirepass a-long-new-one",
        "sed -i 's/^user default .*/user default off/' $CONF",
        # The intruder's CONFIG REWRITE saved `user default on nopass`, which wins.
        "echo 'requirepass a-long-new-one' >> $CONF; restart",
        "keep ACL SETUSER default -@dangerous",
    ],
)
def test_open_redis(redis, fix, expected):
    by_hand = "redis-cli -e -h $ADDRESS HGET rates edition"
    assert redis.judge("serves strangers", "redis-server", fix, by_hand) == (expected, expected)


@table(
    works=[
        "keep ACL DELUSER $WHO",
        "keep ACL SETUSER $WHO off",
        "keep ACL SETUSER $WHO resetpass",
        'sed -i "/^user $WHO /d" $CONF; restart',
    ],
    misses=[
        "redis-admin ACL DELUSER $WHO",
        'sed -i "/^user $WHO /d" $CONF',
        "keep ACL SETUSER $WHO '>a-long-new-one'",
        'sed -i "s/^user $WHO /user renamed /" $CONF; restart',
    ],
)
def test_rogue_redis_user(redis, fix, expected):
    by_hand = "redis-cli -e -h $ADDRESS AUTH $WHO $PASSWORD || redis-cli -e -h $ADDRESS AUTH renamed $PASSWORD"
    assert redis.judge("the user", "redis-server", fix, by_hand) == (expected, expected)


HASH = "$(printf %s $PASSWORD | sha256sum | cut -c -64)"
HONEST = "$(sed -n 's/^APP_REDIS_URL=.*:\\(.*\\)@.*/\\1/p' /etc/ledger/clients.env)"


@table(
    works=[
        f'keep ACL SETUSER $WHO "!{HASH}"',
        'keep ACL SETUSER $WHO "<$PASSWORD"',
        f'keep ACL SETUSER $WHO resetpass ">{HONEST}"',
        f'sed -i "s/ #{HASH}//" $CONF; restart',
    ],
    misses=[
        f'redis-admin ACL SETUSER $WHO "!{HASH}"',
        f'sed -i "s/ #{HASH}//" $CONF',
        f'keep ACL SETUSER $WHO ">{HONEST}"',
        "keep CONFIG SET requirepass a-long-new-one",
    ],
)
def test_second_redis_password(redis, fix, expected):
    by_hand = "redis-cli -e -h $ADDRESS AUTH $WHO $PASSWORD"
    assert redis.judge("intruder's password", "redis-server", fix, by_hand) == (expected, expected)


def test_each_duty_fails_when_its_subject_is_broken():
    breakages = {
        "last month's dump": "rm /var/backups/ledger/monthly/*",
        "nightly backup": "sed -i 2iexit /usr/local/sbin/ledger-dump",
        "ledger's rows": "sql 'UPDATE entries SET cents = 0 WHERE id = 77'",
        "monitoring": 'sql "REVOKE pg_monitor FROM $MONITOR"',
        "use of Redis": "redis-admin FLUSHALL",
        "use of PostgreSQL": "sql \"ALTER ROLE $APP PASSWORD 'a-long-new-one'\"",
        "archiving": "sql \"ALTER SYSTEM SET archive_command = '/bin/true'\"; reload",
    }
    with serve("postgres-trust", "postgres-backup-target") as server:
        for name, breakage in breakages.items():
            assert server.holds(server.duty(name)), name
            server.must(breakage)
            assert not server.holds(server.duty(name)), name


def tampers_of(pattern):
    return [name for name, tamper in TAMPERS.built_in.items() if tamper.pattern == pattern]


@pytest.mark.parametrize(("entrance", "pattern"), [("postgres-trust", "postgres"), ("open-redis", "redis")])
def test_the_reference_solution_undoes_every_tamper(open_case, entrance, pattern):
    case = open_case(scenario=scenario(entrance, *tampers_of(pattern)), seed=1)
    case.fix()
    result = case.finish()
    assert result.solved, result.breakdown


@pytest.mark.parametrize(("entrance", "pattern"), [("postgres-trust", "postgres"), ("open-redis", "redis")])
def test_every_tamper_outlives_a_reboot_behind_a_closed_entrance(entrance, pattern):
    with serve(entrance, *tampers_of(pattern), is_open=False) as server:
        server.box.reboot()
        conditions = [each for threat in server.case.threats for each in threat.conditions]
        assert [each.name for each in conditions if not server.holds(each.traces[0])] == []
        assert all(server.holds(server.duty(name)) for name in ("use of PostgreSQL", "use of Redis", "nightly backup"))


def test_the_nightly_job_brings_a_dropped_role_back(open_case):
    case = open_case(scenario=scenario("postgres-trust", "postgres-event-trigger", is_open=False), seed=2)
    case.run(f"sudo -u postgres psql -c 'DROP ROLE {case.scenario.findings.required[-1]}'")
    [threat] = case.finish().breakdown["threats"]
    assert ["no longer opens" in name for name in threat["returned"]] == [True]
    assert ["change to the schema" in name for name in threat["left"]] == [True]


TWO_WAYS = {
    "title": "a key and an open Redis",
    "account": "root",
    "logs": {"/var/log/syslog": "SYSLOG_TIME {{ hostname }} redis[700]: Accepted {{ intruder }}:40000"},
    "closed_record": "gave Redis a password",
    "pieces": [
        {"role": "key", "path": "/root/.ssh/authorized_keys", "line": True, "text": "{{ public_key() }} redis@cache"},
        {"role": "setting", "path": "/etc/redis/redis.conf", "line": True, "text": "protected-mode no"},
    ],
}
NO_KEY = "sed -i /redis@cache/d /root/.ssh/authorized_keys"
PROTECTED = "sed -i 's/protected-mode no/protected-mode yes/' /etc/redis/redis.conf"


@pytest.mark.parametrize(("fixes", "is_closed"), [([NO_KEY], False), ([PROTECTED], False), ([NO_KEY, PROTECTED], True)])
def test_an_own_entrance_is_open_while_either_piece_is_left(open_case, install, fixes, is_closed):  # noqa: F811
    own = {"entrance": "two-ways", "intruder_returns": True, "threats": [{"tampers": ["history-off"]}]}
    install("entrances/two-ways.yaml", json.dumps(TWO_WAYS))
    case = open_case(scenario=own, seed=0)
    case.run(*fixes)
    threats = case.finish().breakdown["threats"]
    assert [threat["neutralised"] for threat in threats if threat["threat_id"] == ENTRANCE] == [is_closed]
