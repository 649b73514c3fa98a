"""A person's play of an episode. Each command that they give to bash is a step, and so is each tool that they call."""

import contextlib
import json
import queue
import re
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

import yaml

from arena.box.escapes import RESTORE
from arena.box.terminal import Terminal
from arena.episode import ENDED, Episode
from arena.errors import BadInput, BoxError
from arena.text import printable
from arena.tools import Finish
from arena.typed import action_of
from arena.wire import FINISH, MAX_TIMEOUT_S, Action, Observation

T = TypeVar("T")
HINT = "hint"
LEAVING = ("exit", "logout")
CHARS_PER_S = 1_000_000  # A browser keeps up with this, so Ctrl-C takes effect at once.
STILL_RUNNING = "A command is still running in the terminal. Leave it first, as with exit, q or Ctrl-C."
DIM, RED, YELLOW = 90, 91, 93
_PASTED_CALL = re.compile(r"\x1b\[200~\s*(\w+) +\{[^\x1b]*\}\s*\x1b\[201~")


class Display(Protocol):
    """Each is called in one of the session's threads."""

    def show(self, text: str) -> None:
        """For a terminal, with no code that acts outside its screen."""

    def refresh(self) -> None:
        """A step has begun or ended, or a hint has been given."""

    def confirm_finish(self) -> None:
        """The person has typed something that would end the episode, perhaps without meaning to."""


class Session:
    def __init__(self, episode: Episode, display: Display, *, has_forms: bool = False) -> None:
        """With `has_forms`, tools are also called from outside the terminal, and their results are shown there."""
        self._episode, self._display = episode, display
        self.running: str | None = None
        self.hints: list[str] = []
        self.reports = episode.reports()
        self._has_shell = episode.observation.shell
        self._tools = {tool.name for tool in episode.observation.tools}
        self._uses_forms = has_forms and self._tools != {Finish.tool_name()}
        self._errands: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._is_over, self._ending = not self._has_shell, threading.Lock()

    def play(self) -> None:
        """Return once the episode has ended or is closed."""
        episode = self._episode
        if self._has_shell:
            threading.Thread(target=self._show_output, name="terminal", daemon=True).start()
        try:
            while self._has_shell and not episode.closed:
                self._run_errands()
                if (command := episode.at_terminal(Terminal.await_command, self._prompt())) is not None:
                    self._take(command)
        except BoxError:
            with contextlib.suppress(BadInput):  # It was closed. Otherwise the last step finds out whose fault this is.
                episode.settle()
        finally:
            with self._ending:
                self._is_over = True
            self._run_errands()
            self._display.refresh()

    def type(self, keys: str) -> None:
        self._tell(Terminal.type, _PASTED_CALL.sub(self._on_one_line, keys))

    def resize(self, columns: int, rows: int) -> None:
        self._tell(Terminal.resize, columns, rows)

    def kill(self) -> None:
        self._tell(Terminal.kill)

    def call(self, action: Action, after_steps: int) -> None:
        """Call a tool from a form. With `after_steps`, a double click or a tab that is behind spends no step."""
        if self.running and action.tool in (Finish.tool_name(), *self.reports):
            self._episode.check(action)  # A report that is turned down must stop nothing.
            self.kill()
            after_steps += 1
        elif self.running:
            raise BadInput(STILL_RUNNING)

        def call() -> None:
            if after_steps != len(self._episode.transcript.steps):
                raise BadInput("Another step has just been taken. Look at it, and then send this again.")
            self._step(action)

        self._between_commands(call)

    def hint(self) -> str:
        if self.running:
            raise BadInput(STILL_RUNNING)
        return self._between_commands(self._hint)

    def _on_one_line(self, pasted: re.Match[str]) -> str:
        """Bash would take each line of a tool's JSON for a command."""
        is_a_call = pasted[1] in self._tools and not self.running
        return re.sub(r"\s*[\r\n]\s*", " ", pasted[0]) if is_a_call else pasted[0]

    def _take(self, text: str) -> None:
        word = text.strip()
        try:
            if word in LEAVING or (word == FINISH.tool and self.reports):  # A bare `finish` would give up the report.
                self._display.confirm_finish()
            elif word == HINT:
                self._say(f"Hint: {self._hint()}", YELLOW)
            else:
                action = action_of(text, self._tools)
                self._tell_outcome(action, self._step(action))
        except BadInput as problem:
            self._say(str(problem), YELLOW)

    def _step(self, action: Action) -> Observation:
        episode = self._episode
        if episode.closed:
            raise BadInput(ENDED)
        if episode.observation.steps_left == 1 and self.reports and action.tool not in (FINISH.tool, *self.reports):
            tools = " or ".join(self.reports)
            raise BadInput(f"The last step is kept for your report, so this was not run. Use {tools}.")
        episode.check(action)  # A slip must not use up the one try of a turn with no shell.
        self.running = action.command
        self._display.refresh()
        try:
            # A replay then waits for the command as long as it can.
            return episode.step(action.model_copy(update={"timeout_s": MAX_TIMEOUT_S}) if action.command else action)
        finally:
            self.running = None
            self._display.refresh()

    def _hint(self) -> str:
        self.hints.append(self._episode.hint())
        self._display.refresh()
        return self.hints[-1]

    def _tell_outcome(self, action: Action, observation: Observation) -> None:
        """A command's own output is on the screen already."""
        if observation.exit_code == 128 + signal.SIGKILL:  # It had no chance to put the screen back.
            self._display.show(RESTORE)
        if action.tool and observation.stdout:
            self._say("The result is under Results." if self._uses_forms else as_records(observation.stdout), 0)
        if observation.stderr:
            self._say(observation.stderr, RED if observation.security_violation else DIM)
        if observation.done:
            return
        if observation.reward:
            self._say(f"[reward {observation.reward:+.3f}]", DIM)
        if observation.steps_left == 1 and self.reports:
            self._say("One step is left, and it is kept for your report.", YELLOW)
        elif observation.steps_left == 5:
            self._say("Five steps are left.", YELLOW)

    def _prompt(self) -> str:
        """A count would go stale when a form takes a step."""
        count = "" if self._uses_forms else f"[{self._episode.observation.steps_left} left] "
        return rf"\[\e[96m\]{count}\[\e[92m\]\u@\h\[\e[0m\]:\w\$ "

    def _say(self, text: str, colour: int) -> None:
        lines = printable(text).rstrip("\n").replace("\n", "\r\n")
        self._display.show(f"\x1b[{colour}m{lines}\x1b[0m\r\n")

    def _show_output(self) -> None:
        with contextlib.suppress(BoxError):
            while text := self._episode.at_terminal(Terminal.read):
                self._display.show(text)
                time.sleep(len(text) / CHARS_PER_S)

    def _tell(self, method: Callable[..., None], *arguments: object) -> None:
        with contextlib.suppress(BoxError):  # `play` finds out too.
            if not self._is_over:
                self._episode.at_terminal(method, *arguments)

    def _between_commands(self, errand: Callable[[], T]) -> T:
        """A game takes one call at a time, so the thread that plays does this."""
        outcome: Future[T] = Future()
        with self._ending:
            self._errands.put((errand, outcome))
            if self._is_over:
                self._run_errands()
        self.type("")
        return outcome.result()

    def _run_errands(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                errand, outcome = self._errands.get_nowait()
                try:
                    outcome.set_result(errand())
                except Exception as error:
                    outcome.set_exception(error)


def as_records(output: str) -> str:
    """A tool's lines of JSON, as a person would rather read them."""

    def readable(line: str) -> str:
        with contextlib.suppress(ValueError):
            if isinstance(record := json.loads(line), dict):
                return yaml.safe_dump(record, sort_keys=False, allow_unicode=True)
        return line

    return "\n".join(map(readable, output.splitlines()))
