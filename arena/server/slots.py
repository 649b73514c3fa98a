"""The one capacity and the one idle limit that every route shares."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from arena.live.board import Board
from arena.server.ahead import Ahead
from arena.server.failures import ServerFull
from arena.server.session import Session
from arena.wire import Reset

log = logging.getLogger(__name__)

STOP_TIMEOUT_S = 2


class Slots:
    """Touched only from the event loop, so it needs no lock."""

    def __init__(self, capacity: int, idle_limit_s: float, board: Board, ahead: Ahead) -> None:
        self._ahead = ahead
        self._board = board
        self.capacity = capacity
        self._idle_limit_s = idle_limit_s
        self._open: set[Session] = set()
        # Sessions whose slot is promised to an episode that is still starting.
        self._leaving: set[Session | None] = set()

    @property
    def taken(self) -> int:
        return len(self._holders())

    @property
    def full(self) -> bool:
        return self.taken >= self.capacity

    async def open(self, reset: Reset, replacing: Session | None, agent: str, episode_id: str | None = None) -> Session:
        """Start an episode. Nothing is closed until its box is up, so a bad reset costs nobody theirs."""
        holders = self._holders()
        leaving = replacing if replacing in holders else self._make_room(holders)
        session = Session(episode_id)
        self._open.add(session)
        self._leaving.add(leaving)
        try:
            await session.start(self._ahead.open(reset), self._board, reset.agent or agent)
        except BaseException:
            await self.close(session, "before it began")
            raise
        finally:
            self._leaving.discard(leaving)
        if leaving and leaving is not replacing:
            await self.close(leaving, "to make room on a full server, since no request had named its episode_id")
        if replacing:
            await self.close(replacing, "by a later reset")
        return session

    async def close(self, session: Session, because: str) -> None:
        self._open.discard(session)
        try:
            await session.close(because)
        except Exception:
            log.exception("An episode did not close cleanly")

    @asynccontextmanager
    async def in_service(self) -> AsyncIterator[None]:
        """Close silent sessions while the server runs, and all of them when it stops."""
        sweeper = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeper.cancel()
            sessions = (self.close(session, "as the server stopped") for session in self._open)
            closing = asyncio.gather(*sessions, self._ahead.drop_older_than(0))
            # Closing waits for a running command. Such a box ends with its command, or with this process.
            with suppress(TimeoutError):
                await asyncio.wait_for(closing, STOP_TIMEOUT_S)

    def _holders(self) -> list[Session]:
        return [session for session in self._open if session.running and session not in self._leaving]

    def _make_room(self, holders: list[Session]) -> Session | None:
        if len(holders) < self.capacity:
            return None
        spare = [session for session in holders if session.idle_s > session.spare_after_s]
        if not spare:
            raise ServerFull(
                f"the server is full ({self.capacity} episodes); try again when one has ended, "
                "or serve with a higher --max-episodes"
            )
        return max(spare, key=lambda session: session.idle_s)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(min(1, self._idle_limit_s / 10))
            for session in list(self._open):
                if session.idle_s > self._idle_limit_s:
                    await self.close(session, f"after {self._idle_limit_s:g} s of silence")
            await self._ahead.drop_older_than(self._idle_limit_s)
