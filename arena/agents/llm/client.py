"""Chat completions over HTTP, with back-off. No key leaves this module in a message."""

import logging
import re
from dataclasses import replace
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential, wait_random

from arena.agents.llm.chat import Completion, Form, Message, ToolCall, as_function
from arena.agents.llm.endpoint import Endpoint
from arena.agents.llm.errors import ContextOverflow, ProviderDown, ProviderError
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.response import read_completion

# A busy provider is worth a minute's wait. One that does not answer at all is probably not there.
TRIES_WHEN_BUSY = 7
TRIES_WHEN_SILENT = 3
LONGEST_WAIT_S = 120
BACK_OFF = wait_exponential() + wait_random(0, 0.5)
# A shorter key is a placeholder such as "ollama", which a command may hold by chance.
SHORTEST_REAL_KEY = 16
TOO_LONG = re.compile(r"context.(length|size|window)|maximum context|too long|too many tokens|reduce the length", re.I)

log = logging.getLogger(__name__)


class _Transient(ProviderDown):
    def __init__(self, message: str, tries: int, retry_after: str = "") -> None:
        super().__init__(message)
        self.tries = tries
        self.wait_s = min(float(retry_after), LONGEST_WAIT_S) if retry_after.isdecimal() else None


class Client:
    def __init__(self, endpoint: Endpoint, options: LLMOptions) -> None:
        self.model = endpoint.model
        self._endpoint = endpoint
        self._options = options
        self._limit_field = "max_tokens"
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx.Timeout(options.request_timeout, connect=10),
            limits=httpx.Limits(max_connections=None),  # --jobs is the limit.
            trust_env=endpoint.url.host not in ("localhost", "127.0.0.1", "::1"),  # No proxy can reach these.
        )

    def close(self) -> None:
        self._http.close()

    def complete(self, messages: list[Message], form: Form) -> Completion:
        retrying = Retrying(
            retry=retry_if_exception_type(_Transient),
            stop=lambda state: state.attempt_number >= _transient(state).tries,
            wait=_wait_s,
            before_sleep=lambda state: log.warning("Retrying in %.0f s. %s", state.upcoming_sleep, _transient(state)),
            reraise=True,
        )
        return retrying(self._request, messages, form)

    def _request(self, messages: list[Message], form: Form) -> Completion:
        body = self._body(messages, form)
        try:
            response = self._http.post(self._endpoint.url, json=body)
        except httpx.RequestError as error:
            slow = isinstance(error, httpx.ReadTimeout)
            fix = "Lower --jobs, or raise --request-timeout." if slow else "Is it running, and is the address right?"
            problem = f"No answer from {self._endpoint.address} ({self._hide(str(error))}). {fix}"
            raise _Transient(problem, TRIES_WHEN_SILENT) from None
        if response.status_code == 400 and "max_tokens" in body and _wants_new_limit_field(response.text):
            self._limit_field = "max_completion_tokens"
            return self._request(messages, form)
        if not response.is_success or (completion := read_completion(response.content)) is None:
            raise self._failure(response)
        if len(self._endpoint.key) >= SHORTEST_REAL_KEY:
            call = completion.call and ToolCall(self._hide(completion.call.name), self._hide(completion.call.arguments))
            return replace(completion, text=self._hide(completion.text), call=call)
        return completion

    def _body(self, messages: list[Message], form: Form) -> dict[str, Any]:
        options = self._options
        body = {
            "model": self.model,
            "messages": messages,
            "temperature": options.temperature,
            self._limit_field: options.max_tokens,
        }
        if options.reasoning and options.reasoning_effort != "none":
            body["reasoning_effort"] = options.reasoning_effort
        if form.schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "action", "schema": form.schema}}
        if form.tools:
            body["tools"] = [as_function(tool) for tool in form.tools]
            body["tool_choice"] = "auto" if form.may_call else "none"
        return body

    def _failure(self, response: httpx.Response) -> ProviderError:
        status, endpoint = response.status_code, self._endpoint
        said = f"{endpoint.address} answered {status}: {' '.join(self._hide(response.text).split())[:300]}"
        if status in (408, 429) or response.is_server_error:
            return _Transient(said, TRIES_WHEN_BUSY, response.headers.get("retry-after", ""))
        if status in (401, 403):
            fix = (
                f"Check the key in {endpoint.key_variable}."
                if endpoint.key
                else "No key was sent. Set API_KEY: HF_TOKEN and OPENAI_API_KEY go only to their own providers."
            )
            return ProviderDown(f"{said}. {fix}")
        if status == 402:
            return ProviderDown(f"{said}. Check the account's credit.")
        if status == 413 or (response.is_client_error and TOO_LONG.search(response.text)):
            return ContextOverflow(f"{said}. Lower --max-tokens, or give the model a longer context.")
        if status in (400, 422):
            return ProviderError(said)
        fix = f"Check the model ({self.model}) and the address, which usually ends in /v1."
        if response.is_success:  # Some gateways report an upstream failure this way.
            return _Transient(f"{said}. That is no chat completion. {fix}", TRIES_WHEN_SILENT)
        return ProviderDown(f"{said}. {fix}")

    def _hide(self, text: str) -> str:
        """Providers quote the request back in their errors."""
        url = self._endpoint.url
        in_query = (value for value in url.params.values() if len(value) >= SHORTEST_REAL_KEY)
        for secret in filter(None, (self._endpoint.key, url.password, *in_query)):
            text = text.replace(secret, "[key]")
        return text


def _wants_new_limit_field(error: str) -> bool:
    """OpenAI's reasoning models refuse `max_tokens`, the only name that other servers all know."""
    return "max_completion_tokens" in error and "unsupported" in error.lower()


def _transient(state: RetryCallState) -> _Transient:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _Transient)
    return error


def _wait_s(state: RetryCallState) -> float:
    asked = _transient(state).wait_s
    return BACK_OFF(state) if asked is None else asked
