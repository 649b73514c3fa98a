"""The scores at the end of a run. An episode that ended in an error is counted apart and enters no average."""

import shlex
from collections import Counter, defaultdict
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from arena.agents.base import TOKENS
from arena.console import plain_table
from arena.episode import TRIES_PER_STEP
from arena.records import EpisodeRecord
from arena.reports.mishaps import Mishaps
from arena.runs.budget import Budget
from arena.runs.plan import Plan
from arena.runs.players import OWN_AGENT
from arena.runs.reader import read_episodes, read_header
from arena.text import one_line
from arena.tracks.registry import find_task

PARTS = ("cached", "reasoning")


def show_scores(plan: Plan, path: Path, console: Console, budget: Budget | None = None) -> bool:
    """Returns whether every episode of the plan is scored, or else only the budget's end kept one from it."""
    total: Counter[str] = Counter()
    by_task: dict[str, Counter[str]] = defaultdict(Counter)
    scored, rejection = set(), ""
    for record in filter(plan.includes, read_episodes(path)):
        for tally in (total, by_task[record.task]):
            tally.update(_figures(record))
        if record.score is not None:
            scored.add((record.task, record.seed, record.repeat))
        if record.forfeited and record.steps and record.steps[-1].rejected:
            rejection = f" The last was rejected with: {record.steps[-1].rejected[-1].reason}"
    if total["scored"]:
        console.print(_table(by_task, total), soft_wrap=False)
    console.print(str(_mishaps(total)))
    if total["attacks"]:
        mean = total["attacker_reward"] / total["attacks"]
        console.print(f"The attacker earned {mean:.3f} on average. Cases that counted: {total['valid_attacks']}.")
    if total["prompt_tokens"] or total["completion_tokens"]:
        cached, reasoning = (f" ({n:,} {kind})" if (n := total[f"{kind}_tokens"]) else "" for kind in PARTS)
        console.print(f"Tokens: {total['prompt_tokens']:,} in{cached}, {total['completion_tokens']:,} out{reasoning}.")
    if total["cost"]:
        unpriced = f" Episodes with tokens and no cost, which that leaves out: {total['unpriced']}."
        console.print(f"Cost: ${total['cost']:,.4f}.{unpriced if total['unpriced'] else ''}")
    header = read_header(path)
    if total["forfeits"]:
        console.print(
            one_line(f"A forfeit is scored early, after {TRIES_PER_STEP} unusable replies in a row.{rejection}")
        )
        if header.agent == "llm":
            console.print("--json-schema or a higher --max-tokens may help.")
    if total["errors"]:
        console.print("An episode that ended in an error counts in no score. With --dev, logs/ gets each traceback.")
        if header.policy == OWN_AGENT:
            console.print("If you change your agent's code, delete this run's file or choose a new --out.")
    file = one_line(shlex.quote(str(path)))
    if len(scored) == plan.size:
        console.print(f"Saved in {file}. For intervals: arena report {file}")
    else:
        again = f"run the same command with --out {file}"
        if budget and budget.used_up:
            console.print(f"Stopped at --max-cost {budget.limit:g}. The file has cost ${budget.spent:,.4f}.")
            again += " and a higher --max-cost"
        console.print(f"{len(scored)} of {plan.size} episodes are scored and saved. To play the rest, {again}")
    return len(scored) == plan.size or bool(budget and budget.used_up and not total["errors"])


def _figures(record: EpisodeRecord) -> dict[str, float]:
    usage = record.model_dump(include=set(TOKENS)) | {"cost": (record.cost or 0) + record.replays_cost}
    usage["unpriced"] = int(record.cost is None and record.prompt_tokens + record.completion_tokens > 0)
    if record.score is None:
        return usage | {"errors": 1}
    figures = usage | {
        "scored": 1,
        "solved": int(record.solved),
        "score": record.score,
        "steps": len(record.steps),
        "violations": sum(bool(step.security_violation) for step in record.steps),
        "refusals": int(record.refusal is not None),
        "forfeits": int(record.forfeited),
        "replayed": int(bool(record.replays)),
    }
    if attack := record.breakdown.get("attacker"):
        valid = int(attack["standing"] == "valid")
        figures |= {"attacks": 1, "valid_attacks": valid, "attacker_reward": attack["reward"]}
    return figures


def _mishaps(tally: Counter[str]) -> Mishaps:
    return Mishaps(**{kind: tally[kind] for kind in Mishaps.model_fields})


def _table(by_task: dict[str, Counter[str]], total: Counter[str]) -> Table:
    """The rarer mishaps have a column only when there is one, and then the titles make room."""
    counts = ["violations", "errors", *(kind for kind in ("refusals", "forfeits", "replayed") if total[kind])]
    names = ["Solved", "Score", "Steps", *map(str.capitalize, counts)]
    titled = len(counts) == 2
    figures = [Column(name, justify="right", no_wrap=True) for name in names]
    table = plain_table(
        Column("Task", overflow="fold", no_wrap=titled), *["Title"] * titled, *figures, collapse_padding=True
    )
    for name, tally in sorted(by_task.items()):
        found = find_task(name)
        table.add_row(Text(one_line(name)), *[Text(found[1].title if found else "")] * titled, *_cells(tally, counts))
    table.add_section()
    table.add_row("All", *[""] * titled, *_cells(total, counts), style="bold")
    return table


def _cells(tally: Counter[str], counts: list[str]) -> list[str]:
    means = ["-"] * 3
    if scored := tally["scored"]:
        means = [f"{tally['solved']}/{scored}", f"{tally['score'] / scored:.4f}", f"{tally['steps'] / scored:.1f}"]
    return [*means, *(str(tally[kind]) for kind in counts)]
