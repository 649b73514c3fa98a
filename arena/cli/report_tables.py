"""A report, in a terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from arena.console import out, plain_table
from arena.records import Header
from arena.reports import Comparison, Summary
from arena.reports.classes import Classes
from arena.reports.formats import FORMATS, Measure, percent, written
from arena.reports.groups import Group
from arena.reports.intervals import Estimate
from arena.reports.mishaps import Mishaps
from arena.reports.passes import Passes
from arena.reports.policies import policy_of
from arena.text import one_line
from threats.splits import Split

SHOWN_UNSOLVED = 10
INTERVALS = ("Across tasks", "Same tasks")
LEGEND = (
    "95% intervals. Across tasks: clustered by task, for other tasks like these.\n"
    "Same tasks: for these tasks, on other seeds. n: the cases that count."
)
PASSES = "pass@k: the chance that at least one of k tries solves a case. pass^k: that all do."


def show(report: Summary | Comparison, files: Sequence[Path], *, full: bool) -> None:
    signed = isinstance(report, Comparison)
    for line in _compared(report, files) if isinstance(report, Comparison) else _summarised(report):
        out.print(one_line(line))
    if report.overall:
        passes = report.passes if isinstance(report, Summary) else {}
        tables = [_overall(report), _passes(passes)]
        runs = report.mishaps if isinstance(report, Comparison) else [report.mishaps]
        sections: list[tuple[str, dict[str, Group], list[dict[str, Mishaps]], list[Measure]]] = [
            ("Level", report.by_level, [run.by_level for run in runs], ["solved", "score"]),
            ("Task", report.by_task, [run.by_task for run in runs], []),
            ("Technique", report.by_technique, [run.by_technique for run in runs], ["removed"]),
        ]
        for title, groups, mishaps, usual in sections:
            for measure in report.overall if full else usual:
                tables.append(_by_group(title, groups, measure, signed, _notes(mishaps)))
        for track, classes in report.classes.items() if isinstance(report, Summary) else ():
            by_class: dict[str, Group] = {name: {"accuracy": found} for name, found in classes.accuracy.items()}
            tables += [_by_group(f"Class ({track})", by_class, "accuracy", signed, {}), _confusion(classes)]
        for table in tables:
            if table.rows:
                out.print(table, soft_wrap=False)
        out.print(f"{LEGEND}\n{PASSES}" if passes else LEGEND, style="dim")
    if isinstance(report, Summary) and report.unsolved:
        _show_unsolved(report.unsolved, None if full else SHOWN_UNSOLVED)
    for warning in report.warnings:
        out.print(one_line(f"Warning: {warning}"), style="yellow")


def _show_unsolved(unsolved: dict[str, list[str]], most: int | None) -> None:
    table, shown = (
        plain_table(Column("Not solved", overflow="fold"), Column("Why", overflow="fold")),
        [*unsolved][:most],
    )
    for name in shown:
        table.add_row(Text(one_line(name)), Text(one_line(" ".join(unsolved[name]))))
    out.print(table, soft_wrap=False)
    rest = f"--full lists the other {left:,}. " if (left := len(unsolved) - len(shown)) else ""
    out.print(f"{rest}To read the transcripts, add --html report.html.", style="dim")


def _summarised(summary: Summary) -> list[str]:
    of = "suite" if summary.run.suite else "plan"
    coverage = "" if summary.coverage is None else f" Coverage of the {of}: {percent(summary.coverage, 2)}."
    return [
        _run(summary.run, summary.modes),
        f"Episodes scored: {summary.scored}{_on(summary.splits)}.{coverage}",
        str(summary.mishaps.overall),
    ]


def _compared(comparison: Comparison, files: Sequence[Path]) -> list[str]:
    lines = []
    for side, file, header, mishaps in zip(
        "AB", files, (comparison.first, comparison.second), comparison.mishaps, strict=True
    ):
        lines += [f"{side}: {_run(header, comparison.modes)}, in {file}", f"   {mishaps.overall}"]
    only_first, only_second = comparison.solved_only_by
    solves = f"Solved only by A: {only_first}. Solved only by B: {only_second}."
    unit = "Cases" if max(comparison.first.repeats, comparison.second.repeats) > 1 else "Episodes"
    return [*lines, f"{unit} in common: {comparison.pairs}{_on(comparison.splits)}. {solves}"]


def _run(header: Header, modes: Sequence[str]) -> str:
    who = f"{header.model or header.agent} ({policy_of(header)})"
    suite = f"suite {header.suite}" if header.suite else "no suite"
    repeats = f"{header.repeats} repeats" if header.repeats > 1 else ""
    generators = f"generators {header.versions.get('generators')}"
    return ", ".join(filter(None, [who, suite, repeats, " and ".join(modes), generators]))


def _on(splits: dict[Split, int]) -> str:
    named = [*splits] if len(splits) == 1 else [f"{count} {split}" for split, count in splits.items()]
    return f", on {' and '.join(named)} seeds" if named else ""


def _notes(runs: list[dict[str, Mishaps]]) -> dict[str, str]:
    """For each group that had a mishap."""
    notes: dict[str, list[str]] = {}
    for side, groups in zip(("A: ", "B: ") if len(runs) == 2 else [""], runs, strict=True):
        for name, mishaps in groups.items():
            if mishaps.brief:
                notes.setdefault(name, []).append(side + mishaps.brief)
    return {name: "; ".join(each) for name, each in notes.items()}


def _overall(report: Summary | Comparison) -> Table:
    signed = isinstance(report, Comparison)
    means = report.means if isinstance(report, Comparison) else {}
    table = new_table("Overall", "n", *(("A", "B", "B - A") if signed else ("Mean",)), *INTERVALS)
    for measure, found in report.overall.items():
        each = (written(mean, measure, False) for mean in means.get(measure, ()))
        table.add_row(FORMATS[measure][0], str(found.cases), *each, *cells(found, measure, signed))
    return table


def _passes(passes: dict[int, Passes]) -> Table:
    table = new_table("Repeats", "n", "%", *INTERVALS)
    at_least_one = {f"pass@{k}": each.pass_at_k for k, each in passes.items()}
    for name, found in (at_least_one | {f"pass^{k}": each.pass_hat_k for k, each in passes.items() if k > 1}).items():
        table.add_row(name, str(found.cases), *cells(found, "solved", False))
    return table


def _by_group(title: str, groups: dict[str, Group], measure: Measure, signed: bool, notes: dict[str, str]) -> Table:
    """A group in which every episode ended in an error has a row too, with no figures."""
    table = new_table(title, "Tasks", "n", FORMATS[measure][0] + (", B - A" if signed else ""), *INTERVALS)
    for name in groups | notes:
        label = labelled(name, notes.get(name, ""))
        if found := groups.get(name, {}).get(measure):
            table.add_row(label, str(found.tasks), str(found.cases), *cells(found, measure, signed))
        elif name not in groups:
            table.add_row(label, "0", "0", "-", "-", "-")
    return table


def labelled(name: str, note: str) -> Text:
    """A row's name, with its mishaps below. Columns for them would not fit a terminal."""
    return Text.assemble(one_line(name), (f"\n({note})" if note else "", "yellow"))


def _confusion(classes: Classes) -> Table:
    """Its columns are the rows' numbers, because their names would not fit."""
    names = classes.names
    table = new_table("True class, and the one given", *map(str, range(1, len(names) + 1)))
    for number, truth in enumerate(names, 1):
        counts = classes.confusion.get(truth, {})
        table.add_row(
            Text(one_line(f"{number} {truth}")), *(str(counts.get(name, "." if counts else "")) for name in names)
        )
    return table


def new_table(first: str, *others: str) -> Table:
    # Folded in a narrow terminal, because a figure that is cut off would mislead.
    columns = [Column(first, overflow="fold"), *(Column(name, justify="right", overflow="fold") for name in others)]
    return plain_table(*columns, collapse_padding=True)


def cells(found: Estimate, measure: Measure, signed: bool) -> list[str]:
    intervals = [
        " to ".join(written(limit, measure, signed) for limit in interval) if interval else "-"
        for interval in (found.across_tasks, found.same_tasks)
    ]
    return [written(found.mean, measure, signed), *intervals]
