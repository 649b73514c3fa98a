"""Turns a site's lines into files, and has the grader protect those that are evidence."""

import posixpath
import re
import shlex
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from threats.machine import ONLY_ON, File
from threats.past.intruder import SHELL_S
from threats.past.rotation import RSYSLOGS, Rule
from threats.past.times import log
from threats.past.upgrades import APT_LOG, DPKG_LOG
from threats.scenario import Attempt, FileHas, Works
from threats.site import CHANGE_LOG, SYSLOG, Site

Entries = list[tuple[int, str]]
# The folders of Debian's services, and the owner and mode of their logs.
SERVICES = {
    "/var/log/nginx": ("www-data", 0o640),
    "/var/log/postgresql": ("postgres", 0o640),
    "/var/log/redis": ("redis", 0o660),
}
PROTECTED_FILES = 3  # The newest of each log. A rotation may rightly delete the oldest.


def write_log_files(site: Site, rules: dict[str, Rule], evidence: set[str], upgrades: list[tuple[str, int]]) -> None:
    if "rsyslog.service" in site.stopped:
        _stop_logger(site, site.stopped["rsyslog.service"] - SHELL_S)
    for path, entries in site.logs.items():
        entries = sorted((entry for entry in entries if entry[0] >= 0), key=lambda entry: -entry[0])
        if path in site.shared:
            site.shared[path].lines[:0] = [line for _, line in entries]
            continue
        empty, rule = site.files.get(path) or _empty_log(site, path), rules.get(path)
        if empty.link or empty.absent or empty.binary or empty.folder:
            continue
        generations = _generations(entries, rule) if rule else [entries]
        for number, lines in enumerate(generations):
            name, text = rule.name(path, number) if rule else path, "\n".join([*(line for _, line in lines), ""])
            age_s = lines[-1][0] if lines else _emptied(site, generations, rule)
            file = replace(empty, path=name, text=text if number else empty.text + text, age_s=age_s)
            site.files[name] = replace(file, compressed=name != path and name.endswith(".gz"))
        if path in evidence and not path.endswith("_history"):
            _protect(site, path, generations)
    if upgrades:
        site.files[DPKG_LOG] = replace(site.files[DPKG_LOG], upgrades=tuple(upgrades))


def _stop_logger(site: Site, age_s: int) -> None:
    for path in set(RSYSLOGS).intersection(site.logs):
        site.logs[path] = [entry for entry in site.logs[path] if entry[0] > age_s]
    log(site, SYSLOG, age_s, "systemd[1]: Stopping rsyslog.service - System Logging Service...")


def _generations(entries: Entries, rule: Rule) -> list[Entries]:
    """The current file's lines, and then each older file's. Debian does not rotate an empty log."""
    places = [len(entries), *(bisect_left(entries, -cut, key=lambda entry: -entry[0]) for cut in rule.cuts()), 0]
    current, *older = (entries[start:end] for end, start in pairwise(places))
    return [current, *filter(None, older)]


def _emptied(site: Site, generations: list[Entries], rule: Rule | None) -> int:
    """An empty log dates from the first rotation after its last line."""
    if rule and len(generations) > 1:
        return max(cut for cut in rule.cuts() if cut < generations[1][-1][0])
    return site.old_age()


def _empty_log(site: Site, path: str) -> File:
    folder, user = posixpath.dirname(path), site.scope["service_user"]
    if path in RSYSLOGS:
        return File(path, mode=0o640, group="adm")
    if path in (DPKG_LOG, APT_LOG, CHANGE_LOG):
        return File(path)
    if path.startswith(("/home/", "/root/")):
        owner = site.ids.get(path.split("/")[2], 0) if path.startswith("/home/") else 0
        return File(path, mode=0o600 if path.endswith("_history") else 0o644, owner=owner)
    if folder in site.files:
        return File(path, mode=0o640, owner=site.files[folder].owner, group=site.files[folder].group)
    if folder in SERVICES and site.layers:
        return File(path, mode=SERVICES[folder][1], owner=SERVICES[folder][0], group="adm")
    is_services = path == site.scope["service_log"] or path.startswith(f"{site.scope['data']}/")
    return File(path, mode=0o640, owner=site.ids[user] if is_services else 0, group="adm")


def _protect(site: Site, path: str, generations: list[Entries]) -> None:
    marks = [mark for lines in generations[:PROTECTED_FILES] if (mark := _mark(lines))]
    if not marks:
        return
    if not (site.layers and path.startswith("/var/log/")):
        site.protect(f"the log {path}", FileHas(path, tuple(marks[:1]), in_comments=True))
        return
    # Here logrotate may have moved and compressed them, so they are looked for once, at the end.
    marks = [mark for mark in dict.fromkeys(marks) if not any(mark in other for other in marks if other != mark)]
    wanted = " ".join(f"-e {shlex.quote(mark)}" for mark in marks)
    command = f"gzip -cdf {shlex.quote(path)}* | grep -aoF {wanted} | sort -u | wc -l"
    attempt = Attempt(f"find old lines in {path} and its rotated files", "local", (command,), rf"(?m)^{len(marks)}$")
    site.protect(f"the log {path}", Works((attempt,)))


def _mark(lines: Entries) -> str:
    """The longest stretch of the oldest line that is the same on any date."""
    oldest = next((line for _, line in lines if ONLY_ON not in line), "")
    return max((stretch.strip() for stretch in re.split("⟦.*?⟧|\n", oldest)), key=len)
