"""Chat completions through OpenAI's SDK, which does the waiting and the retrying."""

import logging
import re
from dataclasses import replace
from typing import Any

import httpx2
import openai

from arena.agents.llm.chat import Completion, Form, Message, as_function
from arena.agents.llm.endpoint import WHERE_KEYS_GO, Endpoint
from arena.agents.llm.errors import ContextOverflow, ProviderDown, ProviderError
from arena.agents.llm.hiding import hide, is_word
from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions
from arena.agents.llm.response import Answer, Failure, read_response
from arena.errors import BadInput

TRIES = 7
QUICK_S = 10
ASKED_WAIT = re.compile(r"(?:retry|try again) in (\d{1,6}(?:\.\d+)?)s")  # Gemini sends no Retry-After.
NO_CREDIT = "insufficient_quota"
PLAIN_HEADERS = ("Accept", "Content-Type", "User-Agent")
FLAGS = {
    "temperature": "--temperature",
    "reasoning_effort": "--reasoning-effort",
    "response_format": "--json-schema",
    "tool_choice": "--native-tools",
    "tools": "--native-tools",
}

log = logging.getLogger(__name__)


class Client:
    def __init__(self, endpoint: Endpoint, options: LLMOptions) -> None:
        self._endpoint, self._options = endpoint, options
        self._limit_field = "max_tokens"
        self._answered_by: str | None = None
        self._has_room = False
        # The SDK that verifiers allows retries too, but cannot say when it does.
        told: dict[str, Any] = {"on_retry": self._warn} if hasattr(openai, "RetryEvent") else {}
        self._sdk = openai.OpenAI(
            api_key=endpoint.key or "none",  # Without one, the SDK would take OPENAI_API_KEY.
            base_url=endpoint.url.copy_with(query=None),
            default_query=dict(endpoint.url.params),
            timeout=httpx2.Timeout(options.request_timeout, connect=QUICK_S),
            max_retries=TRIES - 1,
            http_client=_http_client(endpoint),
            **told,
        )
        # The SDK makes headers of its own variables, such as OPENAI_ORG_ID. They go where OPENAI_API_KEY goes.
        foreign = [] if endpoint.key_variable == "OPENAI_API_KEY" else self._sdk.default_headers
        self._headers: dict[str, Any] = {name: openai.omit for name in foreign if name not in PLAIN_HEADERS}
        self._headers["Authorization"] = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
        self.model = endpoint.model or self._only_model() or DEFAULT_MODEL

    def close(self) -> None:
        self._sdk.close()

    def hide(self, text: str) -> str:
        return hide(text, self._endpoint.secrets)

    def complete(self, messages: list[Message], form: Form) -> Completion:
        body = self._body(messages, form)
        response = self._post(body)
        # A key that could be a word of a command is left there, since the command must run as it was written.
        text = hide(response.text, (secret for secret in self._endpoint.secrets if not is_word(secret)))
        answer = read_response(response.status_code, text)
        if isinstance(answer, Failure):
            if "max_tokens" in body and _wants_new_limit_field(answer.words):
                self._limit_field = "max_completion_tokens"
                return self.complete(messages, form)
            raise self._error(answer, body)
        if model := self.hide(answer.model or ""):
            self.expect(model)
        if answer.from_ollama and not self._has_room:
            self._check_ollamas_context()
        return replace(answer.completion, model=model or None)

    def expect(self, model: str) -> None:
        """A local server answers to any name, so a run holds it to the model that it first answered with."""
        self._answered_by = self._answered_by or model
        if _bare_name(model) != _bare_name(self._answered_by):
            raise ProviderDown(
                f"This run was played by {self._answered_by}, but {self._endpoint.address} now answers with {model}. "
                "Serve the same model to resume it, or choose another --out."
            )

    def _body(self, messages: list[Message], form: Form) -> dict[str, Any]:
        options = self._options
        body: dict[str, Any] = {
            "model": self.model,
            "messages": messages,
            self._limit_field: form.max_tokens or options.reply_tokens,
            "temperature": options.temperature,
            "reasoning_effort": options.reasoning_effort,
        }
        if form.schema:
            schema = {"name": "action", "strict": True, "schema": form.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if form.tools:
            body["tools"] = [as_function(tool) for tool in form.tools]
            body["tool_choice"] = "auto" if form.may_call else "none"
        return {name: value for name, value in body.items() if value is not None}

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        try:
            return self._sdk.post(
                "/chat/completions", body=body, cast_to=httpx2.Response, options={"headers": self._headers}
            )
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            cause = self.hide(str(error.__cause__ or error))
            raise ProviderDown(f"{self._silence(isinstance(error, openai.APITimeoutError))} ({cause})") from None

    def _list(self, url: str, field: str) -> list[dict[str, Any]]:
        """Empty if the server has no such list."""
        asking: openai.RequestOptions = {"headers": self._headers, "max_retries": 0, "timeout": QUICK_S}
        try:
            listed = self._sdk.get(url, cast_to=httpx2.Response, options=asking).json()[field]
            return [each for each in listed if isinstance(each, dict)]
        except (openai.APIError, ValueError, LookupError, TypeError):
            return []

    def _only_model(self) -> str | None:
        names = [str(each.get("id")) for each in self._list("/models", "data")]
        if len(names) > 1 and DEFAULT_MODEL not in names:
            examples = self.hide(", ".join(names[:5]))[:300]
            raise BadInput(f"{self._endpoint.address} has several models. Choose one with --model, such as {examples}.")
        return self.hide(names[0]) if len(names) == 1 else None

    def _check_ollamas_context(self) -> None:
        """Ollama drops the start of a long prompt in silence, and this API has no way to ask it for more room."""
        wanted, names = self._options.context_tokens, (self.model.lower(), f"{self.model.lower()}:latest")
        for loaded in self._list(str(self._sdk.base_url.join("../api/ps")), "models"):
            if str(loaded.get("name")).lower() in names and (room := loaded.get("context_length") or wanted) < wanted:
                raise ProviderDown(
                    f"Ollama gives {self.model} a context of {room} tokens, and would drop the briefing in silence. "
                    f"Start it with OLLAMA_CONTEXT_LENGTH={wanted}, or pass --context-tokens {room}."
                )
        self._has_room = True

    def _error(self, failure: Failure, body: dict[str, Any]) -> ProviderError:
        status, endpoint = failure.status, self._endpoint
        said = f"{endpoint.address} answered {status}: {' '.join(self.hide(failure.words).split())[:300]}"
        if failure.too_long:
            return ContextOverflow(f"{said}. Lower --max-tokens, or give the model a longer context or a higher rate.")
        if status == 402 or NO_CREDIT in failure.words:
            return ProviderDown(f"{said}. Check the account's credit.")
        if status in (401, 403):
            fix = f"Check the key in {endpoint.key_variable}." if endpoint.key else f"No key was sent. {WHERE_KEYS_GO}"
            return ProviderDown(f"{said}. {fix}")
        if status in (400, 422):
            flag = next((flag for name, flag in FLAGS.items() if name in body and name in failure.words), None)
            return ProviderError(f"{said}. Change {flag}, or leave it out." if flag else said)
        if status in (408, 409, 429) or status >= 500:
            return ProviderDown(f"{said}. Resume later, lower --jobs, or check the address.")
        return ProviderDown(f"{said}. Check the model ({self.model}) and the address, which usually ends in /v1.")

    def _silence(self, timed_out: bool) -> str:
        fix = "Lower --jobs, or raise --request-timeout." if timed_out else "Is it running, and is the address right?"
        return f"No answer from {self._endpoint.address}. {fix}"

    def _warn(self, retry: "openai.RetryEvent") -> None:
        busy = f"{self._endpoint.address} answered {retry.status_code}."
        problem = busy if retry.reason == "http" else self._silence(retry.reason == "timeout")
        log.warning("Retrying in %.0f s. %s", retry.planned_delay, problem)


def _http_client(endpoint: Endpoint) -> httpx2.Client:
    try:
        return openai.DefaultHttpx2Client(
            follow_redirects=False,
            trust_env=endpoint.url.host not in ("localhost", "127.0.0.1", "::1"),  # No proxy can reach these.
            event_hooks={"response": [_advise_on_retry]},
        )
    except (ValueError, httpx2.InvalidURL):  # The message would quote the proxy's password.
        raise BadInput("HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must start with http://, https:// or socks5://.") from None


def _advise_on_retry(response: httpx2.Response) -> None:
    """The SDK goes by status and headers. But a 200 can hold a failure, and waiting cannot mend every 429 or 500."""
    if response.request.method != "POST":
        return
    response.read()
    answer = read_response(response.status_code, response.text)
    if isinstance(answer, Answer) or answer.too_long or NO_CREDIT in answer.words:
        response.headers["x-should-retry"] = "false"
        return
    response.status_code = answer.status
    if wait := ASKED_WAIT.search(answer.words):
        response.headers.setdefault("retry-after", wait[1])


def _wants_new_limit_field(error: str) -> bool:
    """OpenAI's reasoning models refuse `max_tokens`, the only name that other servers all know."""
    return "max_completion_tokens" in error and "unsupported" in error.lower()


def _bare_name(model: str) -> str:
    """The hosts behind a router spell one model with different prefixes and letter case."""
    return model.rpartition("/")[2].lower()
