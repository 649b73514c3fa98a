"""Choosing an endpoint contacts nothing."""

from pathlib import Path

import pytest

from arena.agents.llm.endpoint import HF_URL, find_endpoint
from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions
from arena.errors import BadInput

OTHER = "https://models.example/v1"


@pytest.mark.parametrize(
    ("variables", "options", "host", "key"),
    [
        ({}, {}, "router.huggingface.co", "hf"),
        ({}, {"api_url": "https://api.openai.com/v1"}, "api.openai.com", "openai"),
        ({}, {"api_url": "https://x.endpoints.huggingface.cloud/v1"}, "x.endpoints.huggingface.cloud", "hf"),
        ({}, {"ollama": True}, "127.0.0.1", ""),
        ({}, {"api_url": OTHER}, "models.example", ""),
        ({}, {"api_url": "https://huggingface.co.example/v1"}, "huggingface.co.example", ""),
        ({}, {"api_url": "https://huggingface.co@models.example/v1"}, "models.example", ""),
        ({}, {"api_url": "http://router.huggingface.co/v1"}, "router.huggingface.co", ""),
        ({"API_BASE_URL": OTHER}, {}, "models.example", ""),
        ({"API_BASE_URL": OTHER}, {"hf": True}, "router.huggingface.co", "hf"),
        ({"API_BASE_URL": OTHER, "API_KEY": "any"}, {}, "models.example", "any"),
        ({"OPENAI_BASE_URL": OTHER}, {}, "models.example", "openai"),
        ({"OPENAI_BASE_URL": OTHER}, {"api_url": "https://third.example/v1"}, "third.example", ""),
        ({"API_KEY": "any"}, {}, "router.huggingface.co", "hf"),
        ({"API_KEY": "any"}, {"ollama": True}, "127.0.0.1", ""),
        ({"API_KEY": "any"}, {"api_url": OTHER}, "models.example", "any"),
        ({"API_KEY": "any"}, {"api_url": "https://api.openai.com/v1"}, "api.openai.com", "openai"),
        ({"API_KEY": "any", "OPENAI_BASE_URL": OTHER}, {}, "models.example", "openai"),
        ({"API_KEY": "any", "API_BASE_URL": OTHER}, {"hf": True}, "router.huggingface.co", "hf"),
        ({"API_KEY": "any", "API_BASE_URL": OTHER}, {"api_url": "https://third.example/v1"}, "third.example", ""),
        ({"API_KEY": "any", "API_BASE_URL": OTHER}, {"api_url": "http://models.example/v1"}, "models.example", ""),
        ({"API_KEY": "any", "API_BASE_URL": HF_URL}, {"hf": True}, "router.huggingface.co", "any"),
    ],
)
def test_a_providers_key_goes_only_to_that_provider(monkeypatch, variables, options, host, key):
    for name, value in {"HF_TOKEN": "hf", "OPENAI_API_KEY": "openai", **variables}.items():
        monkeypatch.setenv(name, value)
    endpoint = find_endpoint(LLMOptions(**options))
    assert (endpoint.url.host, endpoint.key) == (host, key)


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("API_KEY", "any")
    with pytest.raises(BadInput, match=r"set HF_TOKEN.*API_KEY goes only"):
        find_endpoint(LLMOptions())


def test_a_mangled_key_is_refused_without_being_quoted(monkeypatch):
    monkeypatch.setenv("API_KEY", "secret\nsecret")
    with pytest.raises(BadInput, match="API_KEY") as error:
        find_endpoint(LLMOptions(api_url=OTHER))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("url", [OTHER, f"{OTHER}/", f"{OTHER}/chat/completions"])
def test_spellings_of_an_address(url):
    assert find_endpoint(LLMOptions(api_url=url)).url == OTHER


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://models.example", "http://", "http://a.example:port"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(BadInput, match="full address"):
        find_endpoint(LLMOptions(api_url=url))


def test_flags_win_over_the_environment_and_that_over_dotenv(monkeypatch):
    Path(".env").write_text(f'\ufeffAPI_KEY = "k" \r\nexport MODEL_NAME=file\r\nAPI_BASE_URL={OTHER}\r\nOTHER=1')
    endpoint = find_endpoint(LLMOptions())
    assert (endpoint.key, endpoint.model, endpoint.url.host) == ("k", "file", "models.example")
    monkeypatch.setenv("MODEL_NAME", "environment")
    assert find_endpoint(LLMOptions()).model == "environment"
    assert find_endpoint(LLMOptions(model="flag")).model == "flag"


def test_the_example_dotenv_changes_nothing(pytestconfig, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf")
    Path(".env").write_text((pytestconfig.rootpath / ".env.example").read_text())
    assert find_endpoint(LLMOptions()).model == DEFAULT_MODEL


def test_a_dotenv_in_another_encoding_is_explained():
    Path(".env").write_text("API_KEY=k", encoding="utf-16")
    with pytest.raises(BadInput, match="UTF-8"):
        find_endpoint(LLMOptions())
