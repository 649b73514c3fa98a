"""What a host remembers: its logs, its login records and its users' histories."""

from threats.past.cron import is_crontab, tell_cron
from threats.past.guesses import tell_guesses
from threats.past.intruder import tell_planting, wipe_visits
from threats.past.log_files import write_log_files
from threats.past.login_records import write_login_records
from threats.past.passwords import date_passwords
from threats.past.rotation import set_up_rotation
from threats.past.sessions import Session, complete_sessions
from threats.past.staff import tell_staff
from threats.past.sudo import complete_sudo
from threats.past.traffic import tell_traffic
from threats.site import AUTH_LOG, SYSLOG, Site
from threats.specs import Host

__all__ = ["is_crontab", "tell_past", "tell_planting", "tell_routine", "write_past"]


def tell_past(site: Site, host: Host) -> None:
    """Called last, so that it can agree with all that is on the host. It turns `site.logs` into files."""
    evidence = {AUTH_LOG, SYSLOG, site.scope["service_log"], *site.logs}
    write_past(site, *tell_routine(site, host), evidence)


def tell_routine(site: Site, host: Host, *, has_public_ssh: bool = True) -> tuple[list[Session], list[tuple[str, int]]]:
    complete_sudo(site)
    sessions = complete_sessions(site)
    upgrades = tell_staff(site, host, sessions)
    if has_public_ssh:
        tell_guesses(site)
    if host.traffic:
        tell_traffic(site, host)
    tell_cron(site)
    write_login_records(site, sessions)
    return sessions, upgrades


def write_past(site: Site, sessions: list[Session], upgrades: list[tuple[str, int]], evidence: set[str]) -> None:
    """An intruder who wipes logs takes their own visits out of `sessions`."""
    wipe_visits(site, sessions)
    date_passwords(site)
    write_log_files(site, set_up_rotation(site), evidence, upgrades)
