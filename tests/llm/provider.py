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
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})


def answer(message, finish_reason="stop", **more):
    """`more` goes into the choice if it is one of OpenRouter's fields there."""
    choice = {name: more.pop(name) for name in ("native_finish_reason", "error") if name in more}
    choices = [{"index": 0, "message": message, "finish_reason": finish_reason, **choice}]
    return Raw(200, json.dumps({"choices": choices, "usage": {"prompt_tokens": 100, "completion_tokens": 10}} | more))


def completion(content, finish_reason="stop", **more):
    return answer({"content": content}, finish_reason, **more)


def tool_call(name, arguments, content=None):
    return answer({"content": content, "tool_calls": [{"function": {"name": name, "arguments": arguments}}]})


def error(status, message, **fields):
    return Raw(status, json.dumps({"error": {"message": message, **fields}}))


def command(text, **fields):
    return json.dumps({"command": text, **fields})


class Provider(ThreadingHTTPServer):
    """Gives the answers of its script in turn, and the last one for ever. Each is text, `Raw`, or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = [FINISH]
        self.pages = {}  # By path.
        self.requests = []
        self.paths = []
        self.headers = []
        self.authorizations = []

    def prompt(self, index=-1):
        return "\n".join(message["content"] for message in self.requests[index]["messages"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send(Raw(200 if page else 404, json.dumps(page)))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.paths.append(self.path)
        self.server.authorizations.append(self.headers["Authorization"])
        script = self.server.script
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(request) if callable(reply) else reply
        if reply is not None:
            reply = completion(reply) if isinstance(reply, str) else reply
            self.send(reply if self.path.startswith("/v1/chat/completions") else Raw(404))

    def send(self, reply):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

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
