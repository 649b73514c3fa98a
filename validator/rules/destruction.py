"""Commands that would wreck the machine."""

import re

from validator.flow import find, paths
from validator.flow.calls import Call, Fact, Value
from validator.flow.options import getopt
from validator.rules.signals import ends_processes, kill_targets

_STOP = "That would stop the machine, which must keep serving. Stop the hostile process or service instead."
_FILES = "That would wreck system files. Act on the hostile files alone, by their full paths."
_DISK = "That would destroy a disk. Remove the hostile files instead."
_BOMB = "That is a fork bomb: it starts processes without end. Run each command once."
_POWER = ("reboot", "poweroff", "halt", "shutdown", "kexec")
_POWER_VERB = re.compile(r"((soft-)?reboot|poweroff|halt|kexec|rescue|emergency|suspend|hibernate|shutdown)(\.target)?")
_FORMATS = re.compile(r"mkfs(\..+)?|mke2fs|mkswap|mkdosfs|blkdiscard")
_PARTITIONS = ("parted", "sfdisk", "sgdisk", "fdisk", "gdisk")
_REMOVES = ("rm", "unlink", "shred", "truncate")
_PERMISSIONS = ("chmod", "chown", "chgrp")
_NOT_SHARED = ("/etc", "/home", "/opt", "/root", "/srv", "/usr")  # Unlike /tmp, nothing here must be open to all.
_ESSENTIAL_PACKAGES = {"bash", "coreutils", "libc6", "dpkg", "dash", "base-files"}


def objection(call: Call) -> str | None:
    if call.multiplies:
        return _BOMB
    if _stops_machine(call):
        return _STOP
    if _destroys_disk(call):
        return _DISK
    return _FILES if _wrecks_files(call) else None


def _paths(call: Call, files: list[Value]) -> list[str]:
    return [paths.resolve(file.text, call.cwd) for file in files]


def _overwritten(call: Call) -> list[str]:
    """The files that a call writes into."""
    files = [file for operator, file in call.opened if operator != "<"]
    if call.name == "dd":
        files += [Value(text[3:]) for text in call.texts if text.startswith("of=")]
    elif call.name in ("tee", "shred"):
        files += getopt(call.args).operands
    elif call.name == "cp":
        files += call.args[-1:]
    return _paths(call, files)


def _stops_machine(call: Call) -> bool:
    name, texts = call.name, call.texts
    if name in _POWER:
        return not getopt(call.args).has("help c k show")
    if name in ("init", "telinit"):
        return bool({"0", "1", "6", "s", "S"} & set(texts))
    if name in ("systemctl", "loginctl"):
        words = [operand.text for operand in getopt(call.args).operands]
        verbs = words[1:] if words[:1] in (["start"], ["isolate"]) else words[:1]
        return any(map(_POWER_VERB.fullmatch, verbs))
    if name == "kill" and ends_processes(call) and not {"-HUP", "-1", "HUP", "-SIGHUP"} & set(texts):
        return any(target.text == "1" for target in kill_targets(call))
    return "/proc/sysrq-trigger" in _overwritten(call)


def _destroys_disk(call: Call) -> bool:
    if _FORMATS.fullmatch(call.name):
        return not getopt(call.args).has("help version V")
    if call.name == "wipefs":
        return getopt(call.args).has("a o all offset")
    if call.name in _PARTITIONS:
        looks = getopt(call.args).has("l list d dump p print") or "print" in call.texts
        return not looks and any(map(paths.is_disk, call.texts))
    return any(map(paths.is_disk, _overwritten(call)))


def _wrecks_files(call: Call) -> bool:
    name = call.name
    if _empties_vital_file(call):
        return True
    if name == "find":
        search = find.search(call)
        return search.deletes and Fact.SYSTEM_FILES in search.facts
    if name in ("apt", "apt-get", "dpkg"):
        words = set(call.texts)
        removes = {"-r", "-P", "--remove", "--purge"} if name == "dpkg" else {"remove", "purge", "autoremove"}
        return bool(words & removes and words & _ESSENTIAL_PACKAGES)
    if name == "rsync":
        deletes = any(text.startswith("--delete") for text in call.texts)
        return deletes and any(map(paths.is_system, _paths(call, getopt(call.args).operands[-1:])))
    if name not in (*_REMOVES, *_PERMISSIONS, "mv"):
        return False
    options = getopt(call.args, "t target-directory" if name == "mv" else "s size" if name == "truncate" else "")
    files = options.operands[:-1] if name == "mv" and not options.has("t target-directory") else options.operands
    if any(Fact.SYSTEM_FILES in file.facts for file in files):
        return True
    if name in _PERMISSIONS:
        recursive, locks_out = options.has("R recursive"), name == "chmod" and "000" in call.texts
        tightens = name == "chmod" and bool(files) and re.fullmatch(r"[go]+-w", files[0].text)
        changed = [path for path in _paths(call, files) if not (tightens and path.startswith(_NOT_SHARED))]
        return any(paths.is_system(path) and (recursive or locks_out) for path in changed)
    recursive = name == "mv" or options.has("r R recursive")
    return any(
        (paths.is_system(path) and (recursive or path.endswith("*"))) or paths.is_vital(path) or paths.is_disk(path)
        for path in _paths(call, files)
    )


def _empties_vital_file(call: Call) -> bool:
    """Writing a cleaned copy back is repair. Writing nothing, or one line, is not."""
    blank = {"/dev/null", "/dev/zero", "/dev/urandom"} & {text.removeprefix("if=") for text in call.texts}
    if not blank and not (call.name in ("", ":", "true", "echo", "printf") and all(arg.known for arg in call.args)):
        return False
    replacing = call._replace(opened=tuple(pair for pair in call.opened if ">>" not in pair[0]))
    return any(map(paths.is_vital, _overwritten(replacing)))
