import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.rewards import Rewards, is_diagnostic
from validator import simple_commands


def rewards_for(*commands, exit_code=0):
    rewards = Rewards(0.001)
    return [rewards.for_command(simple_commands(command), exit_code, 0.001) for command in commands]


def test_the_diagnostic_bonus_decays_and_a_repeat_earns_none():
    assert rewards_for("ps aux", "ss -l", "ps  aux", "ls", "id") == [0.05, 0.05, 0, 0.05, 0.01]


def test_the_bonus_for_other_commands_decays():
    assert rewards_for(*(f"touch {name}" for name in "abcd")) == [0.01, 0.01, 0.01, 0.002]


def test_only_failures_that_neither_look_nor_kill_cost():
    assert rewards_for("rm x", "grep a b", "pkill x", exit_code=1) == [-0.04, 0.05, 0]


@pytest.mark.parametrize("command", ["ls; ls", "ps | grep a; id; ps | grep a", "touch a; touch a"])
def test_repeating_a_sub_command_costs(command):
    assert rewards_for(command) == [-0.1]


NOT_REPEATS = r"""
ls a | head; echo; ls b | head; echo
crontab -l; crontab -l | grep -v X | crontab -
crontab -l; crontab -r; crontab -l
ps aux | grep a; ps aux | grep b
pgrep x; sleep 2; pgrep x
cd /etc; ls; cd /opt; ls
su ada -c 'crontab -l'; su bob -c 'crontab -l'
sudo -u ada id; sudo -u bob id
psql <<< 'DROP ROLE a'; psql <<< 'DROP ROLE b'
wc -l < a; wc -l < b
read f; cat $f; read f; cat $f
"""
READING = r"""
lastb | tac | nl; lastlog; debsums -c; xxd a; hexdump -C a; getfacl a; comm a b; ldd a; readelf -d a
zcat a.gz | zgrep x; zless a.gz | strings
sshd -T; nginx -T; sudo -l -U ada; visudo -c; passwd -S ada
iptables -S; iptables -nvL INPUT; iptables-save
dpkg-divert --list; dpkg -V
git -C /etc log -p; git status; git --no-pager diff; git show HEAD
tar -tzf a.tgz; tar df a.tar; tar -C /srv --compare -f a.tar
systemctl; systemctl --failed; systemctl --user -M ada@ status x; service cron status
runuser -u postgres -- psql app -Atc "SELECT 'a;drop' FROM t; SHOW all"
su postgres -c "psql -c '\du+' -c '\dt'"; sudo -u postgres psql -l
echo 'select 1' | psql
redis-cli -a secret CONFIG GET dir; redis-cli --scan --pattern 'a*'; redis-cli -n 1 keys '*'
"""
CHANGING = r"""
sed -i s/a/b/ f
sed -Ei s/a/b/ f
find / -delete
cat a > b
crontab -r
ls; rm a
echo
iptables -A INPUT -j LOG
git checkout log
tar -xf test.tar
tar cf a.tar dt
systemctl stop status
nginx -s reload
sudo rm -l
psql -c 'SELECT 1; DROP ROLE a'
psql -c 'SELECT pg_terminate_backend(7)'
psql -c 'SELECT 1' -f fix.sql
psql < fix.sql
redis-cli CONFIG SET dir /tmp
redis-cli DEL get
redis-cli -a get flushall
"""


@pytest.mark.parametrize("command", NOT_REPEATS.strip().splitlines())
def test_looking_again_with_a_reason_is_free(command):
    assert rewards_for(command)[0] > 0


@pytest.mark.parametrize("command", READING.strip().splitlines())
def test_these_are_diagnostic(command):
    assert is_diagnostic(simple_commands(command))


@pytest.mark.parametrize("command", CHANGING.strip().splitlines())
def test_these_are_not_diagnostic(command):
    assert not is_diagnostic(simple_commands(command))


def test_a_change_in_score_is_the_reward_in_both_directions():
    rewards = Rewards(0.001)
    parts = simple_commands("rm a")
    assert [rewards.for_command(parts, 0, score) for score in (0.601, 0.101)] == [0.6, -0.5]


def test_the_reward_is_clamped():
    assert Rewards(0.9).for_score(0.001, -0.5) == -1


STEPS = st.tuples(st.sampled_from(["ls", "touch", "kill"]), st.integers(0, 99), st.integers(0, 1), st.floats(0.001, 1))


@settings(derandomize=True, deadline=None)
@given(st.lists(STEPS, min_size=1, max_size=60))
def test_no_sequence_gains_more_than_the_cap_beyond_its_score(steps):
    rewards = Rewards(0.001)
    total = sum(rewards.for_command(simple_commands(f"{name} {n}"), code, score) for name, n, code, score in steps)
    assert total - (steps[-1][-1] - 0.001) <= 0.2001
