from contextlib import ExitStack

import pytest

from arena.episode import Episode
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for
from arena.wire import Action, Reset
from tests.llm.provider import no_real_settings
from tests.server.conftest import no_server_settings, server, start_server

__all__ = ["no_real_settings", "no_server_settings", "server", "start_server"]


class Desk:
    """A real episode together with its answers. It is coached, so that each step shows its reward."""

    def __init__(self, task, seed, **fields):
        reset = Reset(task_id=task, seed=seed, mode="coached", **fields)
        self.case, self.episode, self._oracle = case_for(reset).answers, Episode(reset), Oracle(reset)

    def call(self, tool, /, **args):
        return self.episode.step(Action(tool=tool, args=args))

    def run(self, command):
        observation = self.episode.step(Action(command=command))
        assert not observation.security_violation
        return observation

    def follow_oracle_until(self, tool):
        """Returns the arguments that it would have given that tool."""
        while (action := self._oracle.act(None).action).tool != tool:
            self.episode.step(action)
        return action.args

    @property
    def bonuses(self):
        """What the steps earned in all, before the last one settled that against the score."""
        result = self.episode.observation.result
        return round(result.breakdown["shaping"] + result.score, 6)

    @property
    def parts(self):
        return {name: part["earned"] for name, part in self.episode.observation.result.breakdown["parts"].items()}


@pytest.fixture
def open_desk():
    with ExitStack() as episodes:

        def open_desk(*args, **fields):
            desk = Desk(*args, **fields)
            episodes.enter_context(desk.episode)
            return desk

        yield open_desk
