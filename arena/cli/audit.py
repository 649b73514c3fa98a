"""`arena audit`"""

import json
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as opt
from arena.errors import BadInput

SHOWN_FAULTS = 5


def audit(
    scenario: Annotated[
        Path | None, typer.Argument(help="Your own scenario's file or folder.", show_default="every task")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Use many more seeds, as the published table does.")] = False,
    track: Annotated[str | None, typer.Option(help="Only this track, such as soc.", show_default="all")] = None,
    jobs: opt.Jobs = None,
    as_json: opt.AsJson = False,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Check that the tasks are fair, that no shortcut solves them, and that scores repeat."""
    from rich.text import Text

    from arena.audit import programme
    from arena.audit.auditor import PoolAuditor
    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.console import err, out, plain_table
    from arena.extras import require_audit
    from arena.pool import local_pool
    from arena.runs.layers import every_layer, layers_for
    from arena.scenarios import name_of, read_scenario
    from arena.text import one_line
    from arena.wire import Reset

    if scenario and track:
        raise BadInput("Your own scenario is audited alone. Leave out --track.")
    if not scenario and track in (None, "triage"):
        require_audit()  # Now, and not after minutes of other checks.
    own = (
        Reset(task_id=one_line(name_of(scenario)), scenario=read_scenario(scenario), mode="blind") if scenario else None
    )
    pool = local_pool(choose_backend(backend, image, runtime))
    prepare_image(pool.backend, layers_for([own]) if own else every_layer() if track in (None, "host") else ())
    checks = []
    with closing(PoolAuditor(pool, jobs or pool.size, full=full)) as auditor, err.status("Playing episodes"):
        for check in programme.audit(auditor, track, own):
            checks.append(check)
            err.print(f"{check.name}: {check.measured}", style="dim" if check.passed else "red")

    if as_json:
        typer.echo(json.dumps([asdict(check) for check in checks], indent=2))
    else:
        table = plain_table("", "Check", "Measured", "Limit")
        for check in checks:
            verdict = Text("ok" if check.limit else "", "green") if check.passed else Text("FAIL", "red")
            table.add_row(verdict, Text(check.name), Text(check.measured), check.limit)
        out.print(table, soft_wrap=False)
        for check in checks:
            for fault in check.faults[:SHOWN_FAULTS]:
                out.print(one_line(f"{check.name}: {fault}"))
    raise typer.Exit(int(not all(check.passed for check in checks)))
