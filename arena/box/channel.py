"""Messages between a box's owner and its keeper: JSON, since the keeper has fewer rights than the owner."""

import dataclasses
import json
from multiprocessing.connection import Connection
from typing import Any

MAX_MESSAGE_BYTES = 256 << 20


@dataclasses.dataclass(frozen=True)
class Output:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    timed_out: bool = False
    truncated: bool = False


def send(connection: Connection, message: dict[str, Any]) -> None:
    connection.send_bytes(json.dumps(message, default=vars).encode())


def receive(connection: Connection) -> Any:
    return json.loads(connection.recv_bytes(MAX_MESSAGE_BYTES))
