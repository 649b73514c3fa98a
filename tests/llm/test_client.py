import select
import socket
from contextlib import closing
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event, Thread

import pytest

from arena.agents.llm.chat import Form
from arena.agents.llm.client import Client
from arena.agents.llm.endpoint import find_endpoint
from arena.agents.llm.errors import ProviderDown, ProviderError
from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions
from arena.errors import BadInput
from tests.llm.provider import KEY, Raw, completion

HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    return slept


def client_of(url, **settings):
    options = LLMOptions(api_url=url, **settings)
    return closing(Client(find_endpoint(options), options))


def ask(url, **settings):
    with client_of(url, **settings) as chat:
        return chat.complete(HELLO, Form())


def test_sends_the_settings_and_counts_tokens(provider, monkeypatch):
    monkeypatch.setenv("API_KEY", KEY)
    answer = ask(f"{provider.url}?api-version=1", model="m", temperature=0, max_tokens=50)
    assert (answer.prompt_tokens, answer.completion_tokens) == (100, 10)
    assert (provider.authorizations, provider.paths) == ([f"Bearer {KEY}"], ["/v1/chat/completions?api-version=1"])
    assert provider.requests == [{"model": "m", "messages": HELLO, "temperature": 0, "max_tokens": 50}]


def test_backs_off_and_waits_as_long_as_it_is_asked_to(provider, waits, caplog):
    asked = [Raw(429, headers={"Retry-After": "17"}), Raw(429, "Please retry in 33.5s.", headers={})]
    provider.script = [Raw(500, headers={}), Raw(503, headers={}), *asked, "hi"]
    assert ask(provider.url).text == "hi"
    assert waits[0] < waits[1] and waits[2:] == pytest.approx([17, 33.5], abs=1)
    assert "answered 503" in caplog.text


def test_a_dead_provider_is_named_without_the_secrets_in_its_address(caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ProviderDown, match=f"No answer from http://{address}. Is it running") as error:
            ask(f"http://me:{KEY}@{address}/v1?key={KEY}")
    assert KEY not in str(error.value) + caplog.text


def test_a_silent_provider_times_out(provider):
    released = Event()
    provider.script = [lambda request: released.wait(30) and None]
    with pytest.raises(ProviderDown, match="raise --request-timeout"):
        ask(provider.url, request_timeout=0.02)
    released.set()


def test_an_echoed_key_is_hidden(provider, monkeypatch, caplog):
    monkeypatch.setenv("API_KEY", KEY)
    provider.script = [f"Your key is {KEY}", Raw(500, KEY), Raw(401, "." * 290 + KEY)]
    assert ask(provider.url).text == "Your key is [key]"
    with pytest.raises(ProviderError, match="Check the key in API_KEY") as error:
        ask(provider.url)
    assert KEY[:8] not in str(error.value) + caplog.text


@pytest.mark.parametrize("key", ["", KEY])
def test_the_sdks_own_variables_go_to_no_other_provider(provider, monkeypatch, key):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: private\nauthorization: Bearer private")
    monkeypatch.setenv("API_KEY", key)
    ask(provider.url)
    assert len(provider.headers) == 2 and "private" not in str(provider.headers)
    assert provider.authorizations == [f"Bearer {key}" if key else None]

    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    ask(None)
    assert provider.headers[-1].items() >= {"authorization": "Bearer private", "openai-project": "private"}.items()


def test_with_no_name_given_the_model_is_the_servers_own(provider):
    def model_of(*served):
        provider.pages["/v1/models"] = {"data": [{"id": name} for name in served]}
        with client_of(provider.url) as chat:
            return chat.model

    assert (model_of("small.gguf"), model_of(), model_of("a", DEFAULT_MODEL)) == ("small.gguf", *[DEFAULT_MODEL] * 2)
    with pytest.raises(BadInput, match="--model, such as a, b"):
        model_of("a", "b")


def test_a_server_that_changes_its_model_stops_the_run(provider):
    provider.script = [completion("hi", model=name) for name in ("Acme/Small", "accounts/acme/small", "large")]
    with client_of(provider.url) as chat:
        assert [chat.complete(HELLO, Form()).text for _ in range(2)] == ["hi", "hi"]
        with pytest.raises(ProviderDown, match=r"played by Acme/Small, .* now answers with large"):
            chat.complete(HELLO, Form())


class Socks(StreamRequestHandler):
    """A SOCKS5 proxy that takes every name to the stand-in provider."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.rfile.read(self.rfile.read(5)[4] + 2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.provider) as far:
            other = {far: self.request, self.request: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def test_a_socks_proxy_is_used(provider, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    provider.script = ["hi"]
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.provider = provider.server_address
        Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert ask("http://models.localhost/v1", model="m").text == "hi"
    monkeypatch.setenv("ALL_PROXY", "gopher://me:secret@127.0.0.1:1")
    with pytest.raises(BadInput, match="ALL_PROXY must start with"):
        ask("http://models.localhost/v1", model="m")


@pytest.mark.parametrize(
    ("content", "text"),
    [(None, ""), ("\ud800", "?"), ([{"type": "thinking"}, {"type": "text", "text": "hi"}], "hi")],
    ids=["null", "surrogate", "parts"],
)
def test_reads_unusual_content(provider, content, text):
    provider.script = [completion(content)]
    assert ask(provider.url).text == text
