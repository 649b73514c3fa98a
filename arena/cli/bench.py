"""`arena bench`"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options as opt

if TYPE_CHECKING:
    from rich.table import Table

    from arena.bench.programme import Benchmark, Target

LABELS = {
    "reset_ms": "reset, ms",
    "reset_ahead_ms": "reset made ahead, ms",
    "step_ms": "ps aux step, ms",
    "bare_command_ms": "bare ps aux, ms",
    "episodes_per_s": "oracle episodes a second",
    "cpu_ms_per_episode": "CPU for each, ms",
    "steps_per_episode": "steps in each",
    "open_episodes": "episodes left open",
    "mib_each": "MiB each",
    "crowded_step_ms": "ps aux step beside them, ms",
    "idle_cpu_percent": "CPU while they idle, %",
}

FLEET_LABELS = {
    "reset_s": "reset, s",
    "slowest_reset_s": "slowest reset, s",
    "most_mib": "most memory, MiB",
    "added_s": "added to a step, s",
    "most_added_s": "most added to one, s",
}


def bench(
    task_ids: Annotated[
        list[str] | None,
        Option(metavar="ID...", help="Measure these together.", show_default="T01 to T12, then each hunt"),
    ] = None,
    episodes: Annotated[int, Option(min=1, max=10_000, help="For each measure. The hunts get a quarter.")] = 60,
    open_episodes: Annotated[int, Option("--open", min=1, max=10_000, help="Episodes to leave open at once.")] = 256,
    fleets: Annotated[
        int | None, Option(min=1, max=100, metavar="N", help="Measure so many large fleets, and nothing else.")
    ] = None,
    backend: opt.Backend = None,
    as_json: opt.AsJson = False,
) -> None:
    """Measure speed and size through a real server, beside the Docker back end. Use an idle machine."""
    from itertools import chain, islice

    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.bench.programme import run_benchmark
    from arena.console import err
    from arena.runs.layers import layers_for
    from arena.runs.plan import make_plan
    from arena.wire import Reset
    from threats.suites import CLASSICS, HUNTS

    def resets(tasks: list[str], count: int) -> list[Reset]:
        return list(islice(make_plan(tasks, f"0-{count}"), count))

    if fleets:
        _bench_fleets(fleets, backend, as_json)
        return
    if task_ids:
        groups = {" ".join(task_ids): resets(task_ids, episodes)}
    else:
        groups = {"T01 to T12": resets(list(CLASSICS), episodes)}
        groups |= {hunt: resets([hunt], max(1, episodes // 4)) for hunt in (*HUNTS, "hunt-clean")}
    prepare_image(choose_backend(backend), layers_for(chain(*groups.values())))
    benchmark = run_benchmark(groups, open_episodes, err.print, backend)
    if as_json:
        typer.echo(json.dumps(asdict(benchmark), indent=2))
    else:
        _print(benchmark)


def _bench_fleets(episodes: int, backend: str | None, as_json: bool) -> None:
    from rich.table import Column

    from arena.bench.fleets import run_fleet_benchmark
    from arena.console import err, plain_table

    benchmark = run_fleet_benchmark(episodes, err.print, backend)
    if as_json:
        typer.echo(json.dumps(asdict(benchmark), indent=2))
        return
    figures = plain_table("", *(Column(row.backend, justify="right") for row in benchmark.rows))
    for field, label in FLEET_LABELS.items():
        figures.add_row(label, *(_number(getattr(row, field)) for row in benchmark.rows))
    _print_tables(benchmark.machine, figures, benchmark.targets, benchmark.why_no_baseline)


def _print(benchmark: "Benchmark") -> None:
    from rich.table import Column
    from rich.text import Text

    from arena.console import plain_table
    from arena.text import one_line

    first, *others = benchmark.rows
    columns = {one_line(first.tasks): first} | ({"Docker": benchmark.baseline} if benchmark.baseline else {})
    columns |= {row.tasks: row for row in others}
    heads = [Column(Text(name.replace("hunt-", "hunt\n")), justify="right") for name in columns]
    figures = plain_table("", *heads, collapse_padding=True)
    for field, label in LABELS.items():
        figures.add_row(label, *(_number(getattr(row.figures, field)) for row in columns.values()))
    _print_tables(benchmark.machine, figures, benchmark.targets, benchmark.why_no_baseline)


def _print_tables(machine: str, figures: "Table", held: list["Target"], why_no_baseline: str) -> None:
    from rich.table import Column
    from rich.text import Text

    from arena.console import out, plain_table

    targets = plain_table("", "Target", Column("Measured", justify="right"), "Limit")
    verdicts = {True: Text("met", "green"), False: Text("missed", "red"), None: Text("unknown")}
    for target in held:
        targets.add_row(verdicts[target.met], target.measure, _number(target.value), target.limit)
    out.print(machine)
    out.print(figures, targets, soft_wrap=False)
    if why_no_baseline:
        out.print(f"There is no baseline. {why_no_baseline}")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
