"""Episodes by id, for plain HTTP, where no connection ties a request to its episode."""

import math

from arena.server.failures import NoEpisode
from arena.server.messages import ClientReset
from arena.server.slot import Slot
from arena.server.slots import Slots

KEPT_AFTER_THE_END, KEPT_IF_PUBLIC = 256, 32


class Directory:
    def __init__(self, slots: Slots, claim_limit_s: float = math.inf) -> None:
        self._slots = slots
        self._claim_limit_s = claim_limit_s
        self._by_id: dict[str, Slot] = {}

    def __contains__(self, episode_id: str) -> bool:
        return episode_id in self._by_id

    @property
    def full(self) -> bool:
        return self._slots.full

    def find(self, episode_id: str) -> Slot:
        slot = self._by_id.get(episode_id)
        if slot is None:
            raise NoEpisode("no episode has that episode_id, or it ended long ago; POST /reset returns a new one")
        slot.spare_after_s = math.inf
        return slot

    async def reset(self, episode_id: str | None, reset: ClientReset, route: str) -> Slot:
        """Start an episode, in place of the one named. The caller never chooses the new id."""
        await self._forget_the_oldest()
        replacing = self._by_id.get(episode_id or "")
        # One that has ended holds no slot, and keeps its grade.
        slot = await self._slots.open(reset, replacing if replacing and replacing.running else None, route)
        return self._add(slot)

    async def fork(self, original: Slot, step: int | None) -> Slot:
        await self._forget_the_oldest()
        return self._add(await self._slots.fork(original, step))

    def _add(self, slot: Slot) -> Slot:
        slot.spare_after_s = self._claim_limit_s
        self._by_id[slot.id] = slot
        return slot

    async def _forget_the_oldest(self) -> None:
        ended = [slot for slot in self._by_id.values() if not slot.running]
        kept = KEPT_IF_PUBLIC if self._slots.public else KEPT_AFTER_THE_END
        for slot in sorted(ended, key=lambda slot: slot.idle_s)[kept:]:
            self._by_id.pop(slot.id, None)
            await self._slots.close(slot, "long after its end")
