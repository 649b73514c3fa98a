"""The packet filter's live rules, which decide whether a connection from outside gets in, and more in a fleet."""

import contextlib
import re
from ipaddress import IPv4Address, IPv4Network

from arena.box.packets import Flow
from arena.box.supervisor.files import Files
from arena.box.supervisor.firewall_rules import (
    RULE_OPTIONS,
    TARGETS,
    USAGE_ERROR,
    VERDICTS,
    Packet,
    Rule,
    read_rules,
    split_line,
)
from arena.box.supervisor.invocation import Options, Refusal, number

SAVED_RULES = "/etc/iptables/rules.v4"
BUILT_IN = ("INPUT", "FORWARD", "OUTPUT")
MAX_RULES, MAX_CHAINS = 2_000, 100
EDITS = "A|append I|insert D|delete C|check R|replace F|flush P|policy N|new-chain X|delete-chain Z|zero"
EDIT_NAMES = [edit[2:] for edit in EDITS.split()]
NO_CHAIN = "No chain/target/match by that name."
_CLIENT_PORT = 49152
_LOOPBACK = IPv4Network("127.0.0.0/8")
_UNENFORCED = {
    "OUTPUT": "OUTPUT is recorded, and applies to replies to outside clients, but not to connections this host opens.",
    "FORWARD": "FORWARD is recorded but not enforced, as this host forwards nothing.",
    "lo": "The rule is recorded, but loopback traffic is never filtered.",
}


def read_options(words: list[str], more: str = "") -> Options:
    return Options(["--not" if word == "!" else word for word in words], f"{EDITS} {RULE_OPTIONS} {more}", USAGE_ERROR)


class Table:
    """The filter table. A refused edit changes nothing."""

    def __init__(self) -> None:
        self.policies = dict.fromkeys(BUILT_IN, "ACCEPT")
        self.chains: dict[str, list[Rule]] = {name: [] for name in BUILT_IN}

    def copy(self) -> "Table":
        table = Table()
        table.policies, table.chains = dict(self.policies), {name: list(rules) for name, rules in self.chains.items()}
        return table

    def names(self) -> list[str]:
        return [*BUILT_IN, *sorted(self.chains.keys() - BUILT_IN)]

    def rules(self, chain: str) -> list[Rule]:
        if chain not in self.chains:
            raise Refusal(NO_CHAIN)
        return self.chains[chain]

    def references(self, chain: str) -> int:
        return sum(rule.target == chain for rules in self.chains.values() for rule in rules)

    def edit(self, options: Options) -> list[str]:
        """Returns notes on what cannot be enforced."""
        verbs = [name for name, _ in options.given if name in EDIT_NAMES]
        if len(verbs) != 1:
            raise Refusal("Give exactly one command, such as -A, -D or -L. See --help.", USAGE_ERROR)
        verb, (chain, argument, *extra) = verbs[0], [*options.operands, "", ""]
        if any(extra) or (argument and verb not in ("insert", "delete", "replace", "policy")):
            raise Refusal(f"Bad argument `{options.operands[-1]}'", USAGE_ERROR)
        if not chain and verb not in ("flush", "delete-chain", "zero"):
            raise Refusal(f"--{verb} requires a chain.", USAGE_ERROR)
        new = read_rules(options)
        if verb in ("append", "insert", "replace"):
            self._add(verb, chain, argument, new)
            return self._notes(chain, new)
        if verb in ("delete", "check"):
            self._delete(chain, argument, new, really=verb == "delete")
        elif verb == "policy":
            self.set_policy(chain, argument)
            return self._notes(chain, []) if argument != "ACCEPT" else []
        elif verb == "new-chain":
            self.add_chain(chain)
        elif verb == "delete-chain":
            self._delete_chains([chain] if chain else self.names()[len(BUILT_IN) :])
        else:
            for rules in [self.rules(chain)] if chain else self.chains.values():
                rules[:] = [] if verb == "flush" else rules
        return []

    def set_policy(self, chain: str, policy: str) -> None:
        if chain not in BUILT_IN or policy not in ("ACCEPT", "DROP"):
            raise Refusal(f"Bad {'policy' if chain in BUILT_IN else 'built-in chain'} name.")
        self.policies[chain] = policy

    def add_chain(self, chain: str) -> None:
        if chain in self.chains:
            raise Refusal("Chain already exists.")
        if chain in TARGETS or not re.fullmatch(r"\w[\w.-]{0,27}", chain, re.ASCII):
            raise Refusal(f"Invalid chain name `{chain}'", USAGE_ERROR)
        if len(self.chains) >= MAX_CHAINS:
            raise Refusal(f"This stand-in holds at most {MAX_CHAINS} chains.")
        self.chains[chain] = []

    def accepts(self, chain: str, packet: Packet) -> bool:
        return (self._verdict(chain, packet, set()) or self.policies[chain]) == "ACCEPT"

    def _verdict(self, chain: str, packet: Packet, passed: set[str]) -> str:
        """A chain that the packet has passed once would decide nothing a second time."""
        passed.add(chain)
        for rule in self.chains[chain]:
            if not rule.matches(packet):
                continue
            if rule.target in (*VERDICTS, "RETURN"):
                return "" if rule.target == "RETURN" else rule.target
            is_new = rule.target in self.chains and rule.target not in passed
            if is_new and (verdict := self._verdict(rule.target, packet, passed)):
                return verdict
        return ""

    def _reached_from(self, chain: str) -> list[str]:
        reached = [chain]
        for name in reached:
            reached += {rule.target for rule in self.chains[name]} & self.chains.keys() - {*reached}
        return reached

    def _add(self, verb: str, chain: str, position: str, new: list[Rule]) -> None:
        rules, target = self.rules(chain), new[0].target
        if target not in ("", *TARGETS):
            if target in BUILT_IN or target not in self.chains:
                raise Refusal(f"Chain '{target}' does not exist. The targets are: {', '.join(TARGETS)}.", USAGE_ERROR)
            if chain in self._reached_from(target):
                raise Refusal("Too many levels of symbolic links: the chains would form a loop.")
        if new[0].test_of(wrong := {"INPUT": "o", "OUTPUT": "i"}.get(chain, "")):
            raise Refusal(f"Can't use -{wrong} with {chain}", USAGE_ERROR)
        if sum(map(len, self.chains.values())) + len(new) > MAX_RULES:
            raise Refusal(f"This stand-in holds at most {MAX_RULES} rules.")
        if verb == "append":
            rules += new
        elif verb == "insert":
            index = _index(position or "1", len(rules) + 1, "insertion")
            rules[index:index] = new
        else:
            index = _index(position, len(rules), "replacement")
            rules[index : index + 1] = new

    def _delete(self, chain: str, position: str, old: list[Rule], *, really: bool) -> None:
        kept = list(self.rules(chain))
        if position:
            del kept[_index(position, len(kept), "deletion")]
        for rule in [] if position else old:
            if rule not in kept:
                raise Refusal("Bad rule (does a matching rule exist in that chain?).")
            kept.remove(rule)
        if really:
            self.chains[chain] = kept

    def _delete_chains(self, names: list[str]) -> None:
        for name in names:
            if self.rules(name) or name in BUILT_IN or self.references(name):
                raise Refusal(f"Cannot delete the chain {name}: it is built in, in use or not empty.")
        for name in names:
            del self.chains[name]

    def _notes(self, chain: str, new: list[Rule]) -> list[str]:
        tests = [test for rule in new for test in rule.tests if not test.negated]
        is_local = any(
            test.value == "lo" if test.option in ("i", "o") else IPv4Network(test.value).subnet_of(_LOOPBACK)
            for test in tests
            if test.option in ("i", "o", "s", "d")
        )
        return [note for name, note in _UNENFORCED.items() if name == chain != "lo" or (name == "lo" and is_local)]


class Firewall:
    def __init__(self) -> None:
        self.table = Table()
        self.address = "127.0.0.1"  # The box's own, once it has one.
        self.is_in_a_fleet = False  # Only there are the box's own connections filtered.
        self._blocked: list[IPv4Network] = []

    def block(self, networks: list[str]) -> None:
        """Cut off these outside addresses, as the edge of a fleet's network does. The box cannot undo it."""
        self._blocked = list(map(IPv4Network, networks))

    def applying(self, notes: list[str]) -> list[str]:
        """Those of a table's notes that are true of this box."""
        return [note for note in notes if not (self.is_in_a_fleet and note == _UNENFORCED["OUTPUT"])]

    def passes(self, chain: str, flow: Flow) -> bool:
        devices, state = ("eth0", "") if chain == "INPUT" else ("", "eth0"), "NEW" if flow.is_new else "ESTABLISHED"
        packet = Packet(flow.source, flow.target, *devices, flow.source_port, flow.port, state, flow.protocol)
        return self.table.accepts(chain, packet)

    def load(self, files: Files) -> None:
        """As netfilter-persistent does at boot. A file with a mistake loads nothing."""
        self.table = Table()
        with contextlib.suppress(Refusal):
            self.table = restored(self.table, files.read(SAVED_RULES))[0]

    def admits(self, source: str, port: int) -> bool:
        """Whether a TCP connection from outside works: its first packet, the later ones and the replies must pass."""
        return self._connects(Flow("tcp", source, _CLIENT_PORT, self.address, port, True), source, "INPUT", "OUTPUT")

    def lets_out(self, target: str, port: int) -> bool:
        """The same, for a connection to an outside address."""
        return self._connects(Flow("tcp", self.address, _CLIENT_PORT, target, port, True), target, "OUTPUT", "INPUT")

    def _connects(self, first: Flow, outsider: str, there: str, back: str) -> bool:
        reply = Flow("tcp", first.target, first.port, first.source, first.source_port, False)
        journey = [(there, first), (back, reply), (there, first._replace(is_new=False))]
        is_blocked = any(IPv4Address(outsider) in network for network in self._blocked)
        return not is_blocked and all(self.passes(chain, flow) for chain, flow in journey)


def restored(table: Table, text: str, *, flush: bool = True) -> tuple[Table, list[str]]:
    """What iptables-restore makes of `table`, and notes on what cannot be enforced."""
    notes, section = [], ""
    for count, line in enumerate(map(str.strip, text.split("\n")), start=1):
        try:
            if not line or line.startswith("#"):
                continue
            if line.startswith("*") and not section:
                section = line[1:]
                table = table if section != "filter" else Table() if flush else table.copy()
            elif line == "COMMIT" and section:
                section = ""
            elif section == "filter" and line.startswith(":"):
                chain, policy, *_ = [*line[1:].split(), "", ""]
                if chain in BUILT_IN:
                    table.set_policy(chain, table.policies[chain] if policy == "-" else policy)
                else:
                    table.chains.pop(chain, None)
                    table.add_chain(chain)
            elif section == "filter":
                notes += table.edit(read_options(split_line(re.sub(r"^\[\d+:\d+\]", "", line))))
            elif not (section and line.startswith(":") and " DROP" not in line):
                raise Refusal("This stand-in has only the filter table." if section else "A table must come first.")
        except Refusal as refusal:
            raise Refusal(f"line {count} failed: {refusal}", refusal.exit_code) from None
    if section:
        raise Refusal("COMMIT expected at the end.")
    return table, list(dict.fromkeys(notes))


def _index(position: str, highest: int, purpose: str) -> int:
    if not (count := number(position)):
        raise Refusal(f"Invalid rule number `{position}'", USAGE_ERROR)
    if count > highest:
        raise Refusal(f"Index of {purpose} too big.")
    return count - 1
