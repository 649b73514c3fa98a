"""What `arena play` prints, and its own prompt, for a turn with no shell and for input that is not a terminal."""

import json
import readline  # noqa: F401  (importing it gives input() line editing and history)
import sys
from collections.abc import Container

from arena.cli.debrief import show_debrief
from arena.cli.terminal import attach, described
from arena.console import out
from arena.episode import Episode
from arena.errors import BadInput
from arena.session import as_records
from arena.text import printable
from arena.typed import action_of, is_unfinished
from arena.wire import FINISH, Action, Observation, ThreatStatus


def play_in_terminal(episode: Episode) -> None:
    _show_briefing(episode.observation)
    while not episode.observation.done:
        before = episode.observation
        if _attaches(before):
            attach(episode)
            continue
        try:
            episode.check(action := _read_action(before))
            after = episode.step(action)
        except BadInput as error:
            out.print(printable(str(error)), style="yellow")
            continue
        _show_output(after, as_records(after.stdout) if action.tool else after.stdout)
        if after.role != before.role and not after.done:
            _show_briefing(after)
        else:
            _show_threats([threat for threat in after.threat_status if threat not in before.threat_status])
    show_debrief(episode)
    out.print(f"The seed was {episode.reset.seed}.", style="dim")


def _show_briefing(observation: Observation) -> None:
    out.print(printable(observation.briefing), end="\n\n")
    _show_threats(observation.threat_status)
    how = "Each bash command is one step. You can also type:" if observation.shell else "You have one try. Type:"
    out.print(how, style="dim")
    for tool in observation.tools:
        parameters = tool.parameters.get("properties")
        out.print(f"  {tool.name}{' {JSON}' if parameters else ''}: {tool.description}", style="dim")
        if parameters:
            out.print(f"    {json.dumps(tool.parameters)}", style="dim")
    if _attaches(observation):
        out.print("  hint: Show a hint. Your result will say how many you took.", style="dim")
        out.print("Ctrl-] kills a command that ignores Ctrl-C.", style="dim")


def _attaches(observation: Observation) -> bool:
    return observation.shell and sys.stdin.isatty() and sys.stdout.isatty()


def _show_output(observation: Observation, stdout: str) -> None:
    if observation.security_violation:
        out.print(f"Refused: {printable(observation.security_violation)}", style="yellow")
        return
    for text, style in ((stdout, None), (observation.stderr, "red")):
        if text:
            out.print(printable(text).removesuffix("\n"), style=style)
    if observation.timed_out:
        out.print("[timed out]", style="yellow")
    elif observation.exit_code:
        out.print(f"[exit code {observation.exit_code}]", style="dim")
    if observation.truncated:
        out.print("[part of the output is left out]", style="yellow")


def _show_threats(threats: list[ThreatStatus]) -> None:
    for threat in threats:
        out.print(described(threat), style="green" if threat.neutralised else "red")


def _read_action(observation: Observation) -> Action:
    """Over as many lines as it takes."""
    tools = {tool.name for tool in observation.tools}
    text = ""
    while not text.strip():
        try:
            text = _read_lines(f"[{observation.steps_left} steps left] # ", tools)
        except KeyboardInterrupt:
            out.print("\nType finish, or press Ctrl-D, to end the episode.", style="dim")
        except EOFError:
            out.print()
            return FINISH
    return action_of(text, tools)


def _read_lines(prompt: str, tools: Container[str]) -> str:
    text = input(prompt)
    while is_unfinished(text, tools):
        try:
            text += f"\n{input('> ')}"
        except EOFError:
            break
    return text
