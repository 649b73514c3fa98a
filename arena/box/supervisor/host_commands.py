"""The commands hostnamectl, timedatectl and loginctl."""

import os
import re

from arena.box.supervisor.accounts import Account, find_account, read_accounts
from arena.box.supervisor.invocation import Invocation, Options, Refusal
from arena.box.supervisor.services import LINGER, Services
from arena.box.supervisor.system import System
from arena.box.supervisor.times import dated

_COMMON = "h|help version no-pager no-ask-password"
_ARCHITECTURES = {"x86_64": "x86-64", "aarch64": "arm64"}
_LOGIN_VERBS = "It knows list-users, show-user, enable-linger and disable-linger. For sessions, use who, last and ps."


def hostnamectl(call: Invocation, system: System, _: Services) -> None:
    options = Options(call.arguments[1:], f"{_COMMON} static transient")
    if call.describes_itself(options, usage := "It knows status and hostname, and changes nothing."):
        return
    if options.operands not in ([], ["status"], ["hostname"]):
        raise Refusal(f"This is a stand-in. {usage}")
    static = system.files.read("/etc/hostname").strip() or system.hostname
    if options.operands == ["hostname"] or options.has("static", "transient"):
        call.lines.append(static if options.has("static") else system.hostname)
        return
    release, kernel = re.search(r'^PRETTY_NAME="(.*)"', system.files.read("/etc/os-release"), re.MULTILINE), os.uname()
    rows = {
        "Static hostname": static,
        "Icon name": "computer",
        "Machine ID": system.files.read("/etc/machine-id").strip(),
        "Operating System": release[1] if release else "Linux",
        "Kernel": f"Linux {kernel.release}",
        "Architecture": _ARCHITECTURES.get(kernel.machine, kernel.machine),
    }
    call.lines += [f"{label:>16}: {text}" for label, text in rows.items() if text]


def timedatectl(call: Invocation, system: System, _: Services) -> None:
    options = Options(call.arguments[1:], _COMMON)
    if call.describes_itself(options, usage := "It knows status, and changes nothing."):
        return
    if options.operands not in ([], ["status"]):
        raise Refusal(f"This is a stand-in. {usage}")
    now = dated(system.wall_clock.now())
    rows = {
        "Local time": now,
        "Universal time": now,
        "RTC time": "n/a",
        "Time zone": "Etc/UTC (UTC, +0000)",
        "System clock synchronized": "yes",
        "NTP service": "n/a",
        "RTC in local TZ": "no",
    }
    call.lines += [f"{label:>25}: {text}" for label, text in rows.items()]


def loginctl(call: Invocation, system: System, services: Services) -> None:
    options = Options(call.arguments[1:], f"{_COMMON} no-legend p|property= value a|all l|full")
    if call.describes_itself(options, _LOGIN_VERBS):
        return
    verb, *users = options.operands or ["list-sessions"]
    lingering = system.files.names(LINGER)
    accounts = read_accounts(system.files).values()
    present = [each for each in accounts if each.name in lingering or _manager(each) in services.started]
    if verb == "list-users":
        rows = [[str(each.uid), each.name, "yes" if each.name in lingering else "no"] for each in present]
        call.table(rows if options.has("no-legend") else [["UID", "USER", "LINGER"], *rows])
        call.lines += [] if options.has("no-legend") else [f"\n{len(rows)} users listed."]
        return
    if verb not in ("show-user", "enable-linger", "disable-linger"):
        raise Refusal(f"This stand-in does not know {verb}. {_LOGIN_VERBS}")
    for user in users[:50] or [str(call.uid)]:
        with call.attempt():
            if (account := find_account(system.files, user)) is None:
                raise Refusal(f"Failed to look up user {user}: No such process")
            if verb != "show-user":
                _set_linger(call, system, services, account, lingers=verb == "enable-linger")
            elif account in present:
                _show_user(call, options, account, lingers=account.name in lingering)
            else:
                raise Refusal(f"Failed to get user: User ID {account.uid} is not logged in or lingering")


def _manager(account: Account) -> str:
    return f"user@{account.uid}.service"


def _show_user(call: Invocation, options: Options, account: Account, *, lingers: bool) -> None:
    properties = {"UID": str(account.uid), "GID": str(account.gid), "Name": account.name, "Service": _manager(account)}
    properties |= {"State": "lingering" if lingers else "online", "Linger": "yes" if lingers else "no"}
    for key in options.listed("property") or properties:
        if key not in properties:
            raise Refusal(f"This stand-in does not keep {key}.")
        call.lines.append(("" if options.has("value") else f"{key}=") + properties[key])


def _set_linger(call: Invocation, system: System, services: Services, account: Account, *, lingers: bool) -> None:
    files, path = system.files, f"{LINGER}/{account.name}"
    if call.uid not in (0, account.uid):
        raise Refusal("Could not change linger: Access denied")
    if not lingers:
        files.remove(path)
        services.stop(_manager(account))  # With no session open, logind ends the user's manager.
        return
    try:
        files.make_folder(LINGER)
        with files.opened(path, os.O_CREAT | os.O_NONBLOCK, 0o644):
            pass
    except OSError as error:
        raise Refusal(f"Could not enable linger: {error.strerror}") from None
    services.start(_manager(account))
