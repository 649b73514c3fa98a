"""`arena harbor`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from arena.cli import options as opt


def harbor(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, for a folder for each task.")],
    suite: Annotated[str | None, Option(metavar="NAME", help="A benchmark suite, blind. See `arena suites`.")] = None,
    task_ids: Annotated[
        list[str] | None, Option(metavar="ID...", help=opt.TASK_HELP, show_default="T01 to T12")
    ] = None,
    seeds: Annotated[list[str] | None, Option(metavar="N...", help=opt.SEEDS_HELP, show_default="0-2")] = None,
    blind: opt.Blind = None,
    max_steps: opt.MaxSteps = None,
) -> None:
    """Write cases as Harbor tasks, whose reward is the arena's score."""
    import shlex

    from arena import console
    from arena.harbor.tasks import write_tasks
    from arena.runs.plan import choose_plan
    from arena.text import one_line

    plan = choose_plan(suite, task_ids, seeds, max_steps, blind=blind)
    write_tasks(plan, out)
    tasks = "1 task" if plan.size == 1 else f"{plan.size} tasks"
    console.out.print(one_line(f"Wrote {tasks}. Try: harbor run --path {shlex.quote(str(out))} --agent oracle"))


def sidecar(reset_file: Path, folder: Path, host: str, port: int) -> None:
    """What a Harbor task runs beside its agent's container."""
    from arena.harbor.sidecar import serve

    serve(reset_file, folder, host, port)
