"""Programs that wait for a person at a terminal."""

import re

from validator.flow.calls import Call
from validator.flow.inline import INTERPRETER
from validator.flow.options import getopt
from validator.flow.wrappers import SHELLS

_EDIT = "Read with cat, and edit with sed -i or a here-document."
_READ = "Use cat, head, tail or grep."
_LOOK = "Use ps aux, ss -tunap or top -bn1."
_RUN = "Run the command directly, with & to put it in the background."
_ALWAYS = {
    **dict.fromkeys(["nano", "pico", "joe", "mcedit", "micro", "editor", "sensible-editor", "hexedit"], _EDIT),
    **dict.fromkeys(["sudoedit", "vipw", "vigr", "vimdiff", "vimtutor"], _EDIT),
    **dict.fromkeys(["htop", "btop", "atop", "glances", "nmon", "iftop", "nethogs", "iptraf-ng", "nload"], _LOOK),
    **dict.fromkeys(["mc", "ranger", "ncdu", "nnn"], "Use ls, find or du."),
    "watch": "Run the command once, and again in a later step.",
    "login": "Use su USER -c COMMAND.",
}
# Programs that are interactive without one of these options, and what to do instead.
_UNLESS = {
    "top": ("b batch batch-mode h v", _LOOK),
    "iotop": ("b batch", "Use iotop -bn1."),
    "emacs": ("batch script", _EDIT),
    "visudo": ("c check", "Edit the file with sed -i, then check it with visudo -c."),
    "screen": ("l d X v wipe list", _RUN),
    "passwd": (
        "l u d e S x n w i stdin lock unlock delete expire status maxdays mindays warndays inactive",
        "Use passwd -l USER, or chpasswd.",
    ),
    "gdb": ("batch", "Use gdb -batch -ex COMMAND."),
    "mysql": ("e execute", "Give the query with -e."),
    "mariadb": ("e execute", "Give the query with -e."),
    "psql": ("c f l command file list", "Give the query with -c."),
    "su": ("c command", "Use su USER -c COMMAND."),
    "script": ("c command", _RUN),
    "fdisk": ("l list", "Use fdisk -l."),
}
_READ_STDIN = ("passwd", "gdb", "mysql", "mariadb", "psql", "su")
_PAGERS = ("less", "more", "most", "pager", "zless", "zmore", "man", "info")
_VIS = ("vi", "vim", "nvim", "view", "vim.tiny", "vim.basic", "ex")
# With fewer operands than this, each of these programs opens a prompt.
_PROMPTS = {"sqlite3": 2, "ssh": 2, "ed": 2, "telnet": 3, "ftp": 3, "sftp": 3, "irb": 1, "ipython": 1, "bc": 1}
_SSH_VALUED = "b c D E e F i J L l m O o p R S W w"
_SCRIPTED_EDITOR = re.compile(r"(EDITOR|VISUAL)=(sed|tee|cat|true)\b")
_NO_PAGER = re.compile(r"(MAN)?PAGER=(\S*/)?(cat|head|col)\b")


def objection(call: Call) -> str | None:
    advice = _advice(call)
    if not advice or {"--help", "--version", "-V"} & set(call.texts) or call.texts == ["-h"]:
        return None
    return f"{call.name} would wait for a person at a terminal. {advice}"


def _advice(call: Call) -> str | None:
    name, texts, fed = call.name, call.texts, call.streams.stdin is not None
    if name in _ALWAYS:
        return _ALWAYS[name]
    if name in ("crontab", "visudo") and any(map(_SCRIPTED_EDITOR.match, call.environment)):
        return None
    if name in _UNLESS:
        batch, advice = _UNLESS[name]
        scripted = getopt(call.args).has(batch) or "-batch" in texts or (fed and name in _READ_STDIN)
        return None if scripted else advice
    if name in _PAGERS:
        prints = name == "man" and getopt(call.args).has("k f w P apropos whatis where path pager")
        unpaged = name in ("man", "info") and any(map(_NO_PAGER.match, call.environment))
        if call.streams.captured or prints or unpaged:
            return None
        return "Pipe it into cat or head, or use --help." if name in ("man", "info") else _READ
    if name in _VIS:
        quits = any(re.search(r"(^|[+:| ])(w?qa?|x|quit)!?$", text) for text in texts)
        silent = bool({"-es", "-Es", "-s"} & set(texts)) or name == "ex"
        return None if (quits and any(t.startswith(("-c", "+")) for t in texts)) or (silent and fed) else _EDIT
    if name == "crontab" and getopt(call.args, "u").has("e"):
        return "Use crontab -l | grep -v PATTERN | crontab -."
    if name == "systemctl" and "edit" in texts and "--stdin" not in texts:
        return _EDIT
    if name == "tmux":
        return (
            _RUN if "-d" not in texts and re.match(r"$|(a|at|attach\S*|new|new-session)\b", " ".join(texts)) else None
        )
    if name == "sudo" and getopt(call.args, "u g").has("e edit"):
        return _EDIT
    return None if fed else _prompt(call)


def _prompt(call: Call) -> str | None:
    """Shells and interpreters that were given nothing to run."""
    name = call.name
    if name == "sudo" and getopt(call.args, "u g").has("i s login shell"):
        return "You are root already. Run the command directly."
    if name in SHELLS or INTERPRETER.fullmatch(name):
        options = getopt(call.args, "c m", in_order=True)
        idle = not options.operands and not options.has("c m v e r") and not (name == "php" and options.has("i ini"))
        if idle or (name.startswith("python") and options.has("i")):
            return "Give it a script, a -c or -e argument, or a here-document."
    if name in _PROMPTS:
        options = getopt(call.args, _SSH_VALUED if name == "ssh" else "", in_order=True)
        if len(options.operands) < _PROMPTS[name] and not options.has("N T n f G O Q b c"):
            return "Give it its commands as arguments or on standard input."
    return None
