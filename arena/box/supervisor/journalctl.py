"""The command journalctl."""

import hashlib
import re
import signal
import warnings
from collections.abc import Callable
from fnmatch import fnmatchcase

from arena.box import limits
from arena.box.supervisor.invocation import Invocation, Options, Refusal, number
from arena.box.supervisor.journal import FILES, LAYOUTS, Entry, Journal, may_read, read_journal, unit_filter
from arena.box.supervisor.services import Services
from arena.box.supervisor.system import System
from arena.box.supervisor.times import dated, moment
from arena.box.supervisor.units import MAX_UNITS, NAME

OPTIONS = """h|help version u|unit= user-unit= t|identifier= n|lines= r|reverse g|grep= case-sensitive= S|since=
    U|until= o|output= b|boot= k|dmesg e|pager-end x|catalog q|quiet f|follow p|priority= facility= list-boots
    disk-usage no-hostname no-pager no-tail utc system a|all l|full m|merge"""
OUTPUTS = (*LAYOUTS, "cat", "json", "json-pretty")
FIELDS = ("_COMM", "_PID", "SYSLOG_PID", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "UNIT", "_HOSTNAME", "MESSAGE")
SEARCH_S = 3.0 * limits.SLOWDOWN
# Each of these takes the next word only if it fits, and otherwise this default.
_OPTIONAL = {
    "-[aeklmqrxf]*n|--lines": (r"[0-9]+|all", "10"),
    "-[aeklmqrxf]*b|--boot": (r"[-+]?[0-9]+|all|[0-9a-f]{32}", "0"),
    "--case-sensitive": (r"(?!)", "yes"),
}
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "space": r"\s", "upper": "A-Z", "lower": "a-z"}


def journalctl(call: Invocation, system: System, services: Services) -> None:
    options = Options(_with_defaults(call.arguments[1:]), OPTIONS)
    if call.describes_itself(options, f"It reads rsyslog's files in /var/log. Fields: {', '.join(FIELDS)}."):
        return
    if not may_read(system.files, call.uid):
        raise Refusal("No journal files were opened due to insufficient permissions.")
    if (layout := options.get("output", "short")) not in OUTPUTS:
        raise Refusal(f"Unknown output format '{layout}'. This stand-in knows: {', '.join(OUTPUTS)}.")
    if options.get("priority", "7") not in ("7", "debug", "0..7"):
        raise Refusal("This stand-in cannot filter by priority, as the log files keep none. Try -g 'fail|error'.")
    count = options.get("lines", "1000" if options.has("pager-end") else "10" if options.has("follow") else "all")
    if count != "all" and number(count) is None:
        raise Refusal(f"Failed to parse lines '{count}'")
    journal = read_journal(system.files)
    call.errors += journal.gaps
    if options.has("disk-usage"):
        call.lines.append(f"Archived and active journals take up {journal.disk_bytes / 2**20:.1f}M in the file system.")
        return
    if options.has("list-boots"):
        boots = _boots(journal.entries)
        rows = [
            [f"{index - len(boots):3}", name, dated(entries[0].when), dated(entries[-1].when)]
            for index, (name, entries) in enumerate(boots.items(), start=1)
        ]
        call.table(rows if options.has("quiet") else [["IDX", "BOOT ID", "FIRST ENTRY", "LAST ENTRY"], *rows])
        return
    entries = _of_boot(journal.entries, options.get("boot", "0" if options.has("dmesg") else "all"))
    for wanted in _filters(call, options, system, services, journal):
        entries = list(filter(wanted, entries))
    if options.has("grep"):
        entries = _search(entries, options)
        call.exit_code = int(not entries)
    entries = entries if count == "all" else entries[max(0, len(entries) - int(count)) :]
    with_host = not options.has("no-hostname")
    call.lines += [
        entry.formatted(layout, with_host=with_host) for entry in entries[:: -1 if options.has("reverse") else 1]
    ]
    if not entries and layout in LAYOUTS and not options.has("quiet"):
        call.lines.append("-- No entries --")
    if options.has("follow"):
        raise Refusal("This stand-in cannot follow the journal. Run it again later.")


def _with_defaults(words: list[str]) -> list[str]:
    """getopt has no options whose value may be left out."""
    filled = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        filled.append(word)
        for option, (value, default) in _OPTIONAL.items():
            if re.fullmatch(option, word) and not re.fullmatch(value, following):
                filled.append(default)
    return filled


def _boots(entries: list[Entry]) -> dict[str, list[Entry]]:
    """A boot begins with the kernel's first line."""
    boots: dict[str, list[Entry]] = {}
    current: list[Entry] = []
    for entry in entries:
        if not current or (entry.tag == "kernel" and "Linux version " in entry.message):
            current = boots.setdefault(hashlib.sha256(ascii(entry).encode()).hexdigest()[:32], [])
        current.append(entry)
    return boots


def _of_boot(entries: list[Entry], wanted: str) -> list[Entry]:
    if wanted == "all" or not entries:
        return entries
    boots = _boots(entries)
    if re.fullmatch(r"[-+]?[0-9]{1,6}", wanted) and -len(boots) < int(wanted) <= len(boots):
        wanted = list(boots)[int(wanted) - 1]
    if wanted not in boots:
        raise Refusal(f"Data from the specified boot ({wanted}) is not available: No such boot ID in journal")
    return boots[wanted]


def _filters(
    call: Invocation, options: Options, system: System, services: Services, journal: Journal
) -> list[Callable[[Entry], bool]]:
    filters: list[Callable[[Entry], bool]] = []
    bounds = {"since": float("-inf"), "until": float("inf")}
    for name in filter(options.has, bounds):
        if (when := moment(options.get(name), system.wall_clock.now())) is None:
            raise Refusal(f"Failed to parse timestamp: {options.get(name)}")
        bounds[name] = when
    if bounds["since"] > bounds["until"]:
        raise Refusal("--since= must be before --until=.")
    filters.append(lambda entry: bounds["since"] <= entry.when <= bounds["until"])
    if tags := options.all("identifier"):
        filters.append(lambda entry: entry.tag in tags)
    if options.has("dmesg"):
        filters.append(lambda entry: entry.tag == "kernel")
    if units := options.all("unit", "user-unit"):
        filters.append(_of_units(call, services, units))
    if options.has("facility"):
        filters.append(_of_facilities(call, journal, options.listed("facility")))
    matches: dict[str, list[str]] = {}
    for name, equals, value in (word.partition("=") for word in options.operands):
        if not equals or name not in FIELDS:
            raise Refusal(f"This stand-in cannot match '{name}'. It knows FIELD=VALUE for: {', '.join(FIELDS)}.")
        matches.setdefault(name, []).append(value)
    return filters + [_of_field(call, services, name, values) for name, values in matches.items()]


def _of_field(call: Invocation, services: Services, name: str, values: list[str]) -> Callable[[Entry], bool]:
    if name.endswith("UNIT"):
        is_theirs = _of_units(call, services, values)
        return lambda entry: (entry.tag == "systemd") == (name == "UNIT") and is_theirs(entry)
    if name == "_COMM":
        return lambda entry: ("cron" if entry.tag == "CRON" else entry.tag[:15]) in values
    part = {"SYSLOG_IDENTIFIER": "tag", "_HOSTNAME": "host", "MESSAGE": "message"}.get(name, "pid")
    return lambda entry: getattr(entry, part) in values


def _of_units(call: Invocation, services: Services, words: list[str]) -> Callable[[Entry], bool]:
    running = {name: each.unit for manager in services.managers() for name, each in manager.started.items()}
    names = []
    for word in words[:MAX_UNITS]:
        if re.search(r"[*?\[]", word):
            names += [name for name in sorted({*services.units.installed(), *running}) if fnmatchcase(name, word)]
        elif (real := services.units.real_name(name := word if NAME.fullmatch(word) else f"{word}.service")) != name:
            call.errors.append(f"Hint: {name} is an alias, and the journal knows only {real}.")
        else:
            names.append(name)
    return unit_filter(running.get(name) or services.units.load(name) for name in names[:MAX_UNITS])


def _of_facilities(call: Invocation, journal: Journal, names: list[str]) -> Callable[[Entry], bool]:
    if unknown := sorted({*names} - {*FILES, "authpriv"}):
        raise Refusal(f"The log files do not show the facility '{unknown[0]}', but only authpriv, {', '.join(FILES)}.")
    if ("auth" in names) != ("authpriv" in names):
        call.errors.append("Both auth and authpriv are shown, as auth.log does not tell them apart.")
    files = {FILES[name.removesuffix("priv")] for name in names}
    wanted = {entry for file in files for entry in journal.by_file.get(file, [])}
    if "cron" in names:
        wanted |= {entry for entry in journal.by_file.get("syslog", []) if entry.tag in ("CRON", "cron", "crontab")}
    return wanted.__contains__


def _search(entries: list[Entry], options: Options) -> list[Entry]:
    """A pattern can take for ever, which must cost the caller an error and not the box."""

    def give_up(*_: object) -> None:
        raise Refusal("The pattern takes too long to match. Try a simpler one.")

    text = options.get("grep")
    exact = options.get("case-sensitive", "no" if text == text.lower() else "yes") in ("yes", "true", "on", "1")
    source = re.sub(r"\[:(\w+):\]", lambda name: _CLASSES.get(name[1], name[0]), text)
    before = signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SEARCH_S)
        with warnings.catch_warnings(action="error"):
            pattern = re.compile(source, 0 if exact else re.IGNORECASE)
        return [entry for entry in entries if pattern.search(entry.message)]
    except (re.error, Warning, ValueError, OverflowError, RecursionError, ImportError, MemoryError) as error:
        raise Refusal(f'Bad pattern "{text}": {error}') from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
