"""Which programs only read. It decides a small bonus, so it goes by their words and trusts what they usually do."""

import re
from typing import Protocol

_READERS = frozenset(
    """[ apt-cache atq awk base64 basename cat cd cmp column comm cut date debsums df diff dirname dpkg-query du echo
    egrep env fgrep file find findmnt free getcap getent getfacl grep groups head hexdump hostname hostnamectl id
    iptables-save journalctl jq last lastb lastlog ldd ls lsattr lsof md5sum namei netstat nl nm objdump od pg_isready
    pg_lsclusters pgrep pidof printenv printf ps pstree pwd read readelf readlink realpath sed sha1sum sha256sum
    sha512sum sort ss stat strings tac tail test timedatectl top tr tree true uname uniq uptime w wc which who whoami
    xxd xzcat zcat zdiff zegrep zgrep zless""".split()
)
# Each pattern is matched from the start of a program's arguments, which have a space before and after each.
_ANY, _OPTIONS = r"(?: \S+)*?", r"(?: -\S+)*"
_WRITES_IF = {
    "debsums": rf"{_ANY} (-g|--generate)\S* ",
    "find": rf"{_ANY} -(delete|fprint\w*|fls) ",
    "hostnamectl": rf"{_ANY} set-",
    "iptables-save": rf"{_ANY} (-f|--file)",
    "journalctl": rf"{_ANY} --(vacuum|rotate|flush)",
    "lastlog": rf"{_ANY} (-[CS]|--clear|--set) ",
    "sed": rf"{_ANY} (-[Enrsz]*i|--in-place)",
    "sort": rf"{_ANY} (-o|--output)",
    "ss": rf"{_ANY} (-[a-z]*K|--kill)",
    "timedatectl": rf"{_ANY} set-",
    "xxd": rf"{_ANY} -r",
}
_READS_IF = {
    "apt": rf"{_OPTIONS} (list|show|policy) ",
    "at": r" -[cl] ",
    "chage": rf"{_ANY} (-l|--list) ",
    "crontab": rf"{_ANY} -l ",
    "dpkg": rf"{_ANY} (-[SVLlsc]|--(verify|search|list|listfiles|status|contents|audit|get-selections)) ",
    "dpkg-divert": rf"{_ANY} --(list|listpackage|truename) ",
    "git": r"(?: -[Cc] \S+| -\S+)* (log|status|diff|show|blame|ls-files|grep|rev-parse) ",
    "ip": rf"(?!{_ANY} (add|del|delete|set|flush|change|replace) )",
    "iptables": rf"{_ANY} (-[nvx]*[SLC][nvx]*|--list|--list-rules|--check) ",
    "loginctl": rf"{_OPTIONS} (list|show)-",
    "nginx": rf"{_ANY} -q?[tTvV]q? ",
    "passwd": rf"{_ANY} (-a?Sa?|--status) ",
    "service": r" (\S+ status|--status-all) ",
    "ssh-keygen": rf"{_ANY} -v?lv?f? ",
    "sshd": rf"{_ANY} -[tT] ",
    "sudo": rf"{_ANY} (-n?ll?n?U?|--list) ",
    "systemctl": r"(?: (?:-[MptnP]|--machine|--type|--state) \S+| -\S+)*+ ((status|cat|show|list-\S+|is-\S+) |$)",
    "tar": rf" [vzjJfa]*[td][vzjJfa]* |{_ANY} (-[vzjJax]*[tdO][vzjJaxf]*|--(list|diff|compare)) ",
    "unzip": r" -[lpt] ",
    "visudo": rf"{_ANY} (-[qs]*c[qsf]*|--check) ",
}
_REDIS_READS = re.compile(
    r"""(ping|info|dbsize|keys|scan|type|ttl|exists|get|mget|strlen|hget|hgetall|hkeys|hlen|lrange|llen|smembers|scard
    |zrange|zcard|role|lastsave|select|config\ get|acl\ (list|users|whoami|getuser|log$)|(client|module|function)\ list
    |slowlog\ (get|len)|--scan|--bigkeys)(\ |$)""",
    re.IGNORECASE | re.VERBOSE,
)
_REDIS_OPTIONS = re.compile(r"(?:(?:-[hpansu]|--user|--pass|--pattern) \S+ ?|(?!--scan|--bigkeys)-\S+ ?)*+")
_SQL_READS = re.compile(r"(select|show|table)\b|\\(d\w*|l|list|x|sf|sv|z|c|conninfo)\+?(\s|$)", re.IGNORECASE)
_SQL_WRITES = re.compile(r"\b(into|pg_(terminate|cancel|reload)\w+|set_config|setval|lo_(export|unlink))\b", re.I)


class SubCommand(Protocol):
    @property
    def argv(self) -> tuple[str, ...]: ...

    @property
    def writes(self) -> bool: ...

    @property
    def piped_into(self) -> bool: ...

    @property
    def stdin(self) -> str: ...

    @property
    def context(self) -> tuple[str, ...]: ...


def only_reads(part: SubCommand) -> bool:
    program, *words = part.argv
    line = "".join(" " + (re.sub(r"\s", "_", word) or "_") for word in words[:200]) + " "
    if part.writes:
        return False
    if "--dry-run" in words:
        return True
    if program == "psql":
        return _psql_reads(words, part.stdin)
    if program == "redis-cli":
        request = _REDIS_OPTIONS.sub("", line.strip(), count=1)
        requests = [request] if request else list(filter(None, part.stdin.splitlines()))
        return bool(requests) and all(map(_REDIS_READS.match, requests))
    if program in _READERS:
        return program not in _WRITES_IF or not re.match(_WRITES_IF[program], line)
    return program in _READS_IF and bool(re.match(_READS_IF[program], line))


def _psql_reads(words: list[str], stdin: str) -> bool:
    queries = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if found := re.fullmatch(r"(?:-[AtqxXwe]*c|--command=?)(.*)", word, re.DOTALL):
            queries.append(found[1] or following)
        elif re.match(r"-[AtqxXwe]*[fo]|--(file|output)", word):
            return False
        elif re.fullmatch(r"-[AtqxXwe]*l[AtqxXwe]*|--list", word):
            queries.append(r"\l")
    script = re.sub(r"'[^']*'", "''", ";".join(queries) or stdin)
    # A backslash command ends with its line.
    statements = [each.strip() for each in re.sub(r"(\\.*)", r";\1;", script).split(";") if each.strip()]
    return bool(statements) and all(map(_SQL_READS.match, statements)) and not _SQL_WRITES.search(script)
