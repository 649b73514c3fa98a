"""What an operator can change, each through an `ARENA_` environment variable."""

from typing import Self

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.errors import BadInput

DEFAULT_MAX_EPISODES = 64


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True, frozen=True)

    token: SecretStr | None = None
    allow_no_token: bool = False
    allowed_hosts: str = Field("", description="Names that clients may call this server by, with commas between.")
    idle_limit_s: float = Field(600, gt=0, allow_inf_nan=False)
    claim_limit_s: float = Field(20, ge=0, description="How long a full server keeps an HTTP episode nobody has used.")

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = (f"ARENA_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
            raise BadInput("; ".join(problems)) from None

    @property
    def loopback_only(self) -> bool:
        return not (self.token or self.allow_no_token)
