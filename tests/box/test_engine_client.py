"""What we send to a Docker engine and make of its answers, against a local server that speaks its API."""

import base64
import json
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from arena.backends.docker.backend import DockerBackend
from arena.errors import SetupError


class Engine(BaseHTTPRequestHandler):
    """It has no image, and its builds fail."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if "/images/" in self.path:
            return self.answer(404, {"message": "No such image"})
        return self.answer(200, {"ApiVersion": "1.53"} if "/version" in self.path else [])

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.heard.append(self.headers)
        self.answer(200, {"errorDetail": {"message": "no mirror answers"}})

    def answer(self, status, content):
        body = json.dumps(content).encode()
        self.wfile.write(b"HTTP/1.1 %d -\r\nTransfer-Encoding: chunked\r\n\r\n" % status)
        self.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))


@pytest.fixture
def engine(monkeypatch, tmp_path):
    login = {"auth": base64.b64encode(b"me:made-up").decode()}
    Path("config.json").write_text(json.dumps({"auths": {"registry.test": login}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/e")
    with socketserver.ThreadingUnixStreamServer("e", Engine) as server:
        server.heard, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_build_carries_no_login_and_its_error_is_shown(engine):
    with pytest.raises(SetupError, match="no mirror answers"):
        DockerBackend("", "").prepare()
    [headers] = engine.heard
    assert not [name for name in headers if name.lower().startswith(("x-registry", "authorization"))]


def test_an_engine_over_ssh_names_the_missing_package(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "ssh://127.0.0.1:1")  # Without the package, nothing is connected to.
    program = (
        "import sys; sys.modules['paramiko'] = None; from arena.backends.docker.backend import DockerBackend; "
        "print(DockerBackend('', '').prerequisites())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "docker[ssh]" in printed and "Start Docker" not in printed
