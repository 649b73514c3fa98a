"""`arena replay`"""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as opt


def replay(
    file: Annotated[Path, typer.Argument(help="A run file.")],
    jobs: opt.Jobs = None,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Play a run's saved actions again, and confirm its scores."""
    from rich.progress import track

    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.console import err, out
    from arena.errors import ArenaError
    from arena.pool import local_pool
    from arena.runs.layers import layers_for
    from arena.runs.reader import read_episodes, read_header
    from arena.runs.replay import check_episodes, version_warnings
    from arena.text import one_line

    header, pool = read_header(file), local_pool(choose_backend(backend, image, runtime))
    if "image" in header.versions:
        prepare_image(pool.backend)
    by_track = Counter(record.track for record in read_episodes(file))
    for warning in version_warnings(header, by_track, pool):
        err.print(one_line(warning), style="yellow")
    if "image" in header.versions:  # Only now, since the file may have been refused.
        prepare_image(pool.backend, layers_for(record.reset for record in read_episodes(file)))
    total = by_track.total()
    counts: Counter[str] = Counter()
    faults = []
    with closing(check_episodes(read_episodes(file), jobs or pool.size, pool)) as checks:
        for check in track(checks, "Replaying", total, console=err, transient=True, disable=not err.is_interactive):
            counts[check.status] += 1
            if check.status != "confirmed":
                faults.append(one_line(f"{check.name} {check.status}: {check.detail}"))
    for fault in faults:
        out.print(fault)
    others = "".join(f", {counts[status]} {status}" for status in ("differs", "failed", "skipped") if counts[status])
    out.print(f"{counts['confirmed']} of {total} episodes confirmed{others}.")
    if counts["differs"] or counts["failed"]:
        raise typer.Exit(1)
    if not counts["confirmed"]:
        raise ArenaError(f"{file} holds no episode that can be replayed.")
