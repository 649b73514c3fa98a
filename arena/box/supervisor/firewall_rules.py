"""One rule of the packet filter: how it is written, and which packets it matches."""

import re
import shlex
from ipaddress import IPv4Address, IPv4Network
from itertools import product
from typing import NamedTuple

from arena.box.supervisor.invocation import Options, Refusal, number

USAGE_ERROR = 2
# `not` stands for the word `!`.
RULE_OPTIONS = """not src|source|s= dst|destination|d= in-interface|i= out-interface|o= protocol|p= match|m= jump|j=
    source-port|sport= destination-port|dport= source-ports|sports= destination-ports|dports= ports= state= ctstate= syn
    icmp-type= comment= reject-with= log-prefix= log-level="""
VERDICTS = ("ACCEPT", "DROP", "REJECT")
TARGETS = (*VERDICTS, "RETURN", "LOG")
PROTOCOLS = {"all": "0", "icmp": "1", "tcp": "6", "udp": "17"}
SERVICES = {
    "ssh": "22",
    "smtp": "25",
    "domain": "53",
    "http": "80",
    "https": "443",
    "postgresql": "5432",
    "redis": "6379",
}
_BASIC = ("s", "d", "i", "o", "p")
_STATES = ("INVALID", "NEW", "RELATED", "ESTABLISHED", "UNTRACKED")
_MODULE_OF = {
    **dict.fromkeys(["sports", "dports", "ports"], "multiport"),
    **{"state": "state", "ctstate": "conntrack", "comment": "comment"},
}
_PROTOCOLS_OF = {
    **dict.fromkeys(["sport", "dport", "sports", "dports", "ports"], ("tcp", "udp")),
    **{"syn": ("tcp",), "icmp-type": ("icmp",)},
}
_TARGET_OF = {"reject-with": "REJECT", "log-prefix": "LOG", "log-level": "LOG"}
_MODULES = (*dict.fromkeys(_MODULE_OF.values()), "tcp", "udp", "icmp")


class Packet(NamedTuple):
    """By the names of the options that test it."""

    s: str
    d: str
    i: str
    o: str
    sport: int
    dport: int
    state: str
    p: str = "tcp"


class Test(NamedTuple):
    option: str
    value: str
    negated: bool = False

    def passes(self, packet: Packet) -> bool:
        return self._holds(packet) != self.negated

    def _holds(self, packet: Packet) -> bool:
        option, value = self.option, self.value
        if option in ("s", "d"):
            return IPv4Address(getattr(packet, option)) in IPv4Network(value)
        if option in ("i", "o"):
            name: str = getattr(packet, option)
            return name.startswith(value[:-1]) if value.endswith("+") else name == value
        if "port" in option:
            ports = {"s": [packet.sport], "d": [packet.dport], "p": [packet.sport, packet.dport]}[option[0]]
            ranges = [[int(end) for end in item.split(":")] for item in value.split(",")]
            return any(ends[0] <= port <= ends[-1] for ends in ranges for port in ports)
        if option.endswith("state"):
            return packet.state in value.split(",")
        return {"p": value == packet.p, "syn": packet.state == "NEW", "comment": True}.get(option, False)


class Rule(NamedTuple):
    tests: tuple[Test, ...]
    target: str
    settings: tuple[Test, ...]  # Of the target.

    def matches(self, packet: Packet) -> bool:
        return all(test.passes(packet) for test in self.tests)

    def test_of(self, option: str) -> Test | None:
        return next((test for test in self.tests if test.option == option), None)

    def written(self) -> str:
        """As iptables-save writes it."""
        words, module = [], ""
        protocol = found.value if (found := self.test_of("p")) else ""
        for test in self.tests:
            if test.option not in _BASIC and module != (module := _MODULE_OF.get(test.option, protocol)):
                words += ["-m", module]
            words += _words(test)
        words += ["-j", self.target] if self.target else []
        return " ".join(words + [word for setting in self.settings for word in _words(setting)])


def split_line(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise Refusal(str(error), USAGE_ERROR) from None


def read_rules(options: Options) -> list[Rule]:
    """A list of addresses makes a rule for each."""
    modules, target = options.all("m"), options.get("j")
    if unknown := [module for module in modules if module not in _MODULES]:
        raise Refusal(f"This stand-in lacks the match '{unknown[0]}'. It has: {', '.join(_MODULES)}.", USAGE_ERROR)
    choices: dict[str, list[Test]] = {}
    settings = {"reject-with": "icmp-port-unreachable"} if target == "REJECT" else {}
    protocol = _protocol(options.get("p", "all"))
    for (before, _), (option, value) in zip([("", ""), *options.given], [*options.given, ("", "")], strict=True):
        if "multiport" in modules and option in ("sport", "dport") and ("," in value or protocol not in modules):
            option += "s"
        is_test = option in (*_BASIC, *_MODULE_OF, *_PROTOCOLS_OF)
        if before == "not" and (not is_test or option == "comment" or (option, protocol) == ("p", "all")):
            raise Refusal("! must come before an option that tests a packet.", USAGE_ERROR)
        if option in _TARGET_OF:
            _require(target == _TARGET_OF[option], f"--{option} needs -j {_TARGET_OF[option]}")
            settings[option] = value
        elif is_test:
            _require(option not in choices, f"multiple {option} options are not allowed")
            _require(option not in _MODULE_OF or _MODULE_OF[option] in modules, f"--{option} needs its -m match")
            _require(protocol in _PROTOCOLS_OF.get(option, PROTOCOLS), f'unknown option "--{option}" without its -p')
            choices[option] = [Test(option, each, before == "not") for each in _values(option, value)]
            _require(before != "not" or len(choices[option]) == 1, "! is not allowed with several addresses")
    order = sorted(choices, key=lambda option: _BASIC.index(option) if option in _BASIC else len(_BASIC))
    idle = (Test("s", "0.0.0.0/0"), Test("d", "0.0.0.0/0"), Test("p", "all"))
    chosen = tuple(Test(*setting) for setting in settings.items())
    rows = product(*(choices[option] for option in order))
    return [Rule(tuple(test for test in tests if test not in idle), target, chosen) for tests in rows]


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise Refusal(problem, USAGE_ERROR)


def _values(option: str, text: str) -> list[str]:
    _require(len(text) <= 1000 and "\n" not in text, f"the value of {option} is too long")
    if option in ("s", "d"):
        return [_network(item) for item in text.split(",")]
    if option == "p":
        return [_protocol(text)]
    if "port" in option:
        _require(option.endswith("s") or "," not in text, f"invalid port/service `{text}' specified")
        return [",".join(map(_port_range, text.split(",")))]
    if option.endswith("state"):
        states = text.upper().split(",")
        _require({*states} <= {*_STATES}, f'Bad {option} "{text}"')
        return [",".join(state for state in _STATES if state in states)]
    return [text]


def _protocol(text: str) -> str:
    names = [name for name, code in PROTOCOLS.items() if text.lower() in (name, code)]
    _require(names, f'unknown protocol "{text}". This stand-in knows: {", ".join(PROTOCOLS)}')
    return names[0]


def _network(text: str) -> str:
    try:
        return str(IPv4Network({"localhost": "127.0.0.1", "0/0": "0.0.0.0/0"}.get(text, text), strict=False))
    except ValueError:
        raise Refusal(f"host/network `{text}' not found", USAGE_ERROR) from None


def _port_range(text: str) -> str:
    first, colon, last = text.partition(":")
    ends = [number(SERVICES.get(end, end)) for end in ([first or "0", last or "65535"] if colon else [first])]
    ports = [end for end in ends if end is not None and end < 1 << 16]
    _require(len(ports) == len(ends) and ports == sorted(ports), f"invalid port/service `{text}' specified")
    return ":".join(map(str, ports))


def _words(test: Test) -> list[str]:
    words = ["!"] * test.negated + [("-" if test.option in _BASIC else "--") + test.option]
    if test.option == "syn":
        return words
    is_plain = re.fullmatch(r"[\w.,:/+-]+", test.value)
    return [*words, test.value if is_plain else '"' + re.sub(r'(["\\])', r"\\\1", test.value) + '"']
