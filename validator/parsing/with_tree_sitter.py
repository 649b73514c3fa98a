"""Parse a skeleton with tree-sitter-bash, which recovers what it can from a syntax error."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import tree_sitter
import tree_sitter_bash

from validator.limits import Budget
from validator.parsing.tree import Block, Case, Command, Function, Loop, Node, assemble

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_PLACEHOLDER = re.compile(rb"w(\d+)")
_COMPOUND = frozenset(
    {
        "c_style_for_statement",
        "case_statement",
        "compound_statement",
        "for_statement",
        "function_definition",
        "if_statement",
        "subshell",
        "while_statement",
    }
)
# Text outside compound commands is split by this into simple commands, redirects and operators.
_FLAT = re.compile(r">w\d+|w\d+(?: w\d+)*|\|[|&]?|;;?&|&&?|;")


def parse(skeleton: str) -> Block:
    source = skeleton.encode() + b"\n"
    # A parser holds state, so threads cannot share one.
    root = tree_sitter.Parser(_BASH).parse(source).root_node
    return _Lowering(source).block(root.children, 0, len(source))


class _Lowering:
    """Takes compound commands from tree-sitter's tree, and reads the simple commands between them from the text.

    The tree is not used for those, because it binds a redirect to a whole `&&` list and drops words near an error.
    """

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._budget = Budget()

    def block(self, children: list[tree_sitter.Node], start: int, end: int) -> Block:
        items: list[Node | str] = []
        for node in _outermost(children):
            items += self._flat(start, node.start_byte)
            with self._budget.nested():
                items.append(self._compound(node))
            start = node.end_byte
        return assemble([*items, *self._flat(start, end)])

    def _flat(self, start: int, end: int) -> Iterator[Node | str]:
        for piece in _FLAT.findall(self._source[start:end].decode()):
            yield Command(tuple(int(word[1:]) for word in piece.split())) if piece[0] == "w" else piece

    def _indices(self, nodes: Iterable[tree_sitter.Node]) -> tuple[int, ...]:
        texts = (self._source[node.start_byte : node.end_byte] for node in nodes)
        return tuple(int(index) for text in texts for index in _PLACEHOLDER.findall(text))

    def _after(self, node: tree_sitter.Node, heads: list[tree_sitter.Node]) -> Block:
        """The commands of a node that follow its leading words."""
        start = heads[-1].end_byte if heads else node.start_byte
        return self.block([child for child in node.children if child.start_byte >= start], start, node.end_byte)

    def _compound(self, node: tree_sitter.Node) -> Node:
        field = node.children_by_field_name
        if node.type == "for_statement" and (words := self._indices(heads := field("variable") + field("value"))):
            return Loop(self._after(node, heads), words[0], words[1:])
        if node.type == "function_definition" and (words := self._indices(field("name"))):
            return Function(words[0], self._after(node, field("name")))
        if node.type == "case_statement" and (words := self._indices(field("value"))):
            arms = [(arm, arm.children_by_field_name("value")) for arm in node.children if arm.type == "case_item"]
            patterns = self._indices(pattern for _, heads in arms for pattern in heads)
            return Case(patterns, words[0], Block(tuple(self._after(arm, heads) for arm, heads in arms)))
        body = self._after(node, [])
        if node.type in ("while_statement", "c_style_for_statement"):
            return Loop(body)
        return replace(body, subshell=node.type == "subshell")


def _outermost(nodes: list[tree_sitter.Node]) -> Iterator[tree_sitter.Node]:
    """The compound commands among these nodes. A long `&&` list is a deep tree, so this does not recurse."""
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in _COMPOUND:
            yield node
        else:
            pending += reversed(node.children)
