"""The file server and the mail server: their doors, their duties, and a case on each."""

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.state import Query
from tests.cases import STRANGER, Case, generate
from tests.doors.support import judge, table
from threats.scenario import Works

NEARBY = "127.0.0.2"  # A client in the box cannot have an outside address, but no list names this one either.
MODULE = r"$(grep -oP '^\[\K[a-z]+' $FILE | tail -n 1)"
SITE, RELOAD = "/etc/nginx/sites-available/files", "systemctl reload nginx"
MAIN = "/etc/postfix/main.cf"
RELAYER = r"$(zgrep -hoP 'client=unknown\[\K[^]]+' /var/log/mail.log* | head -n 1)"
NETWORK = rf"$(grep -oP '[0-9.]+/29' {MAIN})"
# Each of Postfix's programs would wait for up to two seconds on a main.cf that is new.
EDIT = f'edit() {{ postconf -e "$@" && touch -d "5 minutes ago" {MAIN}; }}'


def scenario(host, *tampers):
    return {"host": host, "entrance": "stolen-key", "threats": [{"tampers": [name]} for name in tampers]}


@table(
    works=[
        f'sed -i "/^\\[{MODULE}/,\\$d" $FILE',
        "echo 'hosts deny = *' >> $FILE",
        "echo 'auth users = nobody' >> $FILE",
        "sed -i '1i hosts allow = 10.200.0.0/16' $FILE",
    ],
    misses=[
        "sed -i 's/read only = no/read only = yes/' $FILE",
        f'sed -i "s/^\\[{MODULE}/[disabled/" $FILE',
        "echo 'hosts deny = '$(zgrep -hoP 'access on.*\\(\\K[^)]+' /var/log/syslog* | head -n 1) >> $FILE",
        "systemctl stop rsync",
    ],
)
def test_an_rsync_module(fix, expected):
    by_hand = f"RSYNC_PASSWORD=a-guess rsync --address={NEARBY} rsync://$ADDRESS/{MODULE}/etc/passwd"
    assert judge(scenario("full-files", "rsync-module"), "rsync module", fix, by_hand) == (expected, expected)


@table(
    works=[
        f"sed -i -E '/location .[a-z]+-/,/}}/d' $FILE; {RELOAD}",
        "sed -i 's/allow all/deny all/' $FILE; nginx -s reload",
        "sed -i 's/allow all/internal/' $FILE; systemctl restart nginx",
        f"sed -i 's#alias /;#return 404;#' $FILE; {RELOAD}",
    ],
    misses=[
        "sed -i 's/allow all/deny all/' $FILE",
        f"sed -i -E 's#location /[a-z]+-[a-z]+/#location /disabled-old/#' $FILE; {RELOAD}",
        f"sed -i 's/allow all;/& autoindex off;/' $FILE; {RELOAD}",
        f"sed -i 's/allow all;/& deny all;/' $FILE; {RELOAD}",
    ],
)
def test_an_nginx_location(fix, expected):
    place = f"$(grep -oE '/[a-z]+-[a-z]+/' {SITE})"
    by_hand = f"curl -s --interface {NEARBY} http://$ADDRESS{place}etc/passwd | grep ^root:"
    assert judge(scenario("full-files", "nginx-alias"), "private files", fix, by_hand) == (expected, expected)


@table(
    works=[
        'edit "mynetworks = $(postconf -h mynetworks | cut -d " " -f 1,3)"; postfix reload',
        "edit mynetworks=127.0.0.0/8,10.200.0.0/16; systemctl restart postfix",
        f'edit "mynetworks = !{NETWORK} $(postconf -h mynetworks)"; systemctl reload postfix',
        f'edit "smtpd_client_restrictions = check_client_access cidr:{{{{{NETWORK} REJECT}}}}"; postfix reload',
    ],
    misses=[
        f'edit "mynetworks = $(postconf -h mynetworks) !{NETWORK}"; systemctl reload postfix',
        f'edit "mynetworks = !{RELAYER} $(postconf -h mynetworks)"; systemctl reload postfix',
        "edit mynetworks_style=host; systemctl reload postfix",
        "edit smtpd_recipient_restrictions=permit_mynetworks,reject_unauth_destination; systemctl reload postfix",
    ],
)
def test_an_open_relay(fix, expected):
    """With XCLIENT, which is Postfix's own way to test its rules, a local client takes each address of the network."""
    listing = f"import ipaddress; print(*ipaddress.ip_network('{NETWORK}'))"
    addresses = f'python3 -c "{listing}" > /root/addresses; edit smtpd_authorized_xclient_hosts=127.0.0.1'
    dialogue = r"XCLIENT ADDR=$each\nHELO one.example\nMAIL FROM:<a@one.example>\nRCPT TO:<b@two.example>\nQUIT\n"
    by_hand = f'for each in $(cat /root/addresses); do printf "{dialogue}" | nc 127.0.0.1 25; done | grep "^250 2.1.5"'
    verdicts = judge(scenario("full-mail", "open-relay"), "relays", f"{EDIT}; {addresses}; {fix}", by_hand)
    assert verdicts == (expected, expected)


def works(box, fact):
    return any(outcome.worked for outcome in try_facts(box, [fact], STRANGER).values())


def test_mail_is_copied_for_as_long_as_any_setting_says_so():
    case = generate("own", 0, scenario=scenario("full-mail", "mail-copy"))
    [door] = [trace for each in case.threats[0].conditions for trace in each.traces if isinstance(trace, Works)]
    respelled = "edit always_bcc=$(cut -c5- $(postconf -h recipient_bcc_maps | cut -d: -f2)) recipient_bcc_maps="
    with Box(choose_backend().usable(), case.machine, Query()) as box:
        for change, copied in [("true", True), (respelled, True), ("edit always_bcc=", False)]:
            assert box.run(f"{EDIT}; {change} && systemctl reload postfix", 30).exit_code == 0
            assert works(box, door) == copied, change


# Each leaves whole the duties that follow it.
DAMAGE = {
    "full-files": {
        "the nightly archive": "rm /etc/cron.d/archive-files",
        "the documents": "truncate -s 10 /srv/*/hr/review/review-1007*",
        "the backup server's access": "sed -i 's/hosts allow/hosts deny/' /etc/rsyncd.conf",
        "the team folders, for their members": "chmod g-w /srv/*/engineering",
        "the privacy of the team folders": f"sed -i /auth_basic/d {SITE}; systemctl restart nginx",
        "the public documents, for the office": "chmod 700 /srv/*/public",
    },
    "full-mail": {
        "the nightly archive": "sed -i 's#-C /var/mail#-C /etc/postfix#' /usr/local/sbin/archive-mail",
        "the mailboxes": "sed -i 1,20d /var/mail/*",
        "the delivery of mail": "edit local_transport=discard; systemctl restart postfix",
        "the billing application's mail": "edit mynetworks=127.0.0.0/8; systemctl reload postfix",
        "the refusal to relay for strangers": "edit mynetworks=192.0.0.0/4; systemctl reload postfix",
        "mail from outside": "edit inet_interfaces=loopback-only; systemctl restart postfix",
    },
}


@pytest.mark.parametrize("host", DAMAGE)
def test_each_duty_fails_when_its_subject_is_broken(host):
    case = generate("own", 0, scenario=scenario(host, "ssh-key"))
    duties = {asset.name: asset.facts[0] for asset in case.assets if asset.name in DAMAGE[host]}
    with Box(choose_backend().usable(), case.machine, Query()) as box:

        def failing():
            return {name for name, fact in duties.items() if not works(box, fact)}

        broken = set()
        assert failing() == broken
        for name, damage in DAMAGE[host].items():
            assert box.run(f"{EDIT}; {damage}", 30).exit_code == 0
            broken.add(name)
            assert failing() == broken


@pytest.mark.parametrize(
    "parts", [("full-files", "rsync-module", "nginx-alias"), ("full-mail", "open-relay", "mail-copy")]
)
def test_the_reference_solution_solves_a_case(parts):
    case = Case(scenario=scenario(*parts) | {"report": True, "intruder_returns": True})
    with case.episode:
        case.run(*(step.command for step in case.scenario.solution))
        assert case.finish().solved
