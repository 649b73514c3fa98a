"""Works out which episode an HTTP request with no id means, and refuses it where that could be another client's."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

from arena.server.directory import Directory
from arena.server.failures import Ambiguous, NoEpisode
from arena.server.messages import ClientReset, Fork
from arena.server.slot import Slot

ROUTE = "HTTP client"


class Caller(NamedTuple):
    """All that a request tells of who sent it."""

    address: str
    program: str
    cookie: str | None

    def resembles(self, other: "Caller") -> bool:
        return (self.address, self.program) == (other.address, other.program)


@dataclass
class _Claim:
    slot: Slot
    caller: Caller  # With the cookie that its reset was answered with.
    guarded: bool  # Its client has shown that cookie or the id, so a request with neither is someone else's.
    named: bool = False
    played: bool = False
    left: bool = False  # Its client has gone on to a later episode.

    def may_belong_to(self, caller: Caller) -> bool:
        return caller.cookie == self.caller.cookie if caller.cookie else not self.guarded


class Callers:
    def __init__(self, directory: Directory, *, public: bool) -> None:
        self._directory, self._public = directory, public
        self._claims: dict[str, _Claim] = {}

    def find(self, caller: Caller, episode_id: str | None, *, playing: bool = False) -> Slot:
        if episode_id is not None:
            slot = self._directory.find(episode_id)
            if known := self._claims.get(slot.id):
                known.named, known.guarded, known.left = True, True, False
            return slot
        if self._public:
            raise NoEpisode("a public server needs the episode_id that your reset returned; send it")
        alike = self._alike(caller)
        claim = next((each for each in reversed(alike) if each.may_belong_to(caller)), None)
        if claim is None:
            raise NoEpisode("this client has no episode; POST /reset first, and send the episode_id that it returns")
        if claim.left or any(each.slot.running and not each.left for each in alike if each is not claim):
            raise Ambiguous("this could mean more than one episode; send the episode_id that your reset returned")
        claim.guarded |= bool(caller.cookie)
        claim.played |= playing
        return self._directory.find(claim.slot.id)

    async def reset(self, caller: Caller, episode_id: str | None, reset: ClientReset) -> tuple[Slot, str]:
        """The new episode, and the cookie by which its client is known again."""
        own = [each for each in self._alike(caller) if each.may_belong_to(caller)]
        # A client that plays without ids has only one episode at a time.
        left = [each for each in own if (each.played and not each.named) or not each.slot.running]
        if self._directory.full and episode_id is None:
            episode_id = next((each.slot.id for each in left if each.slot.running), None)
        slot = await self._directory.reset(episode_id, reset, ROUTE)
        for claim in left:
            claim.left, claim.slot.spare_after_s = True, 0
        cookie = caller.cookie or secrets.token_hex(16)
        self._claims = {known: claim for known, claim in self._claims.items() if known in self._directory}
        self._claims[slot.id] = _Claim(slot, caller._replace(cookie=cookie), guarded=bool(caller.cookie))
        return slot, cookie

    async def fork(self, caller: Caller, fork: Fork) -> Slot:
        """A branch has no claim, so only its id reaches it."""
        return await self._directory.fork(self.find(caller, fork.episode_id), fork.step)

    def _alike(self, caller: Caller) -> list[_Claim]:
        """Strangers may share an address and a program."""
        return [] if self._public else [claim for claim in self._claims.values() if claim.caller.resembles(caller)]
