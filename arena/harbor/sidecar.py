"""Plays one case for the agent in the container beside it.

It makes the file `ready` in the folder. Once Harbor has made `stop` there, it scores the episode as it stands,
leaves the run file and `reward.json`, and then makes `done`.
"""

import asyncio
import json
import signal
import socket
from pathlib import Path

from arena.episode import TRIES_PER_STEP
from arena.gateway.server import offering
from arena.pool import local_pool
from arena.runs.players import OWN_AGENT
from arena.server.messages import ClientReset
from arena.server.recorder import Recorder

POLL_S = 0.2


def serve(reset_file: Path, folder: Path, host: str, port: int) -> None:
    folder.mkdir(exist_ok=True)
    reset = ClientReset.model_validate_json(reset_file.read_bytes())
    asyncio.run(_play(reset, folder, socket.create_server((host, port))))
    (folder / "done").touch()
    signal.pause()  # Harbor fetches the results from the running container.


async def _play(reset: ClientReset, folder: Path, listener: socket.socket) -> None:
    pool = local_pool()
    recorder = Recorder(folder, pool)
    booking = recorder.book(reset, "Harbor agent", OWN_AGENT)
    with pool.reset(booking.reset) as episode:
        episode.tries = TRIES_PER_STEP
        recorder.follow(episode, booking)
        async with offering(episode, listener, "/mcp"):
            (folder / "ready").touch()
            while not (folder / "stop").exists():
                await asyncio.sleep(POLL_S)
        if (score := episode.settle().score) is not None:
            (folder / "reward.json").write_text(json.dumps({"reward": score}))
