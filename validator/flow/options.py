"""Split arguments into options and operands, as getopt does."""

from collections.abc import Sequence
from typing import NamedTuple

from validator.flow.calls import Value


class Options(NamedTuple):
    given: list[tuple[str, Value]]  # each name without its dashes, and its value
    operands: list[Value]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[Value]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]


def getopt(args: Sequence[Value], valued: str = "", *, in_order: bool = False) -> Options:
    """`valued` names the options that take a value. With `in_order`, the first operand ends the options."""
    takes_value = valued.split()
    options = Options([], [])
    rest = iter(args)
    for arg in rest:
        text = arg.text
        if text == "--":
            options.operands.extend(rest)
        elif len(text) < 2 or text[0] != "-":
            options.operands.append(arg)
            if in_order:
                options.operands.extend(rest)
        elif text[1] == "-":
            name, equals, value = text[2:].partition("=")
            separate = name in takes_value and not equals
            options.given.append((name, next(rest, Value("")) if separate else arg._replace(text=value)))
        else:
            for letter in dict.fromkeys(text[1:]):
                if letter in takes_value:
                    value = text.partition(letter)[2]
                    options.given.append((letter, arg._replace(text=value) if value else next(rest, Value(""))))
                    break
                options.given.append((letter, Value("")))
    return options
