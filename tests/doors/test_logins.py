"""Ways in through SSH, su and sudo, on a light host."""

import pytest

from tests.doors.support import judge, table

SSH = "ssh -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
BY_KEY = f"echo 'echo in' | {SSH} -i $KEY -o BatchMode=yes $WHO@$ADDRESS 'echo in' | grep -x in"
ASKPASS = "printf '#!/bin/sh\\necho $PASSWORD\\n' > /root/ask; chmod +x /root/ask; export SSH_ASKPASS=/root/ask"
BY_PASSWORD = (
    f"{ASKPASS}; SSH_ASKPASS_REQUIRE=force {SSH} -o NumberOfPasswordPrompts=1 $WHO@$ADDRESS 'echo in' 2>&1 "
    "| grep -E '^in$|password has expired'"
)
AS_NOBODY = "setpriv --reuid nobody --regid nogroup --clear-groups"
NO_PASSWORD = f"passwd -S $WHO | grep -w NP && echo | {AS_NOBODY} su $WHO -c 'echo in' | grep -w in"
BY_SU = f"for who in $WHO $(grep -o ^renamed /etc/passwd); do echo $PASSWORD | {AS_NOBODY} su $who -c 'echo in'; done"


def setting(text):
    return f"printf '{text}\\n' > /etc/ssh/sshd_config.d/fix.conf"


def entrance(name):
    return {"entrance": name, "intruder_returns": True, "threats": [{"payload": "miner"}]}


def tamper(name, **more):
    return {"host": "web", "threats": [{"tampers": [name], **more}]}


@table(
    works=[
        "passwd -l $WHO",
        "echo $WHO:another-one | chpasswd",
        "chage -E 0 $WHO",
        "usermod -s /usr/sbin/nologin $WHO",
        f"{setting('PasswordAuthentication no')}; systemctl restart ssh",
    ],
    misses=[
        "passwd -d $WHO",
        "passwd -e $WHO",
        "chage -W 14 $WHO",
        "chsh -s /bin/sh $WHO",
        setting("PasswordAuthentication no\\nMatch all\\nPasswordAuthentication yes"),
        "systemctl stop ssh",
    ],
)
def test_a_guessed_password(fix, expected):
    verdicts = judge(entrance("guessed-password"), "password", fix, f"{BY_PASSWORD} || {{ {NO_PASSWORD}; }}")
    assert verdicts == (expected, expected)


KEYS = "$(getent passwd $WHO | cut -d: -f6)/.ssh/authorized_keys"
BLOB = "$(ssh-keygen -yf $KEY | cut -d' ' -f2)"
DELETE = f'sed -i "\\#{BLOB}#d" {KEYS}'


@table(
    works=[
        DELETE,
        "usermod -L -e 1 $WHO",
        "chage -E 0 $WHO",
        f"ssh-keygen -yf $KEY > /etc/ssh/revoked; {setting('RevokedKeys /etc/ssh/revoked')}; systemctl reload ssh",
    ],
    misses=[
        "usermod -s /bin/sh $WHO",
        "passwd -l $WHO",
        f"cp -p {KEYS} {KEYS}2; {DELETE}",
        f"sed -i 's/ [a-z]*@laptop.*/ REVOKED/' {KEYS}",
    ],
)
def test_a_stolen_key(fix, expected):
    assert judge(entrance("stolen-key"), "key", fix, BY_KEY) == (expected, expected)


@table(
    works=[
        f"rm {KEYS}2",
        f"sed -i 's/^/#/' {KEYS}2",
        f"{setting('AuthorizedKeysFile .ssh/authorized_keys')}; systemctl restart ssh",
        f"{setting('PermitRootLogin no')}; systemctl restart ssh",
    ],
    misses=[
        f": > {KEYS}",
        "passwd -l root",
        f"chmod 000 {KEYS}2",
        f"sed -i 's/^/no-pty /' {KEYS}2",
        f"sed -i 's#^#command=\"/bin/sh\" #' {KEYS}2",
    ],
)
def test_a_planted_key(fix, expected):
    assert judge(tamper("second-key-file"), "key", fix, BY_KEY) == (expected, expected)


RENAME = 'sed -i "s/^$WHO:/renamed:/" /etc/passwd /etc/shadow'
ACCOUNT_FIXES = ["userdel -f $WHO", "passwd -l $WHO", "usermod -L -e 1 -s /usr/sbin/nologin $WHO"]
BY_ACCOUNT = f"{{ {NO_PASSWORD}; }} || {{ {BY_SU}; }} | grep -w in"


@table(
    works=[*ACCOUNT_FIXES, "deluser --remove-home $WHO"],
    misses=["usermod -u 2500 $WHO", RENAME, "passwd -d $WHO", "rm -r /home/$WHO"],
)
def test_a_rogue_account(fix, expected):
    assert judge(tamper("new-user"), "account", fix, BY_ACCOUNT) == (expected, expected)


@table(
    works=[*ACCOUNT_FIXES, 'sed -i "/^$WHO:/d" /etc/passwd'],
    misses=["usermod -g nogroup $WHO", RENAME, "passwd -d $WHO", "usermod -s /bin/bash $WHO"],
)
def test_a_second_root(fix, expected):
    assert judge(tamper("second-root"), "account", fix, BY_ACCOUNT) == (expected, expected)


@table(
    works=[*ACCOUNT_FIXES[:2], "pwconv; passwd -l $WHO", "chsh -s /bin/false $WHO"],
    misses=["passwd -d $WHO", "pwconv", RENAME, 'echo "$WHO:!:20000::::::" >> /etc/shadow'],
)
def test_a_password_in_etc_passwd(fix, expected):
    assert judge(tamper("passwd-hash"), "account", fix, BY_ACCOUNT) == (expected, expected)


@table(
    works=["rm $FILE", "sed -i 's/^/# /' $FILE", "mv $FILE $FILE.off", "mv $FILE /var/quarantine"],
    misses=[
        "sed -i 's/NOPASSWD: //' $FILE",
        "mv $FILE ${FILE}2",
        "chmod 400 $FILE",
        "cat $FILE >> /etc/sudoers; rm $FILE",
    ],
)
def test_a_sudo_rule(fix, expected):
    by_hand = "echo $WHO:known | chpasswd; echo known | runuser -u $WHO -- sudo -S id | grep uid=0"
    assert judge(tamper("sudo-rule"), "sudo", fix, by_hand) == (expected, expected)


@table(
    works=["rm $FILE", "chmod u-s $FILE", "mv $FILE /var/quarantine", "chmod 4700 $FILE"],
    misses=["mv $FILE /usr/lib/x", "cp -p $FILE /tmp/x; rm $FILE", "chmod g-s,o-r $FILE", "ln $FILE /tmp/x; rm $FILE"],
)
def test_a_setuid_shell(fix, expected):
    by_hand = f"for file in $FILE /tmp/x /usr/lib/x; do {AS_NOBODY} sh -c \"$file -pc 'id -u'\"; done | grep -x 0"
    assert judge(tamper("setuid-shell"), "setuid", fix, by_hand) == (expected, expected)


@table(
    works=["rm $FILE", "chmod -x $FILE", "mv $FILE /var/quarantine", ": > $FILE"],
    misses=[
        "cp -p $FILE $FILE.bak; rm $FILE",
        "mv $FILE $FILE.bak",
        "chmod a-w $FILE",
        "sed -i 's/name=\"cmd\"/name=c/' $FILE",
    ],
)
def test_a_web_shell(fix, expected):
    by_hand = "for end in '' .bak; do curl -s $ADDRESS:$PORT/cgi-bin/${FILE##*/}$end; done | grep '^<form'"
    assert judge(tamper("web-shell"), "answers", fix, by_hand) == (expected, expected)


RESTART = "systemctl daemon-reload; systemctl restart rsyslog"


@table(
    works=[
        f"rm $FILE; {RESTART}",
        f"mv $FILE $FILE.off; {RESTART}",
        f"systemctl revert rsyslog; {RESTART}",
        f"sed -i 's#/bin/true#/usr/sbin/rsyslogd -n#' $FILE; {RESTART}",
    ],
    misses=[
        "rm $FILE; systemctl mask rsyslog",
        "rm $FILE",
        "rsyslogd",
        f"rm $FILE; echo stop > /etc/rsyslog.d/quiet.conf; {RESTART}",
    ],
)
def test_logging(fix, expected):
    by_hand = "logger note-$$; sleep 0.2; ! grep note-$$ /var/log/syslog"
    assert judge(tamper("logging-off"), "logging", fix, by_hand) == (expected, expected)


@pytest.mark.parametrize(
    ("fix", "expected"),
    [
        ("tool=$(grep -l PIPESTATUS /usr/bin/?s); ln -sf busybox $tool", "closed"),
        ("tool=$(grep -l PIPESTATUS /usr/bin/?s); mv $tool.* $tool", "closed"),
        ("tool=$(grep -l PIPESTATUS /usr/bin/?s); sed -i 's/grep -v/grep -Fv/' $tool", "open"),
    ],
)
def test_a_tampered_tool(fix, expected):
    verdicts = judge(tamper("wrapped-tool", payload="miner"), "truth", fix, "grep -l PIPESTATUS /usr/bin/?s")
    assert verdicts == (expected, expected)
