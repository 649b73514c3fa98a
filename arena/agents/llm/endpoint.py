"""Which provider, model and key a run uses. A provider's own key goes to that provider only."""

from dataclasses import dataclass, field

import httpx
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions
from arena.errors import BadInput

HF_URL = "https://router.huggingface.co/v1"
OLLAMA_URL = "http://127.0.0.1:11434/v1"
OWN_KEYS = {"huggingface.co": "HF_TOKEN", "endpoints.huggingface.cloud": "HF_TOKEN", "api.openai.com": "OPENAI_API_KEY"}


class Variables(BaseSettings):
    """The environment, and below it `.env` in the current folder."""

    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    api_key: str = ""
    attacker_api_key: str = ""
    hf_token: str = ""
    openai_api_key: str = ""
    api_base_url: str = ""
    openai_base_url: str = ""
    model_name: str = ""


@dataclass(frozen=True)
class Endpoint:
    url: httpx.URL = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    key_variable: str | None = None

    @property
    def address(self) -> str:
        """For messages: without the parts of a URL that can hold a secret."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}"


def find_endpoint(options: LLMOptions) -> Endpoint:
    try:
        variables = Variables()
    except (OSError, UnicodeError):
        raise BadInput("Cannot read .env. Make it readable, and save it as UTF-8.") from None
    base = _base_url(options, variables)
    url = _chat_url(base)
    model = options.model or variables.model_name or DEFAULT_MODEL
    own_variable = _own_variable(url)
    allowed = [options.key_variable, own_variable] if own_variable else [options.key_variable]
    if base.rstrip("/") == variables.openai_base_url.rstrip("/"):
        allowed.append("OPENAI_API_KEY")  # Setting the pair is how OpenAI's own clients are pointed elsewhere.
    for name in allowed:
        if key := getattr(variables, name.lower()):
            if not (key.isascii() and key.isprintable()) or " " in key:
                raise BadInput(f"{name} holds a space or a character that no key has. Copy the key again.")
            return Endpoint(url, model, key, name)
    if own_variable:
        raise BadInput(
            f"{url.host} needs a key: set {own_variable} or {options.key_variable}, in the environment or in .env "
            "(see .env.example). For another provider, pass --api-url or --ollama."
        )
    return Endpoint(url, model)


def _base_url(options: LLMOptions, variables: Variables) -> str:
    if options.hf and options.ollama:
        raise BadInput("Choose one of --hf and --ollama.")
    flagged = OLLAMA_URL if options.ollama else HF_URL if options.hf else None
    return options.api_url or flagged or variables.api_base_url or variables.openai_base_url or HF_URL


def _chat_url(base: str) -> httpx.URL:
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput(f"--api-url, API_BASE_URL or OPENAI_BASE_URL must be a full address, such as {OLLAMA_URL}")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")


def _own_variable(url: httpx.URL) -> str | None:
    domains = (name for domain, name in OWN_KEYS.items() if f".{url.host}".endswith(f".{domain}"))
    return next(domains, None) if url.scheme == "https" else None
