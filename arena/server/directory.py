"""Finds the episode that a plain HTTP request means, since no connection ties the two together."""

import math

from arena.server.failures import NoEpisode
from arena.server.messages import ClientReset, Reply
from arena.server.slot import Slot
from arena.server.slots import Slots
from arena.wire import Action

KEPT_AFTER_THE_END = 256


class Directory:
    """HTTP clients never hang up, so an episode that nobody has named by id is the first to lose its slot."""

    def __init__(self, slots: Slots, claim_limit_s: float) -> None:
        self._slots = slots
        self._claim_limit_s = claim_limit_s
        self._by_id: dict[str, Slot] = {}
        self._last: Slot | None = None
        self._last_is_named = False
        self._last_is_played = False

    def find(self, episode_id: str | None) -> Slot:
        if episode_id is None:
            if self._last is None:
                raise NoEpisode("there is no episode yet; POST /reset first")
            return self._last
        slot = self._by_id.get(episode_id)
        if slot is None:
            raise NoEpisode("no episode has that episode_id, or it ended long ago; POST /reset returns a new one")
        slot.spare_after_s = math.inf
        self._last_is_named |= slot is self._last
        return slot

    async def step(self, episode_id: str | None, action: Action) -> Reply:
        slot = self.find(episode_id)
        slot.spare_after_s = math.inf
        self._last_is_played |= slot is self._last
        return await slot.step(action)

    async def reset(self, episode_id: str | None, reset: ClientReset, route: str) -> Reply:
        """Start an episode, in place of the one named. The caller never chooses the new id."""
        replacing = self._by_id.get(episode_id or "")
        if replacing is None and self._slots.full:
            replacing = self._played_without_id()
        # One that has ended holds no slot, and keeps its grade.
        slot = await self._slots.open(reset, replacing if replacing and replacing.running else None, route)
        # Whoever played it without its id can no longer reach it.
        if abandoned := self._played_without_id():
            abandoned.spare_after_s = 0
        slot.spare_after_s = self._claim_limit_s
        self._by_id[slot.id] = self._last = slot
        self._last_is_named = self._last_is_played = False
        await self._forget_the_oldest()
        return slot.reply()

    def _played_without_id(self) -> Slot | None:
        return self._last if self._last_is_played and not self._last_is_named else None

    async def _forget_the_oldest(self) -> None:
        ended = [slot for slot in self._by_id.values() if not slot.running]
        for slot in sorted(ended, key=lambda slot: slot.idle_s)[KEPT_AFTER_THE_END:]:
            self._by_id.pop(slot.id, None)
            await self._slots.close(slot, "long after its end")
