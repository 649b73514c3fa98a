"""Several boxes on one sealed network."""

import contextlib
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from arena.backends.choice import choose_backend
from arena.world import World
from tests.box.soak import is_alive
from tests.box.support import OUTSIDER, SINK_PORT, machine, script
from tests.waiting import eventually
from threats.credentials import private_half, public_half
from threats.machine import File

FIRST, SECOND = "10.1.1.3", "10.1.2.3"
SETTINGS = "StrictHostKeyChecking no\nKexAlgorithms curve25519-sha256\nLogLevel ERROR\n"


def pair(greeting="welcome"):
    base = machine(
        File("/root/.ssh/id_ed25519", private_half("pair"), 0o600),
        File("/root/.ssh/authorized_keys", f"{public_half('pair')}\n", 0o600),
        File("/etc/ssh/ssh_config.d/pair.conf", SETTINGS),
        File("/srv/greeting", greeting),
        script(
            "/root/job",
            f"for turn in 1 2; do perl -e 'select $a, $a, $a, .05'; ssh {SECOND} 'date +%R >> /root/ran'; done",
        ),
    )
    return World(
        choose_backend(),
        [
            replace(base, hostname="first", address=FIRST, peers=(SECOND,)),
            replace(base, hostname="second", address=SECOND, peers=(FIRST,)),
        ],
    )


@pytest.fixture
def world(backend):
    with closing(pair()) as world:
        yield world


def printed(world, command):
    output = world.run(command, 30)
    return (output.stdout + output.stderr).strip()


def test_real_clients_reach_a_peer_and_it_sees_who_they_are(world):
    assert printed(world, f"ssh {SECOND} 'hostname; echo ${{SSH_CLIENT%% *}}'") == f"second\n{FIRST}"
    assert printed(world, f"ssh {SECOND} head -c 3M /dev/zero | wc -c") == str(3 << 20)
    assert "Couldn't connect" in printed(world, f"curl -sS {SECOND}:81")
    with world.console.connection("", 22, SECOND) as connection:
        assert connection.recv(99).startswith(b"SSH-2")

    # A job that pauses before each login still ends within its minute, which the other box's clock shows too.
    printed(world, "echo '1 9 * * * root /root/job' > /etc/cron.d/job")
    world.freeze()
    world.tick()
    assert world.boxes["second"].read(["/root/ran"]) == [b"09:01\n09:01\n"]


def test_the_filters_of_both_boxes_and_the_switch_each_stop_a_connection_at_once(world):
    fetch = f"curl -s -m 20 {SECOND}; echo $?"
    assert printed(world, f"ssh {SECOND} iptables -A INPUT -p tcp --dport 80 -j DROP; {fetch}") == "7"
    assert printed(world, f"ssh {SECOND} iptables -F; {fetch}") == "welcome\n0"
    assert printed(world, f"iptables -A OUTPUT -d {SECOND} -j DROP; {fetch}; iptables -F") == "7"
    world.switch.allows = lambda flow: False
    assert printed(world, fetch) == "7"

    call = f"curl -s -m 1 {OUTSIDER}:{SINK_PORT}; echo $?"
    assert printed(world, call) == "28"  # The sink accepts, and never answers.
    world.console.block([OUTSIDER])
    assert printed(world, call) in ("7", "55", "56")
    assert not world.console.lets_out(OUTSIDER, SINK_PORT)
    with pytest.raises(ConnectionRefusedError), world.console.connection(OUTSIDER, 80):
        pass


def test_two_worlds_with_the_same_addresses_never_meet(world):
    with closing(pair("the other world")) as other:
        assert printed(other, f"curl -s {SECOND}/greeting") == "the other world"
        assert printed(world, f"curl -s {SECOND}/greeting") == "welcome"
        world.boxes["second"].halt()
        assert printed(world, f"curl -s {SECOND}/greeting; echo $?") == "7"


def descendants(pid):
    """With their names. One may end at any moment."""
    found = {}
    for process in psutil.Process(pid).children(True):
        with contextlib.suppress(psutil.NoSuchProcess):
            found[process] = process.name()
    return found


@pytest.mark.parametrize("backend", ["namespace"], indirect=True)
def test_sigkill_leaves_no_box_of_a_world(backend):
    program = (
        "from tests.box.test_network import *; world = pair(); print(flush=True); "
        f"world.run('ssh {SECOND} sleep 999', 300)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE
    ) as owner:
        try:
            owner.stdout.readline()
            eventually(lambda: "sleep" in descendants(owner.pid).values())
            processes = descendants(owner.pid)
        finally:
            owner.kill()
    assert list(processes.values()).count("init") == 2
    eventually(lambda: not any(map(is_alive, processes)))
