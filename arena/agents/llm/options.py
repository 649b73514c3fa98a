"""What the user can set. The command line imports this for its defaults, so it imports nothing heavy."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from arena.errors import BadInput

DEFAULT_MODEL = "moonshotai/Kimi-K2-Instruct"
EPISODES_AT_ONCE = 8

ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True)
class LLMOptions:
    model: str | None = None
    api_url: str | None = None
    key_variable: str = "API_KEY"
    hf: bool = False
    ollama: bool = False
    request_timeout: float = 600
    # Some model refuses any value of `temperature` or `reasoning_effort`, so neither is sent unless it is set.
    temperature: float | None = None
    max_tokens: int | None = None
    context_tokens: int = 32_000
    reasoning: bool = False
    reasoning_effort: ReasoningEffort | None = None
    json_schema: bool = False
    native_tools: bool = False
    reflect: bool = False
    interactive: bool = False

    def __post_init__(self) -> None:
        if self.reply_tokens >= self.context_tokens:
            raise BadInput(f"--max-tokens leaves no room for a prompt. Raise --context-tokens ({self.context_tokens}).")
        if self.native_tools and (self.json_schema or self.interactive):
            raise BadInput(
                "--native-tools has the provider shape each call. Leave out --json-schema and --interactive."
            )
        if self.reflect and self.interactive:
            raise BadInput("--reflect needs a provider, since it rewrites the conversation. Leave out --interactive.")

    @property
    def reply_tokens(self) -> int:
        """Thinking counts too. There is always a limit, or a model that never stops would time out, with no score."""
        return self.max_tokens or max(1, self.context_tokens // 4)

    def recorded(self) -> dict[str, Any]:
        """What shapes the model's play. The address is left out: it can hold a secret, and may change on resume."""
        connection = {"model", "api_url", "key_variable", "hf", "ollama", "request_timeout"}
        settings = {name: value for name, value in asdict(self).items() if name not in connection}
        return settings | {"max_tokens": self.reply_tokens}
