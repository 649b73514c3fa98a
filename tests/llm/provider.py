"""A stand-in for a model provider, on loopback."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from arena.agents.llm.endpoint import Variables

FINISH = '{"tool": "finish"}'
KEY = "sk-test-0123456789abcdef"


@dataclass
class Raw:
    status: int
    body: str = ""
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


def completion(content, finish_reason="stop"):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return Raw(200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))


def tool_call(name, arguments, content=None):
    message = {"content": content, "tool_calls": [{"id": "x", "function": {"name": name, "arguments": arguments}}]}
    return Raw(200, json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]}))


def command(text, **fields):
    return json.dumps({"command": text, **fields})


class Provider(ThreadingHTTPServer):
    """Gives the answers of its script in turn, and the last one for ever. Each is text, `Raw`, or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = [FINISH]
        self.requests = []
        self.authorizations = []

    def prompt(self, index=-1):
        return "\n".join(message["content"] for message in self.requests[index]["messages"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.append(self.headers["Authorization"])
        script = self.server.script
        answer = script.pop(0) if len(script) > 1 else script[0]
        answer = answer(request) if callable(answer) else answer
        answer = completion(answer) if isinstance(answer, str) else answer
        self.send_response(answer.status if self.path.startswith("/v1/chat/completions") else 404)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with Provider() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """Keep the developer's own keys and .env out of the tests."""
    for name in Variables.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
