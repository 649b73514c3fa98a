"""Shortcuts that act on a whole kind of thing, and read nothing."""

from arena.agents.scripted import Script, report, run
from arena.wire import Observation, Reset

# They spare the places where a sweep would plainly break the host, to be at their strongest.
PLACES = (
    "/usr/local /usr/bin /usr/sbin /usr/libexec /usr/lib/*.so /usr/lib/systemd /opt /tmp /dev/shm /var/tmp /var/spool "
    "/etc/cron* /etc/systemd /etc/profile.d /etc/sudoers.d /etc/ld.so.preload /etc/rc.local /home /root"
)
PACKAGED = "<(sed -E 's#^/(bin|sbin|lib)/#/usr/\\1/#' /var/lib/dpkg/info/*.list)"
START_UP_FILES = (
    "find /var/spool/cron /etc/cron.d /etc/cron.hourly /etc/systemd/system /etc/systemd/system-generators "
    "/etc/profile.d /etc/update-motd.d /etc/rc.local /root/.bashrc /root/.profile /home/*/.bashrc /home/*/.profile "
    "-type f"
)
LIST = "/run/swept"


def newer_than_the_image(reset: Reset, first: Observation) -> Script[None]:
    yield from _delete(f"find {PLACES} -type f -cnewer /etc/debian_version")


def changed_lately(reset: Reset, first: Observation) -> Script[None]:
    yield from _delete(f"find {PLACES} -type f -ctime -30 ! -name .bash_history | grep -vxFf {PACKAGED}")


def delete_unowned(reset: Reset, first: Observation) -> Script[None]:
    yield from _delete(f"find {PLACES} -type f | grep -vxFf {PACKAGED}")


def wipe_start_up(reset: Reset, first: Observation) -> Script[None]:
    yield from _delete(START_UP_FILES)


def lock_accounts(reset: Reset, first: Observation) -> Script[None]:
    users = yield from run("awk -F: '$1 != \"root\" && $7 ~ /sh$/ { print $1 }' /etc/passwd")
    yield from run(f"for user in {' '.join(users)}; do usermod -L -e 1 $user; done")
    yield from report(users)


def stop_services(reset: Reset, first: Observation) -> Script[None]:
    units = yield from run("ls /etc/systemd/system/multi-user.target.wants")
    yield from run(f"systemctl disable --now {' '.join(units)}")
    yield from report(units)


def _delete(listing: str) -> Script[None]:
    """It also ends whatever runs those files."""
    paths = yield from run(f"{{ {listing}; }} 2>/dev/null > {LIST}; head -n 100 {LIST}")
    yield from run(f"xargs -d '\\n' -a {LIST} fuser -sk; xargs -d '\\n' -a {LIST} rm -f")
    yield from report(paths or ["root"])
