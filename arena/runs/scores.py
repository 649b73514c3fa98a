"""The score table. An episode that ended in an error is counted apart and enters no average."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.table import Table
from rich.text import Text

from arena.records import EpisodeRecord
from arena.text import one_line
from arena.tracks.registry import find_task


@dataclass
class Tally:
    scored: int = 0
    errors: int = 0
    solved: int = 0
    score: float = 0
    steps: int = 0
    violations: int = 0
    forfeited: int = 0
    attacks: int = 0
    valid_attacks: int = 0
    attacker_reward: float = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0

    def add(self, record: EpisodeRecord) -> None:
        self.prompt_tokens += record.prompt_tokens
        self.completion_tokens += record.completion_tokens
        self.cost += record.cost or 0
        if record.score is None:
            self.errors += 1
            return
        self.scored += 1
        self.solved += record.solved
        self.score += record.score
        self.steps += len(record.steps)
        self.violations += sum(bool(step.security_violation) for step in record.steps)
        self.forfeited += record.forfeited
        if attack := record.breakdown.get("attacker"):
            self.attacks += 1
            self.valid_attacks += attack["standing"] == "valid"
            self.attacker_reward += attack["reward"]

    @property
    def mean_score(self) -> float | None:
        return self.score / self.scored if self.scored else None


class Scores:
    def __init__(self, records: Iterable[EpisodeRecord]) -> None:
        self.total = Tally()
        self.by_task: dict[str, Tally] = defaultdict(Tally)
        for record in records:
            self.total.add(record)
            self.by_task[record.task].add(record)

    def table(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        table.add_column("Task", no_wrap=True)
        table.add_column("Title")
        for heading in ("Solved", "Score", "Steps", "Refused", "Errors"):
            table.add_column(heading, justify="right", no_wrap=True)
        for name, tally in sorted(self.by_task.items()):
            found = find_task(name)
            table.add_row(Text(one_line(name)), Text(found[1].title if found else ""), *_cells(tally))
        table.add_section()
        table.add_row("All", "", *_cells(self.total), style="bold")
        return table


def _cells(tally: Tally) -> list[str]:
    if tally.mean_score is None:
        return ["-", "-", "-", "-", str(tally.errors)]
    return [
        f"{tally.solved}/{tally.scored}",
        f"{tally.mean_score:.4f}",
        f"{tally.steps / tally.scored:.1f}",
        str(tally.violations),
        str(tally.errors),
    ]
