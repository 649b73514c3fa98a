import socket
from contextlib import closing

import pytest

from arena.agents.llm import client
from arena.agents.llm.chat import Form
from arena.agents.llm.endpoint import find_endpoint
from arena.agents.llm.errors import ProviderDown, ProviderError
from arena.agents.llm.options import LLMOptions
from tests.llm.provider import KEY, Raw, completion


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr("tenacity.nap.time.sleep", slept.append)
    return slept


def ask(url, **settings):
    options = LLMOptions(api_url=url, **settings)
    with closing(client.Client(find_endpoint(options), options)) as chat:
        return chat.complete([{"role": "user", "content": "hello"}], Form())


def test_sends_the_settings_and_counts_tokens(provider, monkeypatch):
    monkeypatch.setenv("API_KEY", KEY)
    answer = ask(provider.url, model="m", reasoning=True)
    assert (answer.prompt_tokens, answer.completion_tokens) == (100, 10)
    assert provider.authorizations == [f"Bearer {KEY}"]
    settings = {"model": "m", "temperature": 0.08, "max_tokens": 500, "reasoning_effort": "low"}
    assert provider.requests[0].items() >= settings.items()


def test_backs_off_and_honours_retry_after(provider, waits):
    provider.script = [Raw(500, headers={}), Raw(503, headers={}), Raw(429, headers={"Retry-After": "17"}), "hi"]
    assert ask(provider.url).text == "hi"
    assert waits[0] < waits[1] < waits[2] == 17


@pytest.mark.parametrize(
    ("answer", "tries", "advice"),
    [
        (Raw(429), client.TRIES_WHEN_BUSY, "429"),
        (Raw(401), 1, "No key was sent"),
        (Raw(402), 1, "credit"),
        (Raw(404), 1, "Check the model"),
        (Raw(307, headers={"Location": "/elsewhere"}), 1, "address"),
        (Raw(200, "<html>"), client.TRIES_WHEN_SILENT, "no chat completion"),
        (Raw(200, '{"choices": []}'), client.TRIES_WHEN_SILENT, "no chat completion"),
    ],
)
def test_gives_up_with_advice(provider, answer, tries, advice):
    provider.script = [answer]
    with pytest.raises(ProviderDown, match=advice):
        ask(provider.url)
    assert len(provider.requests) == tries


def test_a_dead_provider_is_named_without_the_secrets_in_its_address():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ProviderDown, match=f"No answer from http://{address}") as error:
            ask(f"http://me:{KEY}@{address}/v1?key={KEY}")
    assert KEY not in str(error.value)


def test_an_echoed_key_is_hidden(provider, monkeypatch, caplog):
    monkeypatch.setenv("API_KEY", KEY)
    provider.script = [f"Your key is {KEY}", Raw(500, KEY), Raw(401, "." * 290 + KEY)]
    assert ask(provider.url).text == "Your key is [key]"
    with pytest.raises(ProviderError, match="Check the key in API_KEY") as error:
        ask(provider.url)
    assert KEY[:8] not in str(error.value) + caplog.text


def test_switches_to_the_newer_name_for_the_token_limit(provider):
    provider.script = [Raw(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), "hi"]
    assert ask(provider.url).text == "hi"
    assert provider.requests[1]["max_completion_tokens"] == 500
    assert "max_tokens" not in provider.requests[1]


@pytest.mark.parametrize(
    ("content", "text"),
    [(None, ""), ("\ud800", "?"), ([{"type": "thinking"}, {"type": "text", "text": "hi"}], "hi")],
    ids=["null", "surrogate", "parts"],
)
def test_reads_unusual_content(provider, content, text):
    provider.script = [completion(content)]
    assert ask(provider.url).text == text
