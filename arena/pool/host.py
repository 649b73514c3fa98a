"""The episodes that one worker holds."""

from dataclasses import dataclass
from typing import Any, Self

import validator
from arena.box.channel import ListedProcess
from arena.box.supervisor.rlimits import allow_many_open_files
from arena.debrief import Debrief
from arena.episode import ENDED, Episode
from arena.errors import BadInput
from arena.runs.versions import current_versions
from arena.wire import Action, Observation, Reset


@dataclass(frozen=True)
class Standing:
    """All that can be read of an episode between two steps."""

    observation: Observation
    steps_taken: int
    score: float | None
    scenario_key: str
    debrief: Debrief | None
    defence: Reset

    @classmethod
    def of(cls, episode: Episode) -> Self:
        return cls(
            episode.observation,
            episode.steps_taken,
            episode.score,
            episode.scenario_key,
            episode.debrief(),
            episode.defence,
        )


class Host:
    """Called from many threads. By itself, it is the worker inside the caller's own process."""

    def __init__(self) -> None:
        self._episodes: dict[int, Episode] = {}

    def call(self, verb: str, *arguments: object) -> Any:
        return getattr(self, f"_{verb}")(*arguments)

    def stop(self) -> None:
        for key in list(self._episodes):
            self._close(key)

    def _prepare(self) -> dict[str, str]:
        allow_many_open_files()
        validator.check("true")  # Loads the parsers now, so that the first step does not wait for them.
        return current_versions()

    def _open(self, key: int, reset: Reset) -> Standing:
        episode = self._episodes[key] = Episode(reset)
        return Standing.of(episode)

    def _step(self, key: int, action: Action) -> Standing:
        if (episode := self._episodes.get(key)) is None:
            raise BadInput(ENDED)
        if episode.step(action).done:
            self._close(key)
        return Standing.of(episode)

    def _interrupt(self, key: int) -> None:
        if episode := self._episodes.get(key):
            episode.interrupt()

    def _processes(self, key: int) -> list[ListedProcess] | None:
        episode = self._episodes.get(key)
        return episode.processes() if episode else None

    def _papers(self, key: int) -> dict[str, str] | None:
        episode = self._episodes.get(key)
        return episode.documents() if episode else None

    def _close(self, key: int) -> None:
        if episode := self._episodes.pop(key, None):
            episode.interrupt()  # The caller may have given up on a step that still runs.
            episode.close()
