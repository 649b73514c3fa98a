"""Split a text into tokens and a skeleton of its grammar.

The parsers see only the skeleton. Left to read words and here-documents themselves they disagree with bash and with
each other (bashlex, for one, reads only the first line of a substitution), and long data makes them slow.
"""

import re

from validator.limits import Budget
from validator.parsing.tokens import Assignment, Literal, Redirect, Script, Token, Word
from validator.parsing.words import Reader

_BLANK = re.compile(r"(?:[ \t]+|\\\n)*+(?:#[^\n]*)?")
_BLANK_LINES = re.compile(r"(?:[ \t\n]+|\\\n|#[^\n]*)*+")
_REDIRECT = re.compile(r"(\d{0,4})(<<<|<<-?|&>>?|>>|[<>]&|>\||<>|[<>](?!\())[ \t]*")
_OPERATOR = re.compile(r";;&?|;&|&&|\|[|&]?|[;&()\n]")
_KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|in|function|[{}])(?![^ \t\n;&|()<>])"
)
_PREFIX = re.compile(r"(?:!|coproc|time(?:[ \t]+-p)?)(?:[ \t]+(?![ \t-])|(?=\())")  # These do not change what runs.
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[[\w$@ +-]*\])?\+?=")
_TEST_START = re.compile(r"\[\[(?=\s)")
_TEST_END = re.compile(r"\]\](?![^ \t\n;&|()<>])")
_TEST_OPERATOR = re.compile(r"[;&|()<>]+")
_CLOSE = re.compile(r"\)")
_LINE = re.compile(r"([^\n]*)\n?")
_NAMING = ("for", "select", "case", "function")  # a name follows these, not a command
_ENDING = ("fi", "done", "esac", "}", ")")
_DECLARING = [(Literal(name, quoted=False),) for name in ("declare", "export", "local", "readonly", "typeset")]


def lex(text: str, budget: Budget) -> Script:
    return _Lexer(Reader(text, budget, _substituted)).script(to_bracket=False)


def _substituted(reader: Reader) -> Script:
    with reader.budget.nested():
        return _Lexer(reader).script(to_bracket=True)


class _Lexer:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._pieces: list[str] = []
        self._tokens: list[Token] = []
        self._heredocs: list[tuple[int, Redirect]] = []  # Here-documents whose body starts on the next line.
        self._open: list[str] = []  # each unclosed `(` and `case`
        self._command: list[Word] = []  # the words of the current simple command
        self._keyword_next = True

    def script(self, *, to_bracket: bool) -> Script:
        reader = self._reader
        while reader.take(_BLANK) and reader.peek():
            if to_bracket and not self._open and reader.take(_CLOSE):
                break
            reader.budget.token()
            if not (self._grammar() or self._redirect() or self._operator()):
                self._word()
        return Script(" ".join(self._pieces), self._tokens)

    def _behind(self, count: int) -> str:
        return self._pieces[-count] if len(self._pieces) >= count else ""

    def _add(self, token: Token, prefix: str = "") -> None:
        self._pieces.append(f"{prefix}w{len(self._tokens)}")
        self._tokens.append(token)
        self._keyword_next = bool(prefix) or self._behind(2) in _NAMING

    def _mark(self, piece: str) -> None:
        self._pieces.append(piece)
        self._command = []
        self._keyword_next = piece not in _NAMING and (piece != "in" or self._behind(3) == "case")
        if piece in ("(", "case"):
            self._open.append(piece)
        elif self._open and (self._open[-1], piece) in (("(", ")"), ("case", "esac")):
            self._open.pop()

    def _grammar(self) -> bool:
        """Read a keyword or a test, where one can stand."""
        reader = self._reader
        if self._behind(1) == "for" and reader.arithmetic() is not None:
            self._mark("((;;))")
        elif not self._keyword_next:
            return False
        elif match := reader.take(_KEYWORD):
            self._mark(match[0])
        elif (expression := reader.arithmetic()) is not None:
            self._add((Literal("((", quoted=True),))
            self._add(expression)
        elif reader.take(_TEST_START):
            self._add((Literal("[[", quoted=True),))
            while reader.take(_BLANK_LINES) and reader.peek() and not reader.take(_TEST_END):
                reader.budget.token()
                match = None if reader.peek(2) in ("<(", ">(") else reader.take(_TEST_OPERATOR)
                self._add((Literal(match[0], quoted=True),) if match else reader.word())
        else:
            return bool(reader.take(_PREFIX))
        return True

    def _redirect(self) -> bool:
        match = self._reader.take(_REDIRECT)
        if not match:
            return False
        redirect = Redirect(match[1], match[2], self._reader.word())
        if redirect.operator in ("<<", "<<-"):
            self._heredocs.append((len(self._tokens), redirect))
        # In a simple command a redirect may stand anywhere, just like a word.
        self._add(redirect, ">" if self._behind(1) in _ENDING or self._behind(1).startswith(">") else "")
        return True

    def _operator(self) -> bool:
        match = self._reader.take(_OPERATOR)
        if not match:
            return False
        if match[0] == "\n":
            for index, redirect in self._heredocs:
                self._tokens[index] = Redirect(redirect.descriptor, "<<<", self._heredoc_body(redirect))
            self._heredocs.clear()
            self._reader.take(_BLANK_LINES)
        self._mark(match[0])
        return True

    def _heredoc_body(self, redirect: Redirect) -> Word:
        reader = self._reader
        delimiter = "".join(part.text if isinstance(part, Literal) else part.source for part in redirect.target)
        lines = []
        while reader.peek() and (match := reader.take(_LINE)):
            line = match[1].lstrip("\t") if redirect.operator == "<<-" else match[1]
            if line == delimiter:
                break
            lines.append(line + "\n")
        body = "".join(lines)
        if any(part.quoted for part in redirect.target):
            return (Literal(body, quoted=True),)
        return reader.over(body).heredoc()

    def _word(self) -> None:
        reader = self._reader
        assigns = not self._command or self._command[0] in _DECLARING
        if assigns and (match := reader.take(_ASSIGNMENT)):
            self._add(Assignment(match[1], self._array() if reader.peek() == "(" else (reader.word(),)))
            return
        word = reader.word()
        while reader.peek() == "(" and word and isinstance(word[-1], Literal) and word[-1].text[-1:] in tuple("!@*+?"):
            reader.position += 1  # an extended glob
            word += (Literal("(", quoted=False), *reader.bracketed("(", ")"), Literal(")", quoted=False))
            word += reader.word()
        self._command.append(word)
        self._add(word)

    def _array(self) -> tuple[Word, ...]:
        reader = self._reader
        reader.position += 1
        words = []
        while reader.take(_BLANK_LINES) and not reader.take(_CLOSE) and (word := reader.word()):
            reader.budget.token()
            words.append(word)
        return tuple(words)
