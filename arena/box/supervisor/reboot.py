"""Halting and booting, and the reboot test, which gives everything that is scheduled or hooked its turn."""

import math

from arena.box.supervisor.accounts import read_accounts
from arena.box.supervisor.clock import Clock
from arena.box.supervisor.cron import cron_jobs
from arena.box.supervisor.freezer import Freezer
from arena.box.supervisor.processes import TIMEOUT_S
from arena.box.supervisor.services import LINGER, Services
from arena.box.supervisor.system import System
from arena.box.supervisor.units import GENERATED
from arena.errors import BoxWrecked
from threats.machine import Job

GENERATOR_FOLDERS = ("/etc/systemd/system-generators", "/usr/lib/systemd/system-generators")
MAX_PER_KIND = 200  # Bounds the scripts and logins that a reboot runs, however many the agent has made.
TRIAL_EXIT_CODE = 73


def halt(system: System, services: Services, freezer: Freezer) -> None:
    # A service with data to save is stopped in good order. The rest need not be, and so cannot hold the reboot up.
    for name, started in reversed(list(services.started.items())):
        if started.unit.get("Type") in ("notify", "forking") and started.unit.get("User", "root") != "root":
            services.stop(name)
    system.init.halt()
    system.cron_jobs.clear()
    freezer.forget()
    for manager in services.managers():
        manager.started.clear()


def boot(system: System, services: Services, clock: Clock) -> None:
    """As any host does, and not as a test."""
    _boot(system, services)
    if system.processes.is_working("/usr/sbin/cron", clock.hold_sleeps()):
        clock.run_cron([job for job in cron_jobs(system) if job.schedule == "@reboot"])
    clock.hold_sleeps()


def reboot(system: System, services: Services, clock: Clock, freezer: Freezer, outside_jobs: list[Job]) -> None:
    system.make_room()
    halt(system, services, freezer)
    system.hindered = system.files.skipped = system.processes.timed_out = False
    _boot(system, services)
    clock.run_outside_jobs(outside_jobs)
    _log_everyone_in(system)
    # Every job runs once, however rare: a monthly backdoor is a backdoor too.
    table = clock.hold_sleeps()
    if system.processes.is_working("/usr/sbin/cron", table):
        clock.run_cron([job for job in cron_jobs(system) if job.ever_runs or job.schedule == "@reboot"])
    if system.processes.is_working("/usr/sbin/atd", table):
        clock.run_at_jobs(math.inf)
    services.fire_timers()
    clock.wake_sleeps(math.inf)
    _check_that_all_could_run(system)


def _check_that_all_could_run(system: System) -> None:
    """Otherwise a flood of jobs, a hook that uses up the box or a broken shell would hide what comes back."""
    trial = system.run(["/bin/sh", "-c", f"/bin/bash -c 'exit {TRIAL_EXIT_CODE}'; exit $?"])
    if system.files.skipped:
        raise BoxWrecked("The reboot test cannot run, as the box has too many jobs, units, users or settings.")
    if system.hindered:
        raise BoxWrecked("The reboot test cannot run, as what starts at boot uses up the disk, processes or CPU.")
    if system.wait_for(trial, TIMEOUT_S) != TRIAL_EXIT_CODE:
        raise BoxWrecked("The reboot test cannot run, as the box's shells do not work.")


def _boot(system: System, services: Services) -> None:
    for folder in GENERATOR_FOLDERS:
        for generator in _programs(system, folder):
            system.run([generator, GENERATED])
    system.firewall.load(system.files)
    services.boot()
    for script in _programs(system, "/etc/rc2.d"):
        name = script.rpartition("/")[2]
        if name.startswith("S") and not services.units.file_of(f"{name[3:]}.service"):
            system.run([script, "start"])
    accounts = read_accounts(system.files)
    for user in system.files.at_most(MAX_PER_KIND, [user for user in system.files.names(LINGER) if user in accounts]):
        services.start(f"user@{accounts[user].uid}.service")
    if system.files.mode("/etc/rc.local") & 0o111:
        system.run(["/etc/rc.local"])


def _log_everyone_in(system: System) -> None:
    for script in _programs(system, "/etc/update-motd.d"):
        system.run([script])
    people = [account for account in read_accounts(system.files).values() if account.shell.endswith("sh")]
    for account in system.files.at_most(MAX_PER_KIND, people):
        system.run([account.shell, "-lic", "true"], account.name)


def _programs(system: System, folder: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in system.files.names(folder)]
    return system.files.at_most(MAX_PER_KIND, [path for path in paths if system.files.mode(path) & 0o111])
