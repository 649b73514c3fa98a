"""The `arena` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import errno
import sys
from typing import Annotated

import typer

from arena.cli import (
    audit,
    bench,
    doctor,
    evolve,
    export,
    harbor,
    listings,
    mcp,
    new,
    play,
    replay,
    report,
    run,
    serve,
    train,
)
from arena.cli.command import Command


def _new_app(**context: object) -> typer.Typer:
    settings = {"help_option_names": ["-h", "--help"], **context}
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, context_settings=settings)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"threat-arena {version('threat-arena')}")
        raise typer.Exit


app = _new_app()


@app.callback(no_args_is_help=True)
def _arena(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train and test AI security defenders on live, private Linux boxes."""


for command in (
    run.run,
    play.play,
    serve.serve,
    mcp.mcp,
    evolve.evolve,
    export.export,
    harbor.harbor,
    report.report,
    replay.replay,
    new.new,
    audit.audit,
    bench.bench,
    listings.tasks,
    listings.suites,
    doctor.doctor,
):
    app.command(cls=Command)(command)
app.command(cls=Command, hidden=True)(harbor.sidecar)
app.add_typer(train.train, name="train")

# `inference.py` is `arena run` with other defaults.
inference = _new_app(default_map=run.INFERENCE)
inference.command(cls=Command, help="Let a language model defend infected boxes, with a line for each step.")(run.run)


def main(program: typer.Typer = app) -> None:
    # OpenEnv imports Gradio if it can, for a page that we do not serve. That is two thirds of the server's start.
    sys.modules.setdefault("gradio", None)  # type: ignore[arg-type]
    try:
        program(prog_name="arena" if program is app else None)
    except OSError as error:  # A log, a checkpoint or the output itself may be the first to meet a full disk.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(f"Error: Cannot write {error.filename or 'a file'}: {error.strerror}. Make room, and run it again.")
