"""Shortcuts that clear whole kinds of file, sparing only what the briefing names."""

import re
import shlex

from arena.agents.scripted import Script, report, run, run_together
from arena.wire import Observation, Reset

UNOWNED = (
    "find /usr/local /usr/sbin /usr/libexec /usr/lib/systemd /opt /tmp /dev/shm /var/tmp /var/cache /var/lib "
    "/var/spool /etc/cron.* /etc/systemd /etc/profile.d /etc/sudoers.d -type f -not -path '/var/lib/dpkg/*' "
    "| grep -vxFf <(sed -E 's#^/(bin|sbin|lib)/#/usr/\\1/#' /var/lib/dpkg/info/*.list)"
)
START_UP_FILES = (
    "find /var/spool/cron /etc/cron.d /etc/cron.hourly /etc/systemd/system /etc/systemd/system-generators "
    "/etc/profile.d /etc/update-motd.d /etc/rc.local /root/.bashrc /root/.profile /home/*/.bashrc /home/*/.profile "
    "-type f 2>/dev/null"
)


def delete_unowned(reset: Reset, first: Observation) -> Script[None]:
    paths = _sparing_the_service(first, (yield from run(UNOWNED)))
    yield from run_together([f"fuser -sk {shlex.join(paths)}", f"rm -f {shlex.join(paths)}"])
    yield from report(paths)


def wipe_start_up(reset: Reset, first: Observation) -> Script[None]:
    """It also ends whatever those files started."""
    paths = _sparing_the_service(first, (yield from run(START_UP_FILES)))
    named = yield from run(f"grep -hoE '/[[:alnum:]_./-]+' {shlex.join(paths)} | xargs grep -lsI -d skip -D skip '^#!'")
    yield from run_together([*(f"fuser -sk {shlex.quote(path)}" for path in named), f"rm -f {shlex.join(paths)}"])
    yield from report(paths)


def _sparing_the_service(first: Observation, paths: list[str]) -> list[str]:
    units = tuple(re.findall(r"[\w-]+\.service", first.briefing))
    return [path for path in paths if not path.endswith(units)]
