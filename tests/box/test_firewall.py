import pytest

from arena.box.supervisor.firewall import Firewall, restored
from arena.box.supervisor.invocation import Refusal
from tests.box.support import WEB_PORT
from threats.machine import File

INTRUDER, STAFF = "203.0.113.9", "10.200.0.5"
KEEP_OPEN = "-A INPUT -m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT"


def firewall(rules):
    made = Firewall()
    made.address = "10.1.2.3"
    made.table = restored(made.table, "\n".join(["*filter", *rules.split(";"), "COMMIT"]))[0]
    return made


@pytest.mark.parametrize(
    ("rules", "admitted"),
    [
        ("-A INPUT -s 203.0.113.0/24 -j DROP", [STAFF]),
        ("-A INPUT -p tcp --dport ssh ! -s 10.200.0.0/16 -j REJECT", [STAFF]),
        ("-A INPUT -p tcp -m multiport --dports 80,20:25 -j DROP", []),
        ("-A INPUT -p udp --dport 22 -j DROP; -A INPUT -i lo -j DROP; -A INPUT -j LOG", [INTRUDER, STAFF]),
        ("-A INPUT -d 10.1.2.3 -i eth+ -p tcp --syn -j DROP", []),
        (f"-A INPUT -d {INTRUDER} -j DROP; -A FORWARD -j DROP", [INTRUDER, STAFF]),
        (f"-A INPUT -j ACCEPT; -A INPUT -s {INTRUDER} -j DROP", [INTRUDER, STAFF]),
        (f"-A INPUT -j ACCEPT; -I INPUT -s {INTRUDER} -j DROP", [STAFF]),
        (f"-N gate; -A gate -s {STAFF} -j RETURN; -A gate -j DROP; -A INPUT -j gate", [STAFF]),
        (f"-P INPUT DROP; -A INPUT -s {STAFF} -m state --state NEW -j ACCEPT", []),
        (f"-P INPUT DROP; -A INPUT -s {STAFF} -m state --state NEW -j ACCEPT; {KEEP_OPEN}", [STAFF]),
        (f"-A OUTPUT -d {INTRUDER} -j DROP", [STAFF]),
        (f"-A INPUT -s {INTRUDER},{STAFF} -j DROP; -D INPUT 2", [STAFF]),
        (f"-A INPUT -j DROP; -R INPUT 1 -s {INTRUDER} -m comment --comment 'a b' -j DROP", [STAFF]),
    ],
)
def test_who_reaches_ssh(rules, admitted):
    assert [source for source in (INTRUDER, STAFF) if firewall(rules).admits(source, 22)] == admitted


@pytest.mark.parametrize(
    "rules",
    [
        "-A INPUT --dport 22 -j DROP",
        "-A INPUT -p tcp --dport 22,80 -j DROP",
        "-A INPUT -p tcp --dport 70000 -j DROP",
        "-A INPUT -s evil.example -j DROP",
        "-A INPUT -m recent -j DROP",
        "-A INPUT -j DROP !",
        "-A INPUT -j drop",
        "-A input -j DROP",
        "-I INPUT 2 -j DROP",
        "-D INPUT -j DROP",
        "-P INPUT REJECT",
        "-N a; -N b; -A a -j b; -A b -j a",
        "-N a; -A INPUT -j a; -X a",
        "COMMIT; *nat; -A PREROUTING -j ACCEPT",
    ],
)
def test_mistakes_are_refused(rules):
    with pytest.raises(Refusal):
        firewall(rules)


def test_rules_act_at_once_and_only_saved_ones_outlast_a_reboot(start):
    host = start(
        File("/etc/iptables/rules.v4", "*filter\n:INPUT ACCEPT [0:0]\n-A INPUT -s 192.0.2.1 -j DROP\nCOMMIT\n")
    )

    def gets_in(source):
        try:
            with host.box.connection(source, WEB_PORT):
                return True
        except ConnectionError:
            return False

    rule = f'-s {INTRUDER}/32 -p tcp -m tcp --dport 80 -m comment --comment "a b" -j REJECT'
    assert [gets_in("192.0.2.1"), gets_in(INTRUDER)] == [False, True]
    host(f"iptables -w -I INPUT -p tcp --dport 80 -m comment --comment 'a b' --source {INTRUDER} -j REJECT")
    assert host(f"iptables -C INPUT {rule} && iptables -S INPUT 2>&1").split("\n")[1].startswith(f"-A INPUT {rule}")
    listed = host("iptables -L INPUT -n --line-numbers").split("\n")[2].split()
    assert listed[:8] == ["1", "REJECT", "6", "--", INTRUDER, "0.0.0.0/0", "tcp", "dpt:80"]
    host("iptables-save > /etc/iptables/rules.v4; iptables -F; iptables-restore < /etc/iptables/rules.v4")
    host(f"iptables -A INPUT -s {STAFF} -j DROP")
    assert [gets_in(INTRUDER), gets_in(STAFF)] == [False, False]
    host.box.reboot()
    assert [gets_in(INTRUDER), gets_in(STAFF)] == [False, True]
    for command, (exit_code, message) in {
        "iptables -A OUTPUT -d 192.0.2.7 -j DROP": (0, "not to connections this host opens"),
        "iptables -A INPUT -i lo -j DROP": (0, "never filtered"),
        "iptables -t nat -L": (3, "only the filter table"),
        "su ada -c '/usr/sbin/iptables -F'": (4, "must be root"),
    }.items():
        output = host.run(command)
        assert output.exit_code == exit_code and message in output.stderr, command
