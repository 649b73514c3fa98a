"""`arena evolve`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as opt
from arena.errors import BadInput


def evolve(
    names: Annotated[list[str] | None, Argument(help="Curricula.", show_default="default")] = None,
    show: Annotated[bool, Option("--show", help="Only show how they stand.")] = False,
    track: Annotated[
        Literal["both", "host", "soc"] | None, Option(help="For a new one: its cases.", show_default="both")
    ] = None,
    uniform: Annotated[bool, Option("--uniform", help="For a new one: a control, which draws any case alike.")] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="As --show, and draw their history as a PNG.")] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Start a curriculum, or breed its next generation now. To play it: arena run --task-ids evolved."""
    from rich.text import Text

    from arena.console import out, plain_table
    from arena.curriculum.population import DEFAULT_NAME, WINDOW
    from arena.curriculum.stats import read_stats, start_or_breed
    from arena.text import one_line

    show = show or plot is not None
    if show and (track or uniform):
        raise BadInput("--track and --uniform are for a new curriculum. Leave out --show and --plot.")
    curricula = [
        read_stats(name) if show else start_or_breed(name, track, uniform=uniform) for name in names or [DEFAULT_NAME]
    ]
    if plot:
        from arena.curriculum.plot import MARK, draw_curricula
        from arena.files import refuse_foreign, write_whole

        refuse_foreign(plot, MARK)
        write_whole(plot, [draw_curricula(curricula)])
    if as_json:
        typer.echo(json.dumps([stats.model_dump() for stats in curricula], indent=2))
        return
    for stats in curricula:
        now = stats.generations[-1]
        out.print(
            f"{stats.curriculum}: generation {stats.generation}, after {stats.results} episodes. "
            f"Its {stats.population} genomes are rated {now.mean_rating:.0f}, "
            f"with {now.techniques} of {stats.possible_techniques} techniques and a diversity of {now.diversity:.2f}."
        )
        table = plain_table("Agent", "Episodes", "Rating", f"Solved, of the last {WINDOW}")
        for agent in stats.agents:
            table.add_row(
                Text(one_line(agent.name)), str(agent.episodes), f"{agent.rating:.0f}", f"{agent.success:.0%}"
            )
        if table.rows:
            out.print(table, soft_wrap=False)
