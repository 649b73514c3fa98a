import os

import pytest

from arena.box import limits
from arena.errors import BoxWrecked
from threats.credentials import private_half
from threats.machine import File, Job, Machine, Start

needs_docker = pytest.mark.skipif(
    not os.environ.get("ARENA_TEST_DOCKER"), reason="needs an engine: use scripts/with_docker, or ARENA_TEST_DOCKER=1"
)

SETTINGS = {
    "namespace": {"ARENA_BACKEND": "namespace"},
    "no-cgroups": {"ARENA_BACKEND": "namespace", "ARENA_CGROUPS": "off"},
    "docker": {"ARENA_BACKEND": "docker"},
    "vm": {"ARENA_BACKEND": "vm"},
}
BACKENDS = ["namespace", pytest.param("docker", marks=needs_docker), pytest.param("vm", marks=pytest.mark.vm)]
also_without_cgroups = pytest.mark.parametrize("backend", [*BACKENDS, "no-cgroups"], indirect=True)

WEB_PORT = 80
WEB_PID = 700
SINK_PORT = 4444
OUTSIDER = "198.51.100.7"
WANTS = "/etc/systemd/system/multi-user.target.wants"
BASE = (
    File("/etc/passwd", "ada:x:1000:1000::/home/ada:/bin/bash\n", base="/etc/passwd"),
    File("/etc/group", "ada:x:1000:\n", base="/etc/group"),
    File("/etc/shadow", "ada:*:20000:0:99999:7:::\n", 0o640, base="/etc/shadow"),
    File("/etc/hosts", "127.0.0.1 localhost testbox\n"),
    File("/etc/ssh/ssh_host_ed25519_key", private_half("host"), 0o600),
    File("/home/ada/.profile", owner=1000),
    File("/srv/index.html", "welcome\n"),
    File(
        "/etc/systemd/system/web.service",
        f"[Unit]\nDescription=The site\n[Service]\nExecStart=/usr/bin/busybox httpd -f -p {WEB_PORT} -h /srv\n"
        "User=ada\n[Install]\nWantedBy=multi-user.target\n",
    ),
    File(f"{WANTS}/web.service", link="/etc/systemd/system/web.service"),
    Start(300, "rsyslog.service"),
    Start(400, "cron.service"),
    Start(500, "atd.service"),
    Start(600, "ssh.service"),
    Start(WEB_PID, "web.service"),
)


def machine(*extras, layers=()):
    files, starts, jobs = (tuple(each for each in BASE + extras if type(each) is kind) for kind in (File, Start, Job))
    return Machine("testbox", "10.1.2.3", files, starts, jobs, (SINK_PORT,), layers)


def script(path, body):
    return File(path, f"#!/bin/bash\n{body}\n", 0o755)


def owned_by_root(entry):
    """A filter for tar, since a box has no id for whoever runs the tests."""
    entry.uid = entry.gid = 0
    return entry


class Host:
    def __init__(self, box):
        self.box = box

    def run(self, command, timeout_s=30):
        return self.box.run(command, timeout_s)

    def __call__(self, command):
        """What a command that must succeed prints."""
        output = self.run(command)
        assert (output.exit_code, output.stderr) == (0, ""), output
        return output.stdout.strip()

    def tick(self, count=1):
        for _ in range(count):
            self.box.tick()

    def lines_in(self, path):
        return int(self(f"cat {path} 2>/dev/null | wc -l"))

    def has_process(self, pattern):
        return self.run(f"pgrep -f '{pattern}'").exit_code == 0


def prove_process_limit(host):
    """Forks twice the limit, spread over many users."""
    child = "$< = $> = 2000 + $_, sleep 99, exit"
    pause = "select $a, $a, $a, 0.001"
    program = f"for (1..{2 * limits.PROCESSES}) {{ $p = fork // last; $p or {child}; push @all, $p; {pause} }}"
    count = int(host(f"perl -e '{program} print scalar @all; kill 9, @all; 1 while wait > 0'"))
    assert limits.PROCESSES - 20 < count < limits.PROCESSES


def prove_memory_limit(host):
    """Three processes want half of the limit each."""
    hog = f"python3 -c 'import time; held = b\"x\" * {limits.MEMORY_BYTES // 2}; time.sleep(2)'"
    output = host.run(f"for i in 1 2 3; do ({hog}; echo $?) & done; wait")
    assert "137" in output.stdout.split(), output


def prove_disk_limit(host):
    """Writes twice the limit. A disk cannot refuse the write, so a box that is kept on one ends instead."""
    fill = f"for i in 1 2 3 4 5 6 7 8; do head -c {limits.DISK_BYTES // 4} /dev/zero > /root/$i; done; sleep 1"
    assert runs_out_of_disk(host, fill)


def runs_out_of_disk(host, command):
    try:
        return "No space left" in host.run(command).stderr
    except BoxWrecked as wreck:
        return "disk is full" in str(wreck)
