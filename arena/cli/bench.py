"""`arena bench`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options as opt

if TYPE_CHECKING:
    from arena.bench.programme import Benchmark

LABELS = {
    "reset_ms": "reset, ms",
    "reset_ahead_ms": "reset made ahead, ms",
    "step_ms": "ps aux step, ms",
    "mean_step_ms": "its mean, ms",
    "bare_command_ms": "bare ps aux, ms",
    "episodes_per_s": "oracle episodes a second",
    "cpu_ms_per_episode": "CPU for each, ms",
    "steps_per_episode": "steps in each",
    "open_episodes": "episodes left open",
    "mib_each": "MiB each",
    "crowded_step_ms": "ps aux step beside them, ms",
    "idle_cpu_percent": "CPU while they idle, %",
}


def bench(
    task_ids: Annotated[
        list[str] | None,
        Option(metavar="ID...", help="Measure these together.", show_default="T01 to T12, then hunts, then fleets"),
    ] = None,
    episodes: Annotated[int, Option(min=1, max=10_000, help="For each measure. Hunts and fleets get fewer.")] = 60,
    open_episodes: Annotated[
        int | None,
        Option("--open", min=1, max=10_000, help="Episodes to leave open.", show_default="1,000 on namespaces, or 32"),
    ] = None,
    against: Annotated[
        Path | None,
        Option(metavar="PROGRAM", help="Another version's `arena`, as the baseline."),
    ] = None,
    backend: opt.Backend = None,
    as_json: opt.AsJson = False,
) -> None:
    """Measure speed and size through a real server, beside their baselines. Use an idle machine."""
    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.bench.programme import CROWD, SMALLER_CROWD, Group, run_benchmark, usual_groups
    from arena.console import err
    from arena.runs.layers import layers_for

    open_episodes = open_episodes or (CROWD if choose_backend(backend).usable().name == "namespace" else SMALLER_CROWD)
    if task_ids:
        groups = [Group.of(" ".join(task_ids), task_ids, episodes, open_episodes)]
    else:
        groups = usual_groups(episodes, open_episodes)
    prepare_image(choose_backend(backend), layers_for(reset for group in groups for reset in group.resets))
    benchmark = run_benchmark(groups, err.print, backend, against)
    if as_json:
        typer.echo(json.dumps(asdict(benchmark), indent=2))
    else:
        _print(benchmark)


def _print(benchmark: "Benchmark") -> None:
    from rich.table import Column
    from rich.text import Text

    from arena.console import out, plain_table
    from arena.text import one_line

    first, *others = benchmark.rows
    columns = {one_line(first.tasks): first.figures} | ({"baseline": benchmark.baseline} if benchmark.baseline else {})
    columns |= {row.tasks: row.figures for row in others}
    heads = [Column(Text(name), justify="right") for name in columns]
    figures = plain_table("", *heads, collapse_padding=True)
    for field, label in LABELS.items():
        figures.add_row(label, *(_number(getattr(each, field)) for each in columns.values()))
    targets = plain_table("", "Target", Column("Measured", justify="right"), "Limit")
    verdicts = {True: Text("met", "green"), False: Text("missed", "red"), None: Text("unknown")}
    for target in benchmark.targets:
        targets.add_row(verdicts[target.met], target.measure, _number(target.value), target.limit)
    out.print(benchmark.machine)
    out.print(figures, targets, soft_wrap=False)
    if benchmark.bubblewrap_ms is None:
        out.print("To compare a reset with a bare sandbox, install bubblewrap and let it make namespaces.")
    else:
        out.print(f"A bare bubblewrap start took {_number(benchmark.bubblewrap_ms)} ms.")
    if benchmark.baseline is None:
        out.print("Give --against to compare with another version.")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
