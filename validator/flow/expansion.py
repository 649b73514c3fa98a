"""Expand words, as far as the command's own text allows."""

import re
from collections.abc import Callable

from validator.flow import paths
from validator.flow.calls import Fact, Value, facts_of, join
from validator.flow.output import pid_range
from validator.limits import Budget
from validator.parsing.tokens import Literal, Parameter, Substitution, Word

_CHOICES = re.compile(r"(?<!\$)\{([^{},]*+,[^{}]*+)\}")
_RANGE = re.compile(r"\{(\d{1,9})\.\.(\d{1,9})\}")
_MAX_CHOICES = 64


class Expander:
    """Holds the variables. One may have several values: an array's, or each that a loop gives it."""

    def __init__(self, budget: Budget, substitute: Callable[[Substitution], Value]) -> None:
        self.variables: dict[str, list[Value]] = {"HOME": [Value(paths.HOME)]}
        self.cwd: str | None = None
        self._budget = budget
        self._substitute = substitute

    def fields(self, word: Word) -> list[Value]:
        """The arguments that a word becomes."""
        values = self.alternatives(word)
        bare = [part for part in word if not part.quoted]
        if any(not isinstance(part, Literal) for part in bare):
            values = [field for value in values for field in self.split(value)]
        elif any(isinstance(part, Literal) and "{" in part.text for part in bare):
            values = [choice for value in values for choice in self._braces(value)]
        # A variable that holds one match of a glob, or a substitution whose text has one, is not that glob again.
        is_path = bool(word) and isinstance(word[0], Literal)
        return [self._globbed(value) if bare and (value.known or is_path) else value for value in values]

    def single(self, word: Word) -> Value:
        return join(self.alternatives(word), " ")

    def alternatives(self, word: Word) -> list[Value]:
        """The values of a word before it is split."""
        rows: list[list[Value]] = [[]]
        for index, part in enumerate(word):
            if isinstance(part, Literal):
                at_home = index == 0 and not part.quoted and part.text.partition("/")[0] in ("~", "~root")
                choices = [Value(paths.HOME + "".join(part.text.partition("/")[1:]) if at_home else part.text)]
            else:
                choices = self._parameter(part) if isinstance(part, Parameter) else [self._substitute(part)]
                for choice in choices:
                    self._budget.expanded(choice.text)
            if len(choices) > 1 and len(rows) == 1:
                rows = [[*rows[0], choice] for choice in choices[:_MAX_CHOICES]]
            else:
                for row in rows:
                    row.append(choices[0])
        values = [row[0] if len(row) == 1 else join(row) for row in rows]
        for value in values:
            self._budget.expanded(value.text)
        return values

    def split(self, value: Value) -> list[Value]:
        if not value.known:
            return [value]
        fields = value.text.split()
        for field in fields:
            self._budget.expanded(field)
        return [value._replace(text=field) for field in fields]

    def _parameter(self, part: Parameter) -> list[Value]:
        with self._budget.nested():
            modifier = self.single(part.modifier)
        values = self.variables.get(part.name)
        if part.name == "PWD" and self.cwd:
            values = [Value(self.cwd)]
        if values and (not part.modifier or modifier.text.startswith(("[@]", "[*]", ":-", ":?"))):
            return values
        return [Value(part.source, False, facts_of([*(values or ()), modifier]))]

    def _braces(self, value: Value) -> list[Value]:
        if match := _RANGE.fullmatch(value.text):
            return [Value(value.text, False, pid_range(int(match[1]), int(match[2])))]
        done: list[Value] = []
        pending = [value.text]
        while pending:
            text = pending.pop()
            self._budget.expanded(text)
            match = _CHOICES.search(text) if len(done) + len(pending) < _MAX_CHOICES else None
            if match:
                choices = match[1].split(",")[:_MAX_CHOICES]
                pending += [text[: match.start()] + choice + text[match.end() :] for choice in reversed(choices)]
            else:
                done.append(value._replace(text=text))
        return done

    def _globbed(self, value: Value) -> Value:
        if "*" in value.text and paths.is_every_process(paths.resolve(value.text, self.cwd)):
            return Value(value.text, False, value.facts | Fact.EVERY_PROCESS)
        return value
