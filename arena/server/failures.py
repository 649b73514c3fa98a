"""What a client is told when something goes wrong, on either route."""

import logging
from asyncio import CancelledError
from typing import Literal, NamedTuple

from arena.episode import Diverged
from arena.errors import ArenaError, BadInput, BoxError, SetupError

log = logging.getLogger(__name__)

# OpenEnv's codes.
Code = Literal[
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "VALIDATION_ERROR",
    "EXECUTION_ERROR",
    "CAPACITY_REACHED",
    "FACTORY_ERROR",
    "SESSION_ERROR",
]


class NotJson(BadInput):
    """The request could not be decoded."""


class TooLarge(BadInput):
    """The request is over the size limit."""


class UnknownType(BadInput):
    """The WebSocket message is of no type that we answer."""


class NoEpisode(BadInput):
    """The episode never began, or is gone."""


class Ambiguous(BadInput):
    """The request names no episode, and could mean another client's."""


class NeedsKey(ArenaError):
    """Only whoever started the server may see this."""


class ServerFull(ArenaError):
    """Every slot holds a running episode."""


class OverLimit(ServerFull):
    """One visitor has had their share of a public server."""

    def __init__(self, message: str, wait_s: int = 1) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class NotPublic(ArenaError):
    """A public server does not do this for anyone."""


class SuitePlayed(ArenaError):
    """The agent has been dealt every case of its suite."""


class Failure(NamedTuple):
    status: int
    code: Code
    message: str


# Subclasses come before their bases.
EXPLAINED: dict[type[ArenaError], tuple[int, Code]] = {
    NotJson: (400, "INVALID_JSON"),
    TooLarge: (413, "VALIDATION_ERROR"),
    UnknownType: (400, "UNKNOWN_TYPE"),
    NoEpisode: (404, "SESSION_ERROR"),
    Ambiguous: (409, "SESSION_ERROR"),
    Diverged: (409, "SESSION_ERROR"),
    NeedsKey: (403, "SESSION_ERROR"),
    NotPublic: (403, "VALIDATION_ERROR"),
    BadInput: (422, "VALIDATION_ERROR"),
    SuitePlayed: (409, "SESSION_ERROR"),
    ServerFull: (429, "CAPACITY_REACHED"),
    SetupError: (503, "FACTORY_ERROR"),
    BoxError: (503, "EXECUTION_ERROR"),
}


def explain(error: Exception | CancelledError) -> Failure:
    """Say what went wrong. An unexpected error may quote the answers, so its text goes only to the log."""
    if isinstance(error, CancelledError):
        return Failure(503, "SESSION_ERROR", "the server is stopping")
    for kind, (status, code) in EXPLAINED.items():
        if isinstance(error, kind):
            return Failure(status, code, str(error))
    log.error("A request failed", exc_info=error)
    return Failure(500, "EXECUTION_ERROR", "the arena failed; the server's log says why")
