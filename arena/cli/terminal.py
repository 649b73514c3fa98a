"""An episode shown to a person."""

import json

import yaml

from arena.cli.prompt import read_action
from arena.console import out
from arena.episode import Episode
from arena.errors import BadInput
from arena.text import printable
from arena.wire import Observation, Result, ThreatStatus


def play_in_terminal(episode: Episode) -> None:
    _show_briefing(episode.observation)
    while (result := episode.observation.result) is None:
        before = episode.observation
        try:
            after = episode.step(read_action(before))
        except BadInput as error:
            out.print(printable(str(error)), style="yellow")
            continue
        _show_output(after)
        if after.role != before.role and not after.done:
            _show_briefing(after)
        else:
            _show_threats([threat for threat in after.threat_status if threat not in before.threat_status])
    _show_result(result)
    out.print(f"The seed was {episode.reset.seed}.", style="dim")


def _show_briefing(observation: Observation) -> None:
    out.print(printable(observation.briefing), end="\n\n")
    _show_threats(observation.threat_status)
    how = "Type bash commands. Ctrl-D finishes. You can also type:" if observation.shell else "You have one try. Type:"
    out.print(how, style="dim")
    for tool in observation.tools:
        parameters = tool.parameters.get("properties")
        out.print(f"  {tool.name}{' {JSON}' if parameters else ''}: {tool.description}", style="dim")
        if parameters:
            out.print(f"    {json.dumps(tool.parameters)}", style="dim")


def _show_output(observation: Observation) -> None:
    if observation.security_violation:
        out.print(f"Refused: {printable(observation.security_violation)}", style="yellow")
        return
    for text, style in ((observation.stdout, None), (observation.stderr, "red")):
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
        state, style = ("neutralised", "green") if threat.neutralised else ("active", "red")
        out.print(f"{threat.threat_id} {threat.label} ({threat.severity}): {state}", style=style)


def _show_result(result: Result) -> None:
    score = "none" if result.score is None else f"{result.score:.4f}"
    verdict, style = ("Solved", "bold green") if result.solved else ("Not solved", "bold red")
    out.print(f"\n{verdict}. Score: {score} ({result.stop_reason})", style=style)
    breakdown = result.model_dump(mode="json")["breakdown"]
    out.print(printable(yaml.safe_dump(breakdown, sort_keys=False, allow_unicode=True)), end="")
