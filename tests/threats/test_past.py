import re
import subprocess
import sys

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import is_intact
from grader.state import Query, Snapshot
from tests.box.support import Host as Shell
from tests.cases import STRANGER
from threats import past
from threats.catalogue import ENTRANCES, HOSTS
from threats.credentials import fingerprint
from threats.host import build_host
from threats.intrusion import break_in, plant_threat
from threats.machine import DAY, HOUR, fill_stamps
from threats.pieces import Piece
from threats.plan import ThreatPlan
from threats.site import AUTH_LOG, SYSLOG, Site

MONDAY = 1_704_704_400  # 2024-01-08 09:00
MINER = {"payload": "miner", "footholds": ["cron-d"]}


def make(*, full=True, entrance="stolen-key", threat=MINER, seed="0", pieces=(), careful=False):
    host, site = HOSTS["web"], Site(seed)
    if full:
        variables = host.variables | {"service_log": "/var/log/nginx/access.log"}
        host = host.model_copy(update={"layers": ["full", "postgres", "web"], "variables": variables})
    build_host(site, host)
    for piece, age_s in pieces:
        site.add(piece, age_s)
    intrusion = break_in(site, ENTRANCES[entrance], still_open=False, careful=careful)
    parts = plant_threat(site, intrusion, ThreatPlan(**threat))
    past.tell_past(site, host)
    return site, intrusion, parts


def lines(site, log, now=MONDAY):
    texts = (fill_stamps(file.text, now) for path, file in site.files.items() if path.startswith(log))
    return sorted(line for text in texts for line in text.splitlines())


def test_a_full_hosts_records_agree_in_its_box():
    site, intrusion, _ = make()
    machine, assets = site.build()
    logs = [asset for asset in assets if asset.name.startswith("the log /var/log")]
    with Box(choose_backend().usable(), machine, Query()) as box:
        host = Shell(box)

        def lost():
            snapshot = Snapshot({}, {}, [], outcomes=try_facts(box, [asset.facts[0] for asset in logs], STRANGER))
            return [asset.name for asset in logs if not is_intact(asset.facts[0], snapshot)]

        host("cd /var/log")
        assert host("echo auth.log*") == "auth.log auth.log.1 auth.log.2.gz auth.log.3.gz auth.log.4.gz"
        assert host("stat -c '%U:%G %a' syslog nginx/access.log") == "root:adm 640\nwww-data:adm 640"
        everything = host("zcat -f auth.log* syslog* nginx/* dpkg.log apt/* | tee /tmp/all | wc -l")
        assert int(everything) > 5000 and host.run("grep ⟦ /tmp/all").stdout == ""
        assert host("zcat -f auth.log* syslog* | sort | tail -n 1 | cut -c -16") <= host("date +%FT%R")

        logins = host("zgrep -h Accepted auth.log* | awk '$7 != \"root\" { print substr($1, 1, 19), $7, $9 }' | sort")
        records = "last -wi --time-format iso | awk '/pts/ { print substr($4, 1, 19), $1, $3 }' | sort"
        assert host(records) == logins and intrusion.address in logins
        assert "logout" not in host("last") and host("who") == ""
        assert host("lastb | grep -c notty") == host("zcat -f auth.log* | grep -cE 'Failed password|Invalid user'")
        _, user, address = logins.splitlines()[-1].split()
        assert address in host(f"lastlog -u {user}")

        # Every job in the box's crontabs, the image's own included, is in the log word for word.
        jobs = host("grep -hE '^[0-9*]' /etc/crontab /etc/cron.d/*").splitlines()
        ran = host("zcat -f cron.log* | grep -o 'CMD .*' | sort -u")
        assert [job for job in jobs if f"CMD ({job.split(maxsplit=6)[6]})" not in ran and "monthly" not in job] == []

        upgrades = [line.split() for line in host("grep ' upgrade ' dpkg.log").splitlines()]
        assert len(upgrades) >= 7
        for day, _, _, name, old, new in upgrades:
            assert host(f"dpkg --compare-versions {old} lt {new} && dpkg-query -Wf '${{Version}}' {name}") == new
            shipped = f"$(dpkg -L {name} | grep -v ^/etc/)"  # An upgrade leaves unchanged settings alone.
            assert host(f"find {shipped} -maxdepth 0 -type f -printf '%CF\\n' | sort -u") == day

        before = host("ls . nginx")
        host("systemctl is-active logrotate.timer && logrotate /etc/logrotate.conf")
        assert host("ls . nginx") == before
        host.run("logrotate -f /etc/logrotate.conf")
        assert host("ls auth.log.1 && grep -c Accepted auth.log || true").endswith("0") and lost() == []
        host(": > auth.log.1; rm nginx/*.gz")
        assert sorted(lost()) == ["the log /var/log/auth.log", "the log /var/log/nginx/access.log"]


def test_cron_ran_each_line_at_its_times_since_it_was_written():
    pieces = [
        (Piece("job", "/etc/cron.d/a", "5 4 * * 2 root weekly\n0 3 2 * * root monthly\n"), 99 * DAY),
        (Piece("job", "/etc/cron.d/a", "30 1 * * * root new", line=True), 2 * DAY),
        (Piece("job", "/etc/cron.d/a", "root other", instead_of="root weekly"), 14 * DAY),
    ]
    site = make(pieces=pieces)[0]

    def ran(command, now=MONDAY):
        return [line[5:16] for line in lines(site, SYSLOG, now) if line.endswith(f"(root) CMD ({command})")]

    assert ran("new") == ["01-07T01:30", "01-08T01:30"]
    assert (ran("weekly"), ran("other")) == (["12-12T04:05", "12-19T04:05"], ["12-26T04:05", "01-02T04:05"])
    assert (ran("monthly"), ran("monthly", MONDAY + 28 * DAY)) == (["01-02T03:00"], ["02-02T03:00"])


@pytest.mark.parametrize("full", [False, True])
def test_changes_fall_within_their_authors_sessions(full):
    edit = (Piece("setting", "/etc/edited.conf", "x\n"), 3 * DAY + HOUR)
    site, intrusion, parts = make(full=full, pieces=[edit], threat=MINER | {"tampers": ["sudo-rule"]})
    entries = site.logs[AUTH_LOG]

    def session(address):
        return [age_s for age_s, line in entries if re.search(f"(Accepted|Disconnected) .* {address} ", line)]

    start_s, end_s = session(intrusion.address)
    assert all(start_s > part.age_s > end_s for part in parts)
    [(age_s, line)] = [entry for entry in entries if "/etc/edited.conf" in entry[1]]
    assert 0 <= age_s - edit[1] <= 200 and any(f" {admin} : TTY=" in line for admin in site.scope["admins"])
    opened, closed = (sum(f"session {word}" in line for _, line in entries) for word in ("opened", "closed"))
    assert opened == closed == sum("Accepted" in line or "COMMAND=" in line for _, line in entries)


def test_a_service_user_runs_only_what_its_rule_allows():
    site, intrusion, parts = make(full=False, entrance="web-upload", threat=MINER)
    [line] = [line for line in lines(site, AUTH_LOG) if f" {intrusion.account} : " in line]
    assert "COMMAND=/usr/bin/install " in line and "TTY" not in line and parts[0].finding in line


@pytest.mark.parametrize("full", [False, True])
def test_the_logs_end_when_the_logger_is_switched_off(full):
    site, intrusion, [tamper] = make(full=full, threat={"tampers": ["logging-off"]})
    end = fill_stamps(f"⟦{tamper.age_s - 120} %FT%T⟧", MONDAY)
    assert max(lines(site, AUTH_LOG) + lines(site, SYSLOG)) < end
    assert any(intrusion.address in line for line in lines(site, AUTH_LOG))


def test_a_seed_gives_the_same_past_in_any_process():
    code = "from tests.threats.test_past import make; print(make()[0].build())"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert (printed == f"{make()[0].build()}\n") is True


def test_an_intruder_who_wipes_auth_log_is_still_in_wtmp_and_btmp():
    made = (make(entrance="guessed-password", seed=str(seed), careful=True) for seed in range(20))
    site, intrusion, [program] = next(each for each in made if each[0].wiped)
    assert [line for line in lines(site, AUTH_LOG) if intrusion.address in line or program.finding in line] == []
    for records in ("/var/log/wtmp", "/var/log/btmp"):
        assert intrusion.address in str(site.files[records].logins)


@pytest.mark.parametrize("full", [False, True])
def test_each_key_that_must_stay_was_used_from_the_office(full):
    site, _, [tamper] = make(full=full, threat={"tampers": ["ssh-key"]})
    office = "".join(line for line in lines(site, AUTH_LOG) if any(each in line for each in site.scope["office"]))
    keys = [*site.scope["ssh_keys"].values(), *(key for keys in site.scope["spare_keys"].values() for key in keys)]
    assert [key for key in [*keys, tamper.scope["key"]] if fingerprint(key) not in office] == [tamper.scope["key"]]


def test_a_password_has_the_day_of_its_last_change():
    site, intrusion, parts = make(entrance="office-vpn", threat={"tampers": ["admin-user"]})
    [shadow] = [fill_stamps(file.text, MONDAY) for file in site.build()[0].files if file.path == "/etc/shadow"]
    days = {fields[0]: int(fields[2]) for fields in (line.split(":") for line in shadow.splitlines())}
    assert days.pop(intrusion.account) == MONDAY // DAY
    assert days.pop(parts[0].finding) == (MONDAY - parts[0].age_s) // DAY
    assert max(days.values()) <= MONDAY // DAY - 40
    assert [line.split()[-1] for line in lines(site, AUTH_LOG) if "password changed" in line] == [intrusion.account]


def test_the_logged_command_makes_the_file_that_is_there():
    threats = [{"tampers": ["setuid-shell"]}, {"payload": "miner"}]
    sites = [make(full=False, threat=threat, seed=str(seed)) for threat in threats for seed in range(12)]
    told = [
        (found[1].split(), site.files[found[2]], site.ids)
        for site, _, parts in sites
        for line in lines(site, AUTH_LOG)
        if (found := re.search(rf"COMMAND=/usr/bin/(?:cp|install) (.*) ({re.escape(parts[0].finding)})$", line))
    ]
    assert any(file.base for _, file, _ in told) and any(file.owner for _, file, _ in told)
    for words, file, ids in told:
        assert (ids[words[words.index("-o") + 1]] if "-o" in words else 0) == file.owner
        assert words[-1] == file.base or file.text


def test_a_databases_connections_have_pids_of_their_own():
    site, host = Site("0"), HOSTS["full-database"]
    build_host(site, host)
    past.tell_past(site, host)
    pids = re.findall(r"UTC \[(\d+)\]", "\n".join(lines(site, site.scope["service_log"])))
    assert len(set(pids)) > 0.8 * len(pids) > 1000
