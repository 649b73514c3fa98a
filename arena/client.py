"""A typed OpenEnv client for an arena server."""

from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient
from openenv.core.env_server import State

from arena.wire import MAX_TIMEOUT_S, Action, Observation

# Outlasts the longest command and the grading after it: a client that stops waiting loses its episode.
MESSAGE_TIMEOUT_S = MAX_TIMEOUT_S + 60


class ArenaClient(EnvClient[Action, Observation, State]):
    """Sends `Action`s and returns `Observation`s. `reset` takes the fields of `Reset` as keywords."""

    def __init__(
        self,
        base_url: str = "http://127.0.0.1:8000",
        *,
        token: str | None = None,
        message_timeout_s: float = MESSAGE_TIMEOUT_S,
        **options: Any,
    ) -> None:
        if token:
            options["headers"] = {**(options.get("headers") or {}), "Authorization": f"Bearer {token}"}
        super().__init__(base_url, message_timeout_s=message_timeout_s, **options)

    def _step_payload(self, action: Action) -> dict[str, Any]:
        return action.model_dump(exclude_defaults=True)

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[Observation]:
        observation = Observation(**payload["observation"], reward=payload["reward"], done=payload["done"])
        return StepResult(observation, observation.reward, observation.done)

    def _parse_state(self, payload: dict[str, Any]) -> State:
        return State.model_validate(payload)
