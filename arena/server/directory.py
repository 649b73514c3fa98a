"""Finds the episode that a plain HTTP request means, since no connection ties the two together."""

import math

from arena.server.failures import NoEpisode
from arena.server.messages import Reply
from arena.server.session import Session
from arena.server.slots import Slots
from arena.wire import Action, Reset

KEPT_AFTER_THE_END = 256


class Directory:
    """HTTP clients never hang up, so an episode that nobody has named by id is the first to lose its slot."""

    def __init__(self, slots: Slots, claim_limit_s: float) -> None:
        self._slots = slots
        self._claim_limit_s = claim_limit_s
        self._sessions: dict[str, Session] = {}
        self._last: Session | None = None
        self._last_is_named = False
        self._last_is_played = False

    def find(self, episode_id: str | None) -> Session:
        if episode_id is None:
            if self._last is None:
                raise NoEpisode("there is no episode yet; POST /reset first")
            return self._last
        session = self._sessions.get(episode_id)
        if session is None:
            raise NoEpisode("no episode has that episode_id, or it ended long ago; POST /reset returns a new one")
        session.spare_after_s = math.inf
        self._last_is_named |= session is self._last
        return session

    async def step(self, episode_id: str | None, action: Action) -> Reply:
        session = self.find(episode_id)
        session.spare_after_s = math.inf
        self._last_is_played |= session is self._last
        return await session.step(action)

    async def reset(self, episode_id: str | None, reset: Reset, agent: str) -> Reply:
        """Start an episode, in place of the one named. The caller never chooses the new id."""
        replacing = self._sessions.get(episode_id or "")
        if replacing is None and self._slots.full:
            replacing = self._played_without_id()
        # One that has ended holds no slot, and keeps its grade.
        session = await self._slots.open(reset, replacing if replacing and replacing.running else None, agent)
        # Whoever played it without its id can no longer reach it.
        if abandoned := self._played_without_id():
            abandoned.spare_after_s = 0
        session.spare_after_s = self._claim_limit_s
        self._sessions[session.id] = self._last = session
        self._last_is_named = self._last_is_played = False
        await self._forget_the_oldest()
        return session.reply()

    def _played_without_id(self) -> Session | None:
        return self._last if self._last_is_played and not self._last_is_named else None

    async def _forget_the_oldest(self) -> None:
        ended = [session for session in self._sessions.values() if not session.running]
        for session in sorted(ended, key=lambda session: session.idle_s)[KEPT_AFTER_THE_END:]:
            self._sessions.pop(session.id, None)
            await self._slots.close(session, "long after its end")
