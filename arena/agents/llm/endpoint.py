"""Which provider, model and key a run uses. A key goes only to an address that its owner set for it."""

import re
from dataclasses import dataclass, field

import httpx2
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions
from arena.errors import BadInput

HF_URL = "https://router.huggingface.co/v1"
OLLAMA_URL = "http://127.0.0.1:11434/v1"
OWN_KEYS = {"huggingface.co": "HF_TOKEN", "endpoints.huggingface.cloud": "HF_TOKEN", "api.openai.com": "OPENAI_API_KEY"}
WHERE_KEYS_GO = "API_KEY goes only to the address in API_BASE_URL, or to --api-url if that is not set."
SECRET_PARAMETER = re.compile(r"key|token|secret|sig|code|auth|pass", re.IGNORECASE)
LONG_ENOUGH_FOR_A_KEY = 20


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
    url: httpx2.URL = field(repr=False)  # Without /chat/completions.
    model: str | None
    key: str = field(default="", repr=False)
    key_variable: str | None = None

    @property
    def address(self) -> str:
        """For messages: without the parts of a URL that can hold a secret."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}"

    @property
    def secrets(self) -> list[str]:
        in_query = [
            value
            for name, value in self.url.params.multi_items()
            if SECRET_PARAMETER.search(name) or len(value) >= LONG_ENOUGH_FOR_A_KEY
        ]
        return list(filter(None, [self.key, self.url.password or self.url.username, *in_query]))


def find_endpoint(options: LLMOptions) -> Endpoint:
    try:
        variables = Variables()
    except (OSError, UnicodeError):
        raise BadInput("Cannot read .env. Make it readable, and save it as UTF-8.") from None
    url = _base_url(options, variables)
    own_variable = _own_variable(url)
    model = options.model or variables.model_name or (DEFAULT_MODEL if _same_server(url, HF_URL) else None)
    for name in _keys_meant_for(url, options, variables):
        if key := getattr(variables, name.lower()):
            if not (key.isascii() and key.isprintable()) or " " in key:
                raise BadInput(f"{name} holds a space or a character that no key has. Copy the key again.")
            return Endpoint(url, model, key, name)
    if own_variable:
        raise BadInput(
            f"{url.host} needs a key: set {own_variable}, in the environment or in .env (see .env.example). "
            f"For another provider, pass --api-url or --ollama. {WHERE_KEYS_GO}"
        )
    return Endpoint(url, model)


def _keys_meant_for(url: httpx2.URL, options: LLMOptions, variables: Variables) -> list[str]:
    """The best first. Any program may have set API_KEY, so with no address beside it, it comes last."""
    general = options.key_variable == "API_KEY"
    keys = [
        options.key_variable if not general or _same_server(url, variables.api_base_url) else None,
        _own_variable(url),
        "OPENAI_API_KEY" if _same_server(url, variables.openai_base_url) else None,
        "API_KEY" if general and options.api_url and not variables.api_base_url else None,
    ]
    return list(filter(None, keys))


def _base_url(options: LLMOptions, variables: Variables) -> httpx2.URL:
    if options.hf and options.ollama:
        raise BadInput("Choose one of --hf and --ollama.")
    flagged = OLLAMA_URL if options.ollama else HF_URL if options.hf else None
    url = _parsed(options.api_url or flagged or variables.api_base_url or variables.openai_base_url or HF_URL)
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput(f"--api-url, API_BASE_URL or OPENAI_BASE_URL must be a full address, such as {OLLAMA_URL}")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions"))


def _parsed(address: str) -> httpx2.URL:
    try:
        return httpx2.URL(address)
    except httpx2.InvalidURL:
        return httpx2.URL()


def _same_server(url: httpx2.URL, address: str) -> bool:
    other = _parsed(address)
    return (url.scheme, url.netloc) == (other.scheme, other.netloc)


def _own_variable(url: httpx2.URL) -> str | None:
    domains = (name for domain, name in OWN_KEYS.items() if f".{url.host}".endswith(f".{domain}"))
    return next(domains, None) if url.scheme == "https" else None
