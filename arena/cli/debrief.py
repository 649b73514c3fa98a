"""The result of an episode that a person has played, and how its score came about."""

import textwrap
from typing import Any

import yaml

from arena.breakdown import AttackResult, Event
from arena.console import out
from arena.episode import Episode
from arena.text import one_line, printable
from grader.debrief import figure
from threats.fleet.rules import START_MINUTE

ENDINGS = {"max_steps": " You ran out of steps.", "box_wrecked": " The box was wrecked.", "error": " The arena failed."}


def show_debrief(episode: Episode) -> None:
    result, debrief = episode.observation.result, episode.state.debrief or {}
    assert result
    breakdown = result.breakdown
    if story := debrief.get("story"):
        out.print("\nWhat happened", style="bold")
        for paragraph in story.split("\n"):
            _say(paragraph)
    if "fleet" in breakdown:
        out.print("\nTimeline", style="bold")
        for event in breakdown["fleet"]["timeline"]:
            out.print(one_line(_told(event)), style="red" if event["side"] == "intruder" else None)
    if faults := [each for each in debrief.get("things", ()) if each["is_fault"]]:
        out.print("\nWhat went wrong", style="bold")
        for thing in faults:
            _say(f"{thing['title']} ({thing['outcome']}). {' '.join([thing['what'], *thing['origin']])}", bullet="- ")
    if account := debrief.get("account"):
        _show_account(account)
    elif breakdown:  # Another package's track need not explain itself.
        out.print(printable(yaml.safe_dump(result.model_dump(mode="json")["breakdown"], sort_keys=False)), end="")
    if "attacker" in breakdown:
        _show_attack(breakdown["attacker"])
    # It comes last, since all else may scroll out of sight.
    score = "none" if result.score is None else f"{result.score:.4f}"
    hints = breakdown.get("hints", 0)
    helped = f", with {hints} hint{'s' * (hints > 1)}" if hints else ""
    verdict, style = ("Solved", "bold green") if result.solved else ("Not solved", "bold red")
    out.print(f"\n{verdict}. Score: {score}{helped}.{ENDINGS.get(result.stop_reason, '')}", style=style)


def _show_account(account: dict[str, Any]) -> None:
    out.print("\nYour score", style="bold")
    _say(account["rule"])
    _show_term(account["total"], 0)
    out.print("\nA solve needs", style="bold")
    for need in account["needs"]:
        _say(
            need["text"], bullet="met      " if need["is_met"] else "not met  ", style=None if need["is_met"] else "red"
        )


def _show_term(term: dict[str, Any], depth: int) -> None:
    working = f"{term['working']} = " if term["working"] not in ("", term["value"]) else ""
    most = f" of {term['most']}" if term["most"] not in ("", "0") else ""
    _say(f"{term['name']}: {working}{term['value']}{most}", depth)
    for reason in term["why"]:
        _say(reason, depth + 1, style="dim")
    for part in term["parts"]:
        _show_term(part, depth + 1)


def _show_attack(attack: AttackResult) -> None:
    parts = " + ".join(f"{name} {figure(value)}" for name, value in attack["parts"].items())
    out.print("\nYour attack", style="bold")
    _say(f"It was {attack['standing']}, and earned {parts} = {figure(attack['reward'])}. {attack['reason']}")


def _say(text: str, depth: int = 0, bullet: str = "", style: str | None = None) -> None:
    margin = "  " * depth
    lines = textwrap.fill(
        one_line(text.replace("\n", " ")),
        max(out.width, 40),
        initial_indent=margin + bullet,
        subsequent_indent=margin + " " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
    out.print(lines, style=style)


def _told(event: Event) -> str:
    day, minute = divmod(START_MINUTE + event["minute"], 24 * 60)
    when = f"{f'{day:+}d' if day else '':>4} {minute // 60:02}:{minute % 60:02}"
    host = event["host"] and f"{event['host']}: "
    source = "" if event["source"] in ("", event["host"]) else f" (from {event['source']})"
    return f"{when} {event['side']:<9} {host}{event['text']}{source}"
