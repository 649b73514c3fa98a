"""A typed OpenEnv client for an arena server."""

import os
import secrets
import subprocess
from typing import Any
from urllib.parse import quote

from openenv.core.client_types import StepResult
from openenv.core.containers.runtime import ContainerProvider, LocalDockerProvider
from openenv.core.env_client import EnvClient
from openenv.core.env_server import State

from arena.box.limits import EMULATION_SLOWDOWN
from arena.errors import SetupError
from arena.wire import MAX_TIMEOUT_S, Action, Observation

# Outlasts the longest command and the grading after it, even under emulation: a client that stops waiting loses its
# episode. Pings find a dead server far sooner.
MESSAGE_TIMEOUT_S = (MAX_TIMEOUT_S + 60) * EMULATION_SLOWDOWN
START_TIMEOUT_S = 120.0


class DockerProvider(LocalDockerProvider):
    """Starts the server image for any OpenEnv client, on loopback and with a token that only this process knows.

    OpenEnv's own provider publishes the port to the whole network, and has no way to give its client a token.
    """

    def start_container(
        self, image: str, port: int | None = None, env_vars: dict[str, str] | None = None, **kwargs: Any
    ) -> str:
        variables = dict(env_vars or {})
        token = variables["ARENA_TOKEN"] = variables.get("ARENA_TOKEN") or secrets.token_urlsafe()
        # Other users can read a command's arguments, so the token goes by the environment.
        passed = [f"--env={name}={value}" for name, value in variables.items() if name != "ARENA_TOKEN"]
        created = ["create", "--rm", f"--publish=127.0.0.1:{port or ''}:8000", "--env=ARENA_TOKEN", *passed, image]
        self._container_id = _docker(*created, ARENA_TOKEN=token)
        _docker("start", self._container_id)
        return f"http://arena:{quote(token, safe='')}@{_docker('port', self._container_id, '8000')}"

    def wait_for_ready(self, base_url: str, timeout_s: float = START_TIMEOUT_S) -> None:
        super().wait_for_ready(base_url, timeout_s)


def _docker(*arguments: str, **variables: str) -> str:
    done = subprocess.run(["docker", *arguments], env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"`docker {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout.strip()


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

    @classmethod
    def from_docker_image(cls, image: str, provider: ContainerProvider | None = None, **options: Any) -> Any:
        provider = provider or DockerProvider()  # type: ignore[no-untyped-call]
        return super().from_docker_image(image, provider, **options)

    def _step_payload(self, action: Action) -> dict[str, Any]:
        return action.model_dump(exclude_defaults=True)

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[Observation]:
        observation = Observation(**payload["observation"], reward=payload["reward"], done=payload["done"])
        return StepResult(observation, observation.reward, observation.done)

    def _parse_state(self, payload: dict[str, Any]) -> State:
        return State.model_validate(payload)
