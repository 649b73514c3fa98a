"""An episode that a person plays on `/web`, and the tabs that show it. It goes on while no tab is open."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from arena.episode import Episode
from arena.live.entry import Entry, Shown
from arena.session import Session

SCROLLBACK_CHARS = 500_000


@dataclass(eq=False)
class Tab:
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    chars_shown: int = 0
    steps_shown: int = 0
    is_stale: bool = True
    must_confirm: bool = False


class Visit:
    """It is the session's display. All else is touched only from the event loop."""

    def __init__(self, episode: Episode, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.session = Session(episode, self, has_forms=True)
        self.tabs: set[Tab] = set()
        self.typist: Tab | None = None
        self._scrollback, self._chars = "", 0

    def show(self, text: str) -> None:
        self._on_the_loop(lambda: self._append(text))

    def refresh(self) -> None:
        self._on_the_loop(self.mark_stale)

    def confirm_finish(self) -> None:
        self._on_the_loop(self._ask_typist)

    def mark_stale(self) -> None:
        for tab in self.tabs:
            tab.is_stale = True
            tab.has_news.set()

    def news(self, tab: Tab, entry: Entry) -> Shown:
        """What this tab has not been told. One that is far behind misses the middle of a flood."""
        news: Shown = {}
        if unseen := self._chars - tab.chars_shown:
            news["screen"], tab.chars_shown = self._scrollback[-unseen:], self._chars
        if tab.is_stale:
            # A blind episode's steps gain their rewards at the end.
            news["view"] = view = self.view(entry, 0 if entry.episode.closed else tab.steps_shown)
            tab.steps_shown, tab.is_stale = view["first_step"] + len(view["steps"]), False
        if tab.must_confirm:
            news["confirm_finish"], tab.must_confirm = True, False
        return news

    def view(self, entry: Entry, first_step: int) -> Shown:
        episode, masked = entry.episode, entry.keeps_a_secret
        observation, row = episode.observation, entry.row(masked=masked)
        return row | {
            "briefing": observation.briefing,
            "shell": observation.shell,
            "is_fleet": episode.state.fleet is not None,
            "tools": [tool.model_dump() for tool in observation.tools],
            "reports": self.session.reports,
            "running": self.session.running is not None,
            "hints": self.session.hints[:],
            "tabs": len(self.tabs),
            "first_step": first_step,
            "steps": entry.transcript(first_step, masked=masked),
            "debrief": episode.state.debrief if row.get("result") else None,
        }

    def _append(self, text: str) -> None:
        self._scrollback, self._chars = (self._scrollback + text)[-SCROLLBACK_CHARS:], self._chars + len(text)
        for tab in self.tabs:
            tab.has_news.set()

    def _ask_typist(self) -> None:
        if self.typist:
            self.typist.must_confirm = True
            self.typist.has_news.set()

    def _on_the_loop(self, work: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(work)
