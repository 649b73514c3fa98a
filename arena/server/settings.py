"""What an operator can change, each through an `ARENA_` variable in the environment, or else in `.env`."""

import math
import secrets
from typing import Self

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.errors import BadInput

DEFAULT_MAX_EPISODES = 64
# A silent client's connection or session outlives its episode, so that it can be told what became of that.
LINGER_S = 600


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ARENA_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        frozen=True,
    )

    token: SecretStr | None = None
    pages_key: SecretStr = Field(default_factory=lambda: SecretStr(secrets.token_hex(16)), min_length=16)
    allow_no_token: bool = False
    allowed_hosts: str = Field("", description="Names that clients may call this server by, with commas between.")
    idle_limit_s: float = Field(600, gt=0, allow_inf_nan=False)
    away_limit_s: float = Field(4 * 3600, gt=0, allow_inf_nan=False, description="For an episode with no page open.")
    claim_limit_s: float = Field(math.inf, ge=0, description="How long a full server keeps an unused HTTP episode.")

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = (f"ARENA_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
            raise BadInput("; ".join(problems)) from None
        except (OSError, UnicodeError):  # Going on without it could leave the server open.
            raise BadInput("Cannot read .env. Make it readable, and save it as UTF-8.") from None

    @property
    def loopback_only(self) -> bool:
        return not (self.token or self.allow_no_token)
