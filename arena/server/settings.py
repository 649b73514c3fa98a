"""What an operator can change, each through an `ARENA_` variable in the environment, or else in `.env`."""

import math
import secrets
from ipaddress import ip_network
from typing import Any, Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.errors import BadInput

# A silent client's connection or session outlives its episode, so that it can be told what became of that.
LINGER_S = 600


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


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
    public: bool = False
    max_episodes: int = Field(default_factory=lambda given: 8 if given.get("public") else 64, ge=1)
    allowed_hosts: str = Field("", description="Names that clients may call this server by, with commas between.")
    trusted_proxies: str = Field("", description="The networks whose X-Forwarded-For is believed, with commas between.")
    framed_by: str = Field("", pattern=r"^(https?://[\w.:-]+[, ]*)*$", description="Sites that may frame /web.")
    idle_limit_s: float = Field(600, gt=0, allow_inf_nan=False)
    away_limit_s: float = Field(
        default_factory=lambda given: 600 if given.get("public") else 4 * 3600,
        gt=0,
        allow_inf_nan=False,
        description="For an episode with no page open.",
    )
    claim_limit_s: float = Field(math.inf, ge=0, description="How long a full server keeps an unused HTTP episode.")
    # These three hold only on a public server.
    visitor_episodes: int = Field(2, ge=1)
    visitor_episodes_per_hour: int = Field(60, ge=1)
    episode_limit_s: float = Field(3600, gt=0, allow_inf_nan=False)

    @field_validator("trusted_proxies")
    @classmethod
    def _are_networks(cls, networks: str) -> str:
        """Uvicorn ignores one that is misspelt, and for `*` believes what a visitor wrote."""
        for network in listed(networks):
            if not ip_network(network).prefixlen:
                raise ValueError(f"{network} would trust every visitor; name only the proxy's own network")
        return networks

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        try:
            return cls(**given)
        except ValidationError as error:
            own = (problem for problem in error.errors() if problem["type"] != "default_factory_not_called")
            problems = (f"ARENA_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in own)
            raise BadInput("; ".join(problems)) from None
        except (OSError, UnicodeError):  # Going on without it could leave the server open.
            raise BadInput("Cannot read .env. Make it readable, and save it as UTF-8.") from None

    @property
    def loopback_only(self) -> bool:
        return not (self.token or self.allow_no_token or self.public)
