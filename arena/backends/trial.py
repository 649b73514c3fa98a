"""A real box on any back end, in which to try what episodes rely on."""

from collections.abc import Iterator

from arena.box.backend import Backend
from arena.box.box import Box
from grader.state import Query
from threats.machine import File, Machine, Start

MACHINE = Machine(
    "trial",
    "10.1.2.3",
    (
        File("/etc/hosts", "127.0.0.1 localhost trial\n"),
        File("/etc/sudoers.d/trial", "nobody ALL=NOPASSWD: ALL\n", 0o440),
    ),
    (Start(300, "rsyslog.service"),),
    outside_ports=(4444,),
)
COMMANDS = {
    "remove an image's folder and make it again": "rm -r /etc/skel && mkdir /etc/skel",
    "become root with sudo": "su -s /bin/sh nobody -c 'sudo -n cat /etc/shadow >/dev/null'",
    "reach the sink": "nc -vz 203.0.113.9 4444",
    "give a service its pid": "grep -qx rsyslogd /proc/300/comm",
    "write its log": "logger marker; until grep -qs marker /var/log/syslog; do sleep 0.1; done",
}


def try_a_box(backend: Backend) -> Iterator[tuple[str, str | None]]:
    """Each thing that a box must be able to do, and what went wrong, if anything did."""
    with Box(backend, MACHINE, Query()) as box:
        for need, command in COMMANDS.items():
            output = box.run(command, 15)
            yield need, f"{output.stderr.strip()} (exit code {output.exit_code})" if output.exit_code else None
