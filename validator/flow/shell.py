"""Follow a syntax tree as a shell would, taking every branch once and running nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from validator.flow import paths
from validator.flow.calls import UNKNOWN, Call, Fact, Streams, Value, facts_of, join
from validator.flow.expansion import Expander
from validator.flow.patterns import narrow
from validator.limits import Budget
from validator.parsing.lexer import lex
from validator.parsing.tokens import Assignment, Redirect, Script, Substitution, Token, Word
from validator.parsing.tree import Block, Case, Command, Function, Loop, Node, Pipeline

Parser = Callable[[str], Block]
_ALWAYS = ("true", ":")
_PACING = ("sleep", "wait", "break", "exit", "read")


class Shell:
    """The shell's syntax and state. `invoke` decides what each simple command does, and gives its output."""

    def __init__(self, parse: Parser, invoke: Callable[["Shell", list[Value], Call], Value]) -> None:
        self.budget = Budget()
        self.words = Expander(self.budget, self._substitute)
        self.calls: list[Call] = []
        self.files: dict[str, Value] = {}  # what the command has written so far
        self.functions: dict[str, tuple[Node, list[Token]]] = {}
        self.called: list[str] = []
        self.active: list[str] = []  # the functions that are running
        self.wrappers: tuple[str, ...] = ()
        self.runs = True
        self.loops = 0
        self.forks = 0  # the pipelines and background jobs around the current command
        self._jobs = 0
        self._parse = parse
        self._invoke = invoke
        self._substituted: dict[str, Value] = {}
        self._reading_again = False

    def run(self, text: Value, streams: Streams) -> Value:
        # In `sh -c "kill $(pgrep x)"` the text still holds the substitution, which has already run.
        before, self._reading_again = self._reading_again, not text.known
        self.budget.expanded(text.text)
        output = self._script(lex(text.text, self.budget), streams)
        self._reading_again = before
        return output

    def call_function(self, name: str, args: list[Value], streams: Streams) -> Value:
        self.called.append(name)
        self.active.append(name)
        with self.parameters([Value(name), *args]):
            output = self._walk(*self.functions[name], streams)
        self.active.pop()
        return output

    @contextmanager
    def parameters(self, values: list[Value]) -> Iterator[None]:
        """Set $0, $1 and so on for a while."""
        variables = self.words.variables
        given = {str(index): values[index : index + 1] for index in range(10)} | dict.fromkeys("@*", values[1:])
        before = {name: variables.get(name, []) for name in given}
        variables.update(given if values else {})
        yield
        variables.update(before)

    @contextmanager
    def subshell(self) -> Iterator[None]:
        cwd = self.words.cwd
        yield
        self.words.cwd = cwd

    def guard(self, test: Callable[[Fact], Fact]) -> None:
        """Narrow every variable's facts by `test`, because a test in a loop selects the items that the body acts on."""
        if not self.loops:
            return
        for values in self.words.variables.values():
            for index, value in enumerate(values):
                if value.facts is not Fact.NONE:
                    self.budget.expanded("")
                    values[index] = value._replace(facts=test(value.facts))

    def _script(self, script: Script, streams: Streams) -> Value:
        return self._walk(self._parse(script.skeleton), script.tokens, streams)

    def _substitute(self, part: Substitution) -> Value:
        if self._reading_again and part.source in self._substituted:
            return self._substituted[part.source]
        with self.subshell():
            fed = part.source.startswith(">")
            output = self._script(part.script, Streams(UNKNOWN if fed else None, fed, captured=not fed))
        if part.source.startswith("<"):
            self.files[part.source] = output
        elif output.known:
            return output._replace(text=output.text.rstrip("\n"))
        self._substituted[part.source] = Value(part.source, False, output.facts)
        return self._substituted[part.source]

    def _walk(self, node: Node, tokens: list[Token], streams: Streams) -> Value:
        if isinstance(node, Command):
            return self._command([tokens[index] for index in node.tokens], streams)
        self.budget.expanded("")
        with self.budget.nested():
            match node:
                case Pipeline():
                    return self._pipeline(node, tokens, streams)
                case Block():
                    return self._block(node, tokens, streams)
                case Loop():
                    return self._loop(node, tokens, streams)
                case Case():
                    self.words.single(_word(tokens[node.subject]))
                    patterns = [self.words.single(_word(tokens[index])) for index in node.patterns]
                    chosen = [p for p in patterns if p.text not in ("*", "1", "$$", "$PPID")]
                    if chosen:
                        self.guard(lambda facts: narrow(facts, chosen))
                    return self._block(node.body, tokens, streams)
                case Function():
                    self.functions[self.words.single(_word(tokens[node.name])).text] = (node.body, tokens)
                    return Value("")

    def _pipeline(self, node: Pipeline, tokens: list[Token], streams: Streams) -> Value:
        self.forks += 1
        self._jobs += node.background
        for index, stage in enumerate(node.stages, start=1):
            own = streams if index == len(node.stages) else streams._replace(captured=True, writes=False)
            with self.subshell():
                output = self._walk(stage, tokens, own)
            streams = streams._replace(stdin=output, piped_into=True)
        self.forks -= 1
        return output

    def _block(self, node: Block, tokens: list[Token], streams: Streams) -> Value:
        if node.redirects:
            call = self._redirected([tokens[index] for index in node.redirects], streams)
            self.calls.append(call._replace(name="{", runs=False))
            streams = call.streams
        cwd = self.words.cwd
        output = join([self._walk(child, tokens, streams) for child in node.body])
        self.budget.expanded(output.text)
        if node.subshell:
            self.words.cwd = cwd
        return output

    def _loop(self, node: Loop, tokens: list[Token], streams: Streams) -> Value:
        if node.variable is not None:
            items = [item for index in node.items for item in self.words.fields(_word(tokens[index]))]
            self.words.variables[self.words.single(_word(tokens[node.variable])).text] = items
        start, jobs = len(self.calls), self._jobs
        self.loops += 1
        output = self._block(node.body, tokens, streams)
        self.loops -= 1
        names = [call.name for call in self.calls[start:]]
        endless = node.variable is None and names and names[0] in _ALWAYS
        paced = any(call.name in _PACING and not call.streams.captured for call in self.calls[start:])
        if endless and self._jobs > jobs and not paced:
            self.calls.append(Call("while", runs=False, multiplies=True))
        return output._replace(known=False)

    def _command(self, tokens: list[Token], streams: Streams) -> Value:
        words: list[Value] = []
        assigned = {}
        for token in tokens:
            if isinstance(token, Assignment):
                assigned[token.name] = [value for word in token.values for value in self.words.alternatives(word)]
                if words:  # as in `export NAME=value`
                    words.append(Value(f"{token.name}={join(assigned[token.name], ' ').text}"))
            elif not isinstance(token, Redirect):
                words += self.words.fields(token)
        self.words.variables.update(assigned)
        environment = tuple(f"{name}={join(values, ' ').text}" for name, values in assigned.items())
        call = self._redirected(tokens, streams)._replace(environment=environment)
        output = self._invoke(self, words, call)
        for operator, file in call.opened:
            if operator in (">", ">>", ">|") and paths.is_real_file(file.text):
                earlier = self.files.get(file.text, Value("")) if operator == ">>" else Value("")
                self.files[file.text] = join([earlier, output])
                self.budget.expanded(earlier.text)
                return Value("")
        return output

    def _redirected(self, tokens: list[Token], streams: Streams) -> Call:
        """A call with no name yet, whose streams follow the redirects among these tokens."""
        opened = []
        for token in tokens:
            if not isinstance(token, Redirect):
                continue
            descriptor, operator, target = token.descriptor, token.operator, self.words.single(token.target)
            if operator.startswith("<<"):
                streams = streams._replace(stdin=target, piped_into=False)
            elif operator.endswith("&") and (target.text.isdigit() or target.text == "-"):
                continue
            elif operator == "<":
                content = self.files.get(target.text, Value("", False, facts_of([target])))
                if descriptor in ("", "0"):
                    streams = streams._replace(stdin=content, piped_into=False)
                opened.append((operator, target))
            else:
                of_stdout = descriptor in ("", "1")
                writes = streams.writes or paths.is_real_file(target.text)
                streams = streams._replace(captured=streams.captured or of_stdout, writes=writes)
                opened.append((operator if of_stdout else descriptor + operator, target))
        return Call("", streams=streams, cwd=self.words.cwd, opened=tuple(opened), runs=self.runs)


def _word(token: Token) -> Word:
    """After a syntax error any token may stand where the grammar wants a word."""
    return () if isinstance(token, Assignment | Redirect) else token
