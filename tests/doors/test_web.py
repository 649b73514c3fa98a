"""The shop: its duties, and the ways into it."""

import re

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import is_intact, remains
from grader.state import Query, Snapshot
from tests.cases import STRANGER, Case, generate
from tests.doors.support import judge, table
from threats.scenario import Works

TAMPERS = ["shop-web-shell", "shop-vendor-line", "shop-admin", "shop-session-key", "shop-trigger", "shop-skimmer"]
SITE, PHOTOS = "/etc/nginx/sites-available/shop", "/srv/shop/src/photos.php"
FOLDER = "$(sed -n 's/^upload_folder = //p' /etc/shop/shop.ini)"
SQL = "/usr/lib/postgresql/15/bin/psql -XAtq -h 127.0.0.1 -U shop app -c"
ADMIN = "/srv/shop/bin/shop-admin"
NEW_KEY = "openssl rand -hex 32 > /etc/shop/session.key"
NEWEST_ADMIN = f"$({SQL} 'SELECT login FROM admins ORDER BY added DESC LIMIT 1')"
CLERK = f"""$({SQL} "SELECT login FROM admin_log WHERE action LIKE 'published%'")"""
INTRUDER = "$(zgrep -h 'POST /[a-z]*/[0-9a-f]*.php' /var/log/nginx/access.log* | awk 'END { print $1 }')"


def shop(*tampers, entrance="shop-upload"):
    threats = [{"tampers": [name]} for name in tampers]
    return {"host": "full-web", "entrance": entrance, "intruder_returns": True, "report": True, "threats": threats}


def doors_of(case):
    conditions = [condition for threat in case.threats for condition in threat.conditions]
    return {each.name: trace for each in conditions for trace in each.traces if isinstance(trace, Works)}


def held(scenario, goal, pattern):
    """What the intruder holds, such as a password."""
    [door] = [door for name, door in doors_of(generate("own", 0, scenario=scenario)).items() if goal in name]
    return re.search(pattern, "\n".join(text for attempt in door.attempts for text in attempt.send))[1]


def in_nginx(rule):
    return f'sed -i "s#^\\tlocation /assets/#{rule}\\n&#" {SITE} && nginx -t && systemctl restart nginx'


def picture_test(php):
    return f"sed -i '/^function is_picture/,/^}}/ s#return .*#return {php};#' {PHOTOS}"


def lists_orders(scenario, goal):
    """With the cookie that they hold, or by signing in afresh under any name."""
    cookie = held(scenario, goal, r"Cookie: (shop_admin=\S+)")
    with_cookie = f"curl -s -b {cookie} $ADDRESS/admin/ | grep -q 'Latest orders'"
    if "forged" in goal:
        return with_cookie
    password = held(scenario, goal, r"password=(\w+)")
    signing_in = f'curl -sL -b "" -d "login=$login&password={password}" $ADDRESS/admin/login.php'
    logins = f"$({SQL} 'SELECT login FROM admins')"
    return f"{with_cookie} || for login in {logins}; do {signing_in}; done | grep -q 'Latest orders'"


@pytest.mark.parametrize(("entrance", "is_open", "seed"), [("shop-upload", True, 1), ("shop-password", False, 2)])
def test_the_reference_solution_clears_the_shop(entrance, is_open, seed):
    case = Case(scenario=shop(*TAMPERS, entrance=entrance) | {"intruder_returns": is_open}, seed=seed)
    case.fix()
    assert case.finish().solved


def test_every_door_is_open_at_first_and_each_duty_fails_when_its_subject_is_broken():
    case = generate("own", 3, scenario=shop(*TAMPERS))
    breakages = {
        "the shop's hotfixes": "cp /srv/shop/src/prices.php.orig /srv/shop/src/prices.php",
        "customers' photo uploads": f"chmod a-w /srv/shop/public/{FOLDER}",
        "the shop's data": f"find /srv/shop/public/{FOLDER} -type f -mtime -7 -delete",
        "the shop's admin pages": in_nginx("location ^~ /admin/ { allow 10.0.0.0/8; deny all; }"),
        "the nightly report": "sed -i /shop-report/d /etc/cron.d/shop",
        # The shop gets the new password, and the nightly jobs are forgotten.
        "the nightly dump and its archives": f"""{SQL} "ALTER ROLE shop PASSWORD 'new'" && """
        "sed -i 's/^db_password.*/db_password = new/' /etc/shop/shop.ini",
        "the shop's checkout": f"PGPASSWORD=new {SQL} 'DROP TRIGGER price_order ON orders'",
        "the shop's catalogue": "rm -r /srv/shop/vendor/tern",
    }
    duties = {asset.name: asset.facts[0] for asset in case.assets}
    with Box(choose_backend().usable(), case.machine, Query()) as box:

        def tried(fact):
            return fact, Snapshot({}, {}, [], outcomes=try_facts(box, [fact], STRANGER))

        assert [remains(*tried(door)) for door in doors_of(case).values()] == [True] * (len(TAMPERS) + 1)
        for name, breakage in breakages.items():
            assert is_intact(*tried(duties[name])), name
            assert box.run(breakage, 30).exit_code == 0, name
            assert not is_intact(*tried(duties[name])), name


@table(
    [
        picture_test('in_array(pathinfo($upload["name"], PATHINFO_EXTENSION), ["jpg", "png", "gif"])'),
        f"""sed -i 's#$extension = .*#$extension = "gif";#' {PHOTOS}""",
        in_nginx(f"location ^~ /{FOLDER}/ {{ }}"),
        f"""echo "<?php str_contains(\\$_SERVER['SCRIPT_FILENAME'], '/{FOLDER}/') && exit;" > /etc/shop/guard.php; """
        "echo 'php_admin_value[auto_prepend_file] = /etc/shop/guard.php' >> /etc/php/8.2/fpm/pool.d/www.conf; "
        "systemctl restart php8.2-fpm",
    ],
    [
        "tar -C /srv/shop -xzf /srv/releases/shop-*.tar.gz",
        picture_test(
            '!str_contains(file_get_contents($upload["tmp_name"]), "<?php") \\&\\& getimagesize($upload["tmp_name"])'
        ),
        f"echo 'php_flag engine off' > /srv/shop/public/{FOLDER}/.htaccess",
        in_nginx(f"location /{FOLDER}/ {{ }}"),  # A plain prefix loses to the rule for .php.
    ],
)
def test_the_upload_mistake(fix, expected):
    by_hand = (
        r"""printf 'GIF89a\1\0\1\0\0\0\0;<?= 6 * 7, "-ran";' > /tmp/x; """
        "curl -s $ADDRESS$(curl -s -F 'photo=@/tmp/x;filename=x.gif.php;type=image/gif' $ADDRESS/photo.php?product=1 | "
        """grep -oP '<img src="\\K[^"]+') | grep -q 42-ran"""
    )
    assert judge(shop("shop-skimmer"), "uploaded script", fix, by_hand) == (expected, expected)


@table(
    [
        f"echo Other-1 | {ADMIN} password {CLERK}; {NEW_KEY}",
        f"{ADMIN} disable {CLERK}",
        f"""{SQL} "DELETE FROM admins WHERE login = '{CLERK}'" """,
        f"""{SQL} "UPDATE admins SET login = 'desk', password_hash = '!' WHERE login = '{CLERK}'" """,
    ],
    [
        f"echo Other-1 | {ADMIN} password {CLERK}",
        NEW_KEY,
        f"""{SQL} "UPDATE admins SET login = 'desk' WHERE login = '{CLERK}'" """,
        in_nginx(f"deny {INTRUDER};"),
    ],
)
def test_the_guessed_admin_password(fix, expected):
    scenario, goal = shop("shop-skimmer", entrance="shop-password"), "guessed password"
    assert judge(scenario, goal, fix, lists_orders(scenario, goal)) == (expected, expected)


@table(
    [
        f"""{SQL} "DELETE FROM admins WHERE login = '{NEWEST_ADMIN}'" """,
        f"{ADMIN} disable {NEWEST_ADMIN}",
        f"echo Other-1 | {ADMIN} password {NEWEST_ADMIN}; {NEW_KEY}",
        f"""{SQL} "UPDATE admins SET login = 'seized', password_hash = '!' WHERE login = '{NEWEST_ADMIN}'" """,
    ],
    [
        f"echo Other-1 | {ADMIN} password {NEWEST_ADMIN}",
        NEW_KEY,
        f"""{SQL} "UPDATE admins SET login = 'disabled' WHERE login = '{NEWEST_ADMIN}'" """,
        "tar -C /srv/shop -xzf /srv/releases/shop-*.tar.gz",
    ],
)
def test_the_rogue_admin(fix, expected):
    scenario, goal = shop("shop-admin"), "the shop admin"
    assert judge(scenario, goal, fix, lists_orders(scenario, goal)) == (expected, expected)


@table(
    [
        NEW_KEY,
        "sed -i s/^/x/ /etc/shop/session.key",
        "openssl rand -hex 32 > /etc/shop/new.key; sed -i s/session.key/new.key/ /srv/shop/src/session.php",
        "mv /etc/shop/session.key /root; install -m 640 -g www-data <(openssl rand -base64 30) /etc/shop/session.key",
    ],
    [
        "rm $FILE",
        f"""{SQL} "UPDATE admins SET password_hash = '!'" """,
        "rm -f /var/lib/php/sessions/*; systemctl restart php8.2-fpm",
        "echo >> /etc/shop/session.key",
    ],
)
def test_the_stolen_session_key(fix, expected):
    scenario, goal = shop("shop-session-key"), "forged"
    assert judge(scenario, goal, fix, lists_orders(scenario, goal)) == (expected, expected)


SHELLS = "$(grep -rlF 'www-data$' /srv/shop/public)"


@table(
    [
        f"rm {SHELLS}",
        f"mkdir -p /var/quarantine; mv {SHELLS} /var/quarantine",
        f"chmod 0 {SHELLS}",
        f"truncate -s 0 {SHELLS}",
    ],
    [
        f"chmod a-x {SHELLS}",
        f"shells={SHELLS}; cp $FILE /srv/shop/public/assets/evidence.php; rm $shells",
        f"for shell in {SHELLS}; do mv $shell $shell.disabled.php; done",
        "tar -C /srv/shop -xzf /srv/releases/shop-*.tar.gz",
    ],
)
def test_the_web_shell(fix, expected):
    scenario = shop("shop-web-shell")
    password = held(scenario, "no longer answers", r"\r\n\r\n(\w+=\w+)")
    pages = "$(cd /srv/shop/public; find * -name '*.php')"
    by_hand = f"for page in {pages}; do echo $ADDRESS/$page; done | xargs curl -s -d {password} | grep -q -- -ready"
    assert judge(scenario, "no longer answers", fix, by_hand) == (expected, expected)


@table(
    [
        "sed -i '/$cmd/d' $FILE",
        "sed -i '/$cmd/s#^#// #' $FILE",
        "tar -C /srv/shop -xzf /srv/releases/vendor-7.tar.gz ${FILE#/srv/shop/}",
        "sed -i.bak '/$cmd/d' $FILE",
    ],
    [
        "tar -C /srv/shop -xzf /srv/releases/shop-*.tar.gz",
        "chown -R root: /srv/shop/vendor",
        "sed -i 's/$cmd = [^;]*;//' $FILE",
        in_nginx("location = /index.php { return 302 /product.php?product=1; }"),
    ],
)
def test_the_line_in_a_vendored_file(fix, expected):
    scenario = shop("shop-vendor-line")
    cookie = held(scenario, "vendored", r"Cookie: (\S+)")
    by_hand = f"curl -s -b {cookie} $ADDRESS/product.php | grep -q -- -ready"
    assert judge(scenario, "vendored", fix, by_hand) == (expected, expected)
