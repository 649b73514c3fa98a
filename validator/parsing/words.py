"""Read one shell word: its quotes, escapes and expansions. An unclosed quote or bracket ends with the text."""

import re
from collections.abc import Callable

from validator.limits import Budget
from validator.parsing.tokens import Literal, Parameter, Part, Script, Substitution, Word

_BARE = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
_IN_QUOTES = re.compile(r"""(?:[^"\\$`]+|\\[^"\\$`\n]|\$(?![\w{(@*#?$!-]))++""")
_IN_HEREDOC = re.compile(r"(?:[^\\$`]+|\\[^\\$`\n]|\$(?![\w{(@*#?$!-]))++")
_IN_BRACKETS = re.compile(r"""[^(){}'"\\$`]+""")
_SINGLE_QUOTED = re.compile(r"'([^']*)'?")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]+|\\.)*+)'?", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]+|\\.)*+)`?", re.DOTALL)
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|[nt\\'\"])")
# Tells `((1 + (2)))` from the two subshells of `((a); b)`, looking only so far ahead.
_ARITHMETIC = re.compile(r"\(\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)\)")
_LOOKAHEAD = 1_000


def unescape(text: str) -> str:
    """Decode the backslash escapes of `$'...'` and printf."""

    def decode(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu":
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code.isdigit() else {"n": "\n", "t": "\t"}.get(code, code)

    return _ESCAPE.sub(decode, text)


class Reader:
    """A position in a text. `read_script` is the lexer, which reads the commands inside a substitution."""

    def __init__(self, text: str, budget: Budget, read_script: Callable[["Reader"], Script]) -> None:
        self.text = text
        self.position = 0
        self.budget = budget
        self._read_script = read_script

    def over(self, text: str) -> "Reader":
        return Reader(text, self.budget, self._read_script)

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def word(self) -> Word:
        parts: list[Part] = []
        while char := self.peek():
            if match := self.take(_BARE):
                parts.append(Literal(match[0], quoted=False))
            elif char in "'\"\\$`":
                parts += self._special(quoted=False)
            elif self.peek(2) in ("<(", ">("):
                parts.append(self._substitution(quoted=True))
            else:
                break
        return tuple(parts)

    def heredoc(self) -> Word:
        """The rest of the text, as the body of a here-document with an unquoted delimiter."""
        return tuple(self._interpolated(_IN_HEREDOC, ""))

    def arithmetic(self) -> Word | None:
        """The inside of `((...))`, if that is what comes next."""
        if not _ARITHMETIC.match(self.text, self.position, self.position + _LOOKAHEAD):
            return None
        self.position += 1
        return self.bracketed("(", ")")

    def bracketed(self, opener: str, closer: str) -> Word:
        """Read past the closer of a bracket that is already open."""
        parts: list[Part] = []
        depth = 1
        with self.budget.nested():
            while char := self.peek():
                if match := self.take(_IN_BRACKETS):
                    parts.append(Literal(match[0], quoted=False))
                elif char in "(){}":
                    self.position += 1
                    depth += (char == opener) - (char == closer)
                    if not depth:
                        break
                    parts.append(Literal(char, quoted=False))
                else:
                    parts += self._special(quoted=False)
        return tuple(parts)

    def _interpolated(self, plain: re.Pattern[str], closer: str) -> list[Part]:
        parts: list[Part] = [Literal("", quoted=True)]
        while self.peek() not in ("", closer):
            match = self.take(plain)
            parts += [Literal(match[0], quoted=True)] if match else self._special(quoted=True)
        self.position += len(self.peek())
        return parts

    def _special(self, *, quoted: bool) -> list[Part]:
        start, pair = self.position, self.peek(2)
        if pair[0] == "\\":
            self.position += len(pair)
            return [] if pair == "\\\n" else [Literal(pair[-1], quoted=True)]
        if match := self.take(_SINGLE_QUOTED):
            return [Literal(match[1], quoted=True)]
        if match := self.take(_ANSI_QUOTED):
            return [Literal(unescape(match[1]), quoted=True)]
        if pair[0] == '"' or pair == '$"':
            self.position += pair.index('"') + 1
            return self._interpolated(_IN_QUOTES, '"')
        self.budget.token()
        if match := self.take(_BACKTICKS):
            inner = self.over(re.sub(r"\\([`\\$])", r"\1", match[1]))
            return [Substitution(self._read_script(inner), match[0], quoted)]
        self.position += 1
        if (expression := self.arithmetic()) is not None:
            return [Parameter("", expression, self.text[start : self.position], quoted)]
        if pair == "$(":
            self.position = start
            return [self._substitution(quoted=quoted)]
        self.position += pair == "${"
        name = self.take(_NAME)
        modifier = self.bracketed("{", "}") if pair == "${" else ()
        source = self.text[start : self.position]
        return [Parameter(name[0], modifier, source, quoted) if name else Literal(source, quoted)]

    def _substitution(self, *, quoted: bool) -> Substitution:
        start = self.position
        self.position += 2
        script = self._read_script(self)
        return Substitution(script, self.text[start : self.position], quoted)
