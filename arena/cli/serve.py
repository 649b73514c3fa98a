"""`arena serve`"""

from typing import Annotated

from typer import Option

from arena.cli import options as opt


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    max_episodes: Annotated[int, Option(min=1, help="Episodes open at once.")] = 64,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Serve episodes to OpenEnv clients, over WebSocket and HTTP."""
    from arena import server
    from arena.cli.console import err
    from arena.cli.image import prepare_image
    from arena.errors import SetupError

    try:
        prepare_image()
    except SetupError as error:  # Pages and health checks still work, and each reset says what is missing.
        err.print(f"Serving without boxes. {error}", style="yellow")
    server.serve(host, port, max_episodes)
