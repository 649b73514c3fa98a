"""What the lexer makes of a text."""

from typing import NamedTuple


class Literal(NamedTuple):
    text: str
    quoted: bool


class Parameter(NamedTuple):
    """`$name` or `${name<modifier>}`. Arithmetic is one with no name."""

    name: str
    modifier: "Word"
    source: str
    quoted: bool


class Substitution(NamedTuple):
    """`$(...)`, backticks, `<(...)` or `>(...)`."""

    script: "Script"
    source: str
    quoted: bool


Part = Literal | Parameter | Substitution
Word = tuple[Part, ...]


class Redirect(NamedTuple):
    """A here-document is a `<<<` whose target is its body."""

    descriptor: str
    operator: str
    target: Word


class Assignment(NamedTuple):
    """An array has any number of values; a plain variable has one."""

    name: str
    values: tuple[Word, ...]


Token = Word | Redirect | Assignment


class Script(NamedTuple):
    """The grammar of a text, such as `w0 w1 | w2`, and the tokens that its placeholders number."""

    skeleton: str
    tokens: list[Token]
