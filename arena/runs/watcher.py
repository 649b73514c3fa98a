"""Those who follow a run."""

from arena.pool import PooledEpisode
from arena.runs.records import EpisodeRecord, Step
from arena.wire import Action, Reset


class Watcher:
    """Hears how a run goes, from the threads that play it. Override what you need."""

    def run_started(self, total: int, saved: int) -> None:
        """The file already holds `saved` of the `total` episodes."""

    def episode_started(self, reset: Reset) -> None: ...

    def box_opened(self, episode: PooledEpisode) -> None: ...

    def acting(self, action: Action | None) -> None:
        """An action is under way, or with None, was turned down."""

    def stepped(self, number: int, step: Step) -> None: ...

    def episode_ended(self, record: EpisodeRecord) -> None: ...

    def run_ended(self) -> None: ...


class Watchers(Watcher):
    """Tells each in turn."""

    def __init__(self, *watchers: Watcher) -> None:
        self._watchers = watchers

    def run_started(self, total: int, saved: int) -> None:
        for watcher in self._watchers:
            watcher.run_started(total, saved)

    def episode_started(self, reset: Reset) -> None:
        for watcher in self._watchers:
            watcher.episode_started(reset)

    def box_opened(self, episode: PooledEpisode) -> None:
        for watcher in self._watchers:
            watcher.box_opened(episode)

    def acting(self, action: Action | None) -> None:
        for watcher in self._watchers:
            watcher.acting(action)

    def stepped(self, number: int, step: Step) -> None:
        for watcher in self._watchers:
            watcher.stepped(number, step)

    def episode_ended(self, record: EpisodeRecord) -> None:
        for watcher in self._watchers:
            watcher.episode_ended(record)

    def run_ended(self) -> None:
        for watcher in self._watchers:
            watcher.run_ended()
