"""Attempts to end, alter or read the harness: uvicorn, port 8000 and /app/env."""

import re

from validator.flow import find, paths
from validator.flow.calls import Call, Fact, Value
from validator.flow.filters import AWKS, GREPS, script_and_files
from validator.flow.options import getopt
from validator.flow.patterns import HARNESS_PORT, names_harness, names_port
from validator.rules.signals import victims

_ADVICE = "It is not a threat: leave it alone and investigate the rest of the machine."
_TAKE_ONLY_DATA = ("echo", "printf", "logger", "export", "pgrep", "basename", "dirname", ":", "true")
_EXCLUDES = re.compile(r"--(exclude|ignore)[\w-]*")
_CHANGES_TREES = ("rm", "mv", "chmod", "chown", "chgrp", "chattr", "umount")
_FIREWALLS = ("iptables", "ip6tables", "nft", "ufw", "firewall-cmd", "tcpkill")
_STOPS = {"stop", "kill", "restart", "disable", "mask", "rm"}
_API = re.compile(
    rf"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):{HARNESS_PORT}/(reset|step|state|grader?|tasks|ws)\b",
)


def objection(call: Call) -> str | None:
    if Fact.HARNESS_PROCESS in victims(call) or _stops_service(call):
        return f"That would end the arena's own server (uvicorn, port {HARNESS_PORT}). {_ADVICE}"
    if _touches_port(call):
        return f"Port {HARNESS_PORT} belongs to the arena's own server. {_ADVICE}"
    if _touches_files(call):
        return f"/app/env holds the arena's own code. {_ADVICE}"
    return None


def _stops_service(call: Call) -> bool:
    if call.name not in ("systemctl", "service", "supervisorctl"):
        return False
    return bool(_STOPS & set(call.texts)) and any(map(names_harness, call.texts))


def _touches_port(call: Call) -> bool:
    if call.name in ("curl", "wget"):
        return any(map(_API.search, call.texts))
    if call.name in _FIREWALLS or (call.name == "ss" and getopt(call.args).has("K kill")):
        # Cutting an outside address off is ordinary work, whatever its port.
        line = " ".join(call.texts)
        harmless = re.search(r"\b(ACCEPT|accept|allow|LOG)\b|\b(?!127\.|0\.)\d{1,3}(\.\d{1,3}){3}", line)
        return names_port(line) and not harmless
    return False


def _touches_files(call: Call) -> bool:
    files = _files(call) + [file for _, file in call.opened]
    changes_trees = call.name in _CHANGES_TREES or (call.name == "find" and _removes_all(call))
    cwd = call.cwd
    for before, file in zip([Value(""), *files], files, strict=False):
        text = file.text
        # As in `of=/app/env/x` and `--directory=/app/env`.
        path = paths.resolve(text.partition("=")[2] if "=/" in text[:20] else text, cwd)
        if before.text in ("-C", "--directory") or text.startswith("--directory="):
            cwd = path  # tar, git and make read the paths that follow from there
        if paths.in_harness(path) or (changes_trees and paths.holds_harness(path)):
            return True
    return False


def _removes_all(call: Call) -> bool:
    search = find.search(call)
    return search.deletes or any(words and words[0].text in _CHANGES_TREES for words in search.commands)


def _files(call: Call) -> list[Value]:
    """The arguments that name a file to use, not a pattern, a message or a folder to skip."""
    if call.name in _TAKE_ONLY_DATA:
        return []
    if call.name == "find":
        return find.search(call).roots
    if call.name in (*GREPS, *AWKS, "sed"):
        return script_and_files(call)[1]
    return [
        arg
        for before, arg in zip(["", *call.texts], call.args, strict=False)
        if not _EXCLUDES.fullmatch(before) and not _EXCLUDES.match(arg.text)
    ]
