"""`arena serve`"""

from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    max_episodes: Annotated[int, Option(min=1, help="Episodes open at once.")] = 64,
) -> None:
    """Serve episodes to OpenEnv clients, over WebSocket and HTTP."""
    from arena import server
    from arena.cli.image import prepare_image

    prepare_image()
    server.serve(host, port, max_episodes)
