"""The wait for the box image, the first time."""

from collections.abc import Iterable, Sequence

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from arena.backends.choice import BackendChoice
from arena.console import err


def prepare_image(backend: BackendChoice, layers: Iterable[Sequence[str]] = ()) -> str:
    """`layers` are those of each kind of host that will be wanted. Any other is built at its first reset."""
    display = Progress(
        SpinnerColumn(),
        TextColumn("Building the box image, once."),
        TimeElapsedColumn(),
        console=err,
        transient=True,
    )
    display.add_task("")

    def show(stage: str) -> None:
        display.start()  # Not earlier: an image that is already built needs no display.
        err.print(stage)

    try:
        for wanted in layers:
            backend.usable().prepare(show, wanted)
        return backend.usable().prepare(show)
    finally:
        if display.live.is_started:
            display.stop()
