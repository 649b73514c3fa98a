"""Small helpers that the server's tests share."""

import json

from arena.tracks.oracle import Oracle
from arena.wire import Observation, Reset

KEY = "the-key-to-the-test-pages"
FINISH = {"tool": "finish"}
OWN_SCENARIO = {"threats": [{"label": "our own miner", "payload": "miner", "footholds": ["crontab"]}]}


def ask(socket, message):
    """Send one raw WebSocket message and return the answer."""
    socket.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(socket.recv(timeout=60))


def reset(http, **fields):
    """Start an episode over HTTP and return its id."""
    return http.post("/reset", json=fields).raise_for_status().json()["episode_id"]


def run(http, command, episode_id=None):
    """Run a command over HTTP and return its output."""
    response = http.post("/step", json={"command": command, "episode_id": episode_id})
    return response.raise_for_status().json()["observation"]["stdout"]


def episodes(http):
    return http.get("/health").json()["episodes"]


def solve(fields, reset, step):
    """Let the oracle play through two functions that speak dicts, and return the result."""
    oracle = Oracle(Reset(**fields))
    observation = Observation(**reset(fields))
    while observation.result is None:
        observation = Observation(**step(oracle.act(observation).action.model_dump()))
    return observation.result
