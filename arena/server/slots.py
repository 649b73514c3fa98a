"""The one capacity and the one idle limit that every route shares."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial

from arena.episode import Episode
from arena.errors import BadInput
from arena.live.board import Board
from arena.live.entry import Entry
from arena.runs.players import OWN_AGENT
from arena.server.ahead import Ahead
from arena.server.failures import ServerFull
from arena.server.messages import ClientReset
from arena.server.public import Public
from arena.server.recorder import Booking, Recorder
from arena.server.slot import Slot
from arena.server.threads import Turns, in_thread
from arena.wire import Reset

log = logging.getLogger(__name__)

STOP_TIMEOUT_S = 2
BROWSER = "a person, in the browser"
TO_MAKE_ROOM = "to make room on a full server, since no request had named its episode_id"

Started = tuple[Entry, Booking]


class Slots:
    """Touched only from the event loop, so it needs no lock."""

    def __init__(
        self,
        capacity: int,
        idle_limit_s: float,
        board: Board,
        ahead: Ahead,
        recorder: Recorder,
        public: Public | None = None,
    ) -> None:
        self._board, self._ahead, self._recorder = board, ahead, recorder
        self.capacity, self.idle_limit_s, self.public = capacity, idle_limit_s, public
        self._bookings = Turns(1)
        self._open: set[Slot] = set()
        # Those whose place is promised to an episode that is still starting.
        self._leaving: set[Slot | None] = set()

    @property
    def taken(self) -> int:
        return len(self._holders())

    @property
    def full(self) -> bool:
        return self.taken >= self.capacity

    async def open(self, reset: ClientReset, replacing: Slot | None, route: str, episode_id: str | None = None) -> Slot:
        """`route` names an agent that gives no name. Nothing is closed until the box is up, in case it fails."""
        if self.public:
            self.public.check(reset)
        return await self._admit(
            reset, lambda leaving: self._start(reset, route, leaving, replacing), replacing, episode_id
        )

    async def fork(self, original: Slot, step: int | None) -> Slot:
        """A branch takes a slot like any episode, and is saved beside its original."""
        if original.booking.header.suite:
            raise BadInput("a suite's episode cannot be forked, since a branch's result would tell its answers")
        return await self._admit(original.booking.reset, lambda leaving: self._branch(original, step, leaving))

    @contextmanager
    def charged(self, reset: Reset) -> Iterator[None]:
        """On a public server, a play that is no client's episode counts as one of the visitor's who caused it."""
        slot = Slot()
        if self.public:
            slot.idle_limit_s = math.inf
            if self.full:
                raise ServerFull("the server is full; try again when an episode has ended")
            self._add(slot, reset, self._holders())
        try:
            yield
        finally:
            self._open.discard(slot)

    async def close(self, slot: Slot, because: str) -> None:
        self._open.discard(slot)
        try:
            await slot.close(because)
        except Exception:
            log.exception("An episode did not close cleanly")

    @asynccontextmanager
    async def in_service(self) -> AsyncIterator[None]:
        """Close silent slots while the server runs, and all of them when it stops."""
        sweeper = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeper.cancel()
            self.stopping()
            slots = (self.close(slot, "as the server stopped") for slot in self._open)
            closing = asyncio.gather(*slots, self._ahead.drop_older_than(0))
            with suppress(TimeoutError):
                await asyncio.wait_for(closing, STOP_TIMEOUT_S)

    def stopping(self) -> None:
        """An episode that is closed from here on was not abandoned by its agent."""
        self._recorder.stopping = True

    async def _admit(
        self,
        reset: Reset,
        start: Callable[[Slot | None], Awaitable[Started]],
        replacing: Slot | None = None,
        episode_id: str | None = None,
    ) -> Slot:
        holders = self._holders()
        leaving = replacing if replacing in holders else self._make_room(holders)
        slot = Slot(episode_id)
        self._add(slot, reset, [each for each in holders if each is not leaving])
        self._leaving.add(leaving)
        try:
            await slot.start(start(leaving))
        except BaseException:
            await self.close(slot, "before it began")
            raise
        finally:
            self._leaving.discard(leaving)
        if self.public:
            slot.ends_at = time.monotonic() + self.public.episode_limit_s
        return slot

    def _add(self, slot: Slot, reset: Reset, others: list[Slot]) -> None:
        if self.public:
            slot.holding = self.public.admit(reset, [each.holding for each in others if each.holding])
        self._open.add(slot)

    async def _start(self, reset: ClientReset, route: str, leaving: Slot | None, replacing: Slot | None) -> Started:
        """If this fails or is cancelled, the client has seen nothing, so nothing is saved or stays dealt."""
        agent, policy = reset.agent or route, "person" if route == BROWSER else OWN_AGENT
        booking = await self._bookings.make(lambda: self._recorder.book(reset, agent, policy), self._recorder.cancel)
        with ExitStack() as undo:
            undo.callback(self._recorder.cancel, booking)
            # A client could tell its case from which of the boxes that it had made ahead was taken.
            episode = await (self._ahead.start if reset.suite else self._ahead.open)(booking.reset)
            undo.callback(in_thread, episode.close)
            if leaving and leaving is not replacing:
                await self.close(leaving, TO_MAKE_ROOM)
            if replacing:
                await self.close(replacing, "by a later reset")
            undo.pop_all()
        return self._follow(episode, booking)

    async def _branch(self, original: Slot, step: int | None, leaving: Slot | None) -> Started:
        reset, checkpoint = original.entry.episode.reset, await original.checkpoint(step)
        with ExitStack() as undo:
            # One after the other, so that a fork never holds more boxes than its one slot.
            if checkpoint.fingerprint is None:
                twin = await self._ahead.start(reset)
                undo.callback(in_thread, twin.close)
                checkpoint = await in_thread(partial(twin.retrace, checkpoint))
            episode = await self._ahead.start(reset)
            undo.callback(in_thread, episode.close)
            await in_thread(lambda: episode.catch_up(checkpoint))  # It takes no turn, so it holds up no reset.
            if leaving:
                await self.close(leaving, TO_MAKE_ROOM)
            undo.pop_all()
        return self._follow(episode, original.booking)

    def _follow(self, episode: Episode, booking: Booking) -> Started:
        if not self.public:  # Strangers must not fill the disk.
            self._recorder.follow(episode, booking)
        return self._board.add(episode, booking.header.agent), booking

    def _holders(self) -> list[Slot]:
        return [slot for slot in self._open if slot.running and slot not in self._leaving]

    def _make_room(self, holders: list[Slot]) -> Slot | None:
        if len(holders) < self.capacity:
            return None
        spare = [slot for slot in holders if slot.idle_s > slot.spare_after_s]
        if not spare:
            raise ServerFull(
                f"the server is full ({self.capacity} episodes); try again when one has ended, "
                "or serve with a higher --max-episodes"
            )
        return max(spare, key=lambda slot: slot.idle_s)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(min(1, self.idle_limit_s / 10))
            for slot in list(self._open):
                if slot.idle_s > (limit_s := slot.idle_limit_s or self.idle_limit_s):
                    await self.close(slot, f"after {limit_s:g} s of silence")
                elif self.public and time.monotonic() > slot.ends_at:
                    await self.close(slot, f"at this server's limit of {self.public.episode_limit_s:g} s")
            await self._ahead.drop_older_than(self.idle_limit_s)
