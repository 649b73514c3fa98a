"""`arena serve`"""

from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.cli import options as opt

if TYPE_CHECKING:
    from arena.backends.choice import BackendChoice


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    max_episodes: Annotated[
        int | None, Option(min=1, help="Episodes open at once.", show_default="64, or 8 with --public")
    ] = None,
    public: Annotated[
        bool, Option("--public", help="Let strangers play with no token, each within limits. Nothing is saved.")
    ] = False,
    runs: Annotated[
        list[Path] | None,
        Option(
            exists=True,
            help="A run file or folder for /benchmarks and /demo. Repeat it for more.",
            show_default="benchmarks, runs",
        ),
    ] = None,
    out: opt.Folder = Path("runs"),
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Serve episodes to OpenEnv clients, and the terminal, dashboard and viewer to browsers."""
    from arena import server
    from arena.backends.choice import choose_backend
    from arena.backends.image import prepare_image
    from arena.console import err
    from arena.errors import SetupError
    from arena.viewer.library import USUAL_FOLDERS

    settings = server.Settings.from_environment(**{"public": True} if public else {})
    choice = choose_backend(backend, image, runtime)
    try:
        prepare_image(choice)
        if choice.usable().name == "vm":
            Thread(target=_boot_guest, args=[choice], daemon=True).start()
    except SetupError as error:  # Pages and health checks still work, and each reset says what is missing.
        err.print(f"Serving without boxes. {error}", style="yellow")
    server.serve(host, port, max_episodes, settings, runs=runs or USUAL_FOLDERS, out=out, backend=choice)


def _boot_guest(choice: "BackendChoice") -> None:
    """Not through the pool, which would take this for load, and boot a second guest for the first client."""
    from arena import ArenaError, Episode, Reset

    with suppress(ArenaError):  # The first reset meets it again, and tells its client.
        Episode(Reset(), choice).close()
