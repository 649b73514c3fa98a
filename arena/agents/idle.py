"""The floor that any score must be read against."""

from arena.agents.base import FINISH, Turn
from arena.wire import Observation


class Idle:
    def act(self, observation: Observation) -> Turn:
        return Turn(FINISH)
