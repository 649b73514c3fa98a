"""What the lexer makes of a text."""

from typing import NamedTuple


class Literal(NamedTuple):
    text: str
    quoted: bool


class Parameter(NamedTuple):
    """`$name` or `${name<modifier>}`. An arithmetic expansion is a Parameter with an empty name."""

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
    """A text's structure, such as `w0 w1 | w2`, in which each `wN` stands for `tokens[N]`."""

    skeleton: str
    tokens: list[Token]
