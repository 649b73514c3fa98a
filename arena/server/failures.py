"""What a client is told when something goes wrong, on either route."""

import logging
from asyncio import CancelledError
from typing import NamedTuple

from fastapi.exceptions import RequestValidationError
from openenv.core.env_server import WSErrorCode

from arena.episode import Diverged
from arena.errors import ArenaError, BadInput, BoxError, SetupError

log = logging.getLogger(__name__)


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
    code: WSErrorCode
    message: str


# Subclasses come before their bases.
EXPLAINED: dict[type[ArenaError], tuple[int, WSErrorCode]] = {
    NotJson: (400, WSErrorCode.INVALID_JSON),
    TooLarge: (413, WSErrorCode.VALIDATION_ERROR),
    UnknownType: (400, WSErrorCode.UNKNOWN_TYPE),
    NoEpisode: (404, WSErrorCode.SESSION_ERROR),
    Ambiguous: (409, WSErrorCode.SESSION_ERROR),
    Diverged: (409, WSErrorCode.SESSION_ERROR),
    NeedsKey: (403, WSErrorCode.SESSION_ERROR),
    NotPublic: (403, WSErrorCode.VALIDATION_ERROR),
    BadInput: (422, WSErrorCode.VALIDATION_ERROR),
    SuitePlayed: (409, WSErrorCode.SESSION_ERROR),
    ServerFull: (429, WSErrorCode.CAPACITY_REACHED),
    SetupError: (503, WSErrorCode.FACTORY_ERROR),
    BoxError: (503, WSErrorCode.EXECUTION_ERROR),
}


def explain(error: Exception | CancelledError) -> Failure:
    """Say what went wrong. An unexpected error may quote the answers, so its text goes only to the log."""
    if isinstance(error, CancelledError):
        return Failure(503, WSErrorCode.SESSION_ERROR, "the server is stopping")
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return Failure(422, WSErrorCode.VALIDATION_ERROR, f"{problem['loc'][-1]}: {problem['msg']}")
    for kind, (status, code) in EXPLAINED.items():
        if isinstance(error, kind):
            return Failure(status, code, str(error))
    log.error("A request failed", exc_info=error)
    return Failure(500, WSErrorCode.EXECUTION_ERROR, "the arena failed; the server's log says why")
