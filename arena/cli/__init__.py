"""The `arena` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import sys

import typer

from arena.cli import audit, bench, doctor, evolve, export, mcp, play, replay, report, run, serve, suites, tasks, train
from arena.cli.command import Command

app = typer.Typer(
    help="Train and test AI security defenders on live, private Linux boxes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    play.play,
    serve.serve,
    mcp.mcp,
    evolve.evolve,
    export.export,
    report.report,
    replay.replay,
    audit.audit,
    bench.bench,
    tasks.tasks,
    suites.suites,
    doctor.doctor,
):
    app.command(cls=Command)(command)
app.add_typer(train.train, name="train")


def skip_gradio() -> None:
    """OpenEnv imports it if it can, for a page that we do not serve. That is two thirds of the server's start."""
    sys.modules.setdefault("gradio", None)  # type: ignore[arg-type]


def main() -> None:
    skip_gradio()
    app(prog_name="arena")
