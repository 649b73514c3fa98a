"""Every call that a command would make, including those inside wrappers, functions and nested scripts."""

from validator.flow import find, inline, paths
from validator.flow.calls import UNKNOWN, Call, Fact, Streams, Value, facts_of
from validator.flow.filters import AWKS, FILTERS, GREPS, TESTS
from validator.flow.options import getopt
from validator.flow.output import output
from validator.flow.patterns import narrow
from validator.flow.shell import Parser, Shell
from validator.flow.wrappers import ASSIGNMENT, Fanout, wrapped_command, wrapped_script, xargs_command
from validator.parsing.parse import parse

_ITEM = "_item"  # the variable that stands for a placeholder such as {} inside a nested script
_WRAPPER_WORDS = 6  # enough to hold the name of a user


def trace(command: str, parser: Parser = parse) -> list[Call]:
    """Raises LimitError."""
    shell = Shell(parser, _invoke)
    shell.run(Value(command), Streams())
    # The shell persists, so a later step can call a function that is only defined here. Judge those too.
    shell.runs = False
    for name in list(shell.functions):
        if name not in shell.called:
            shell.call_function(name, [], Streams())
    return shell.calls


def _invoke(shell: Shell, words: list[Value], call: Call) -> Value:
    if not words:
        shell.calls.append(call._replace(runs=False))
        return (call.streams.stdin if call.opened else None) or Value("")  # as in `$(< file)`
    program = words[0]
    name = program.text.rpartition("/")[2] if "(" not in program.text else program.text
    call = call._replace(name=name or program.text, args=tuple(words[1:]))
    if program.text in shell.functions and program.text not in shell.active:
        shell.calls.append(call._replace(name="{", args=(), runs=False))
        return shell.call_function(program.text, words[1:], call.streams)
    with shell.budget.nested():
        call = call._replace(wrappers=shell.wrappers)
        shell.wrappers += tuple(word.text for word in words[:_WRAPPER_WORDS])
        result, shell.wrappers = _see_through(shell, program, call), call.wrappers
        if result is not None:
            return result
        code = inline.program(call)
        multiplies = (program.text in shell.active and shell.forks > 0) or inline.forks_for_ever(code)
        shell.calls.append(call._replace(runs=call.runs and name not in ("[[", "(("), multiplies=multiplies))
        result = output(call, shell.files)
        _follow_code(shell, code, result.facts if name in AWKS else Fact.NONE)
        _apply(shell, call, result)
        return result


def _see_through(shell: Shell, program: Value, call: Call) -> Value | None:
    """The output of what a wrapper runs. None if this is no wrapper."""
    script = wrapped_script(call, shell.files)
    if "/" in program.text and (text := shell.files.get(program.text)) and text.known:
        script = text, [program, *call.args]
    if script:
        text, parameters = script
        shell.calls.append(call._replace(name="{", args=(), runs=False))
        streams = Streams(UNKNOWN, False, *call.streams[2:]) if text is call.streams.stdin else call.streams
        if Fact.KILL_LINES in text.facts:
            return _invoke(shell, [Value("kill"), Value("", False, text.facts)], call)
        if call.name in ("eval", "source", "."):
            return shell.run(text, streams)
        with shell.subshell(), shell.parameters(parameters):
            return shell.run(text, streams)
    if words := wrapped_command(call):
        count = next(index for index, word in enumerate(words) if not ASSIGNMENT.match(word.text))
        environment = (*call.environment, *(word.text for word in words[:count]))
        return _invoke(shell, words[count:], call._replace(environment=environment))
    if fanout := xargs_command(call):
        lists = getopt(call.args, "a arg-file", in_order=True).values("a arg-file")
        items = shell.files.get(lists[0].text) if lists else call.streams.stdin
        return _fan_out(shell, fanout, items or UNKNOWN, call)
    return None


def _fan_out(shell: Shell, fanout: Fanout, items: Value, call: Call) -> Value:
    values = shell.words.split(items) if items.known else [Value("", False, items.facts)]
    words = [*fanout.words, *values]
    if mark := fanout.placeholder:
        shell.words.variables[_ITEM] = values if items.known else [Value(mark, False, items.facts)]
        words = []
        for before, word in zip([UNKNOWN, *fanout.words], fanout.words, strict=False):
            if mark not in word.text:
                words.append(word)
            elif before.text.startswith("-") and before.text.endswith("c"):
                words.append(word._replace(text=word.text.replace(mark, f"${{{_ITEM}}}")))
            else:
                for item in shell.words.variables[_ITEM]:
                    shell.budget.expanded(word.text + item.text * min(word.text.count(mark), 16))
                    words.append(item._replace(text=word.text.replace(mark, item.text, 16)))
    shell.loops += 1
    result = _invoke(shell, words, call._replace(streams=call.streams._replace(stdin=UNKNOWN)))
    shell.loops -= 1
    return result._replace(known=False)


def _follow_code(shell: Shell, code: str, facts: Fact) -> None:
    """Judge what a one-liner would run. `facts` describe the lines that it builds its commands from."""
    if not code:
        return
    runs, shell.runs = shell.runs, False
    for command in inline.equivalents(code):
        if Fact.KILL_LINES in facts:
            shell.calls.append(Call("kill", (Value("", False, facts),), runs=False))
        with shell.subshell():
            shell.run(command, Streams(UNKNOWN, captured=True))
    shell.runs = runs


def _apply(shell: Shell, call: Call, result: Value) -> None:
    """Record what a call changes for later ones, such as the folder, variables and files."""
    name, variables = call.name, shell.words.variables
    if name in ("cd", "pushd", "popd"):
        target = (getopt(call.args).operands or [Value(paths.HOME)])[0]
        known = target.known and target.text != "-" and name != "popd"
        shell.words.cwd = (paths.resolve(target.text, call.cwd) or None) if known else None
    elif name in ("read", "mapfile", "readarray"):
        options = getopt(call.args, "a d n N p u")
        for variable in options.operands + options.values("a") or [Value("REPLY")]:
            variables[variable.text] = [Value(f"${variable.text}", False, facts_of([call.streams.stdin]))]
    elif name == "tee":
        shell.files.update((file.text, result) for file in getopt(call.args).operands)
    elif name in TESTS or name in GREPS or (name in AWKS and any("exit" in text for text in call.texts)):
        shell.guard(lambda facts: FILTERS[name](call, facts))
    elif name in ("cmp", "diff"):
        shell.guard(lambda facts: narrow(facts, []))
    elif name == "continue" and len(shell.calls) > 1 and (test := shell.calls[-2]).name in TESTS:
        # Skipping what differs from a value picks what equals it.
        equal = tuple(Value("=") if arg.text in ("!=", "-ne") else arg for arg in test.args)
        shell.guard(lambda facts: FILTERS[test.name](test._replace(args=equal), facts))
    elif name == "find":
        search = find.search(call)
        for words in filter(None, search.commands):
            _fan_out(shell, Fanout(words, "{}"), Value("", False, search.facts), call._replace(opened=()))
