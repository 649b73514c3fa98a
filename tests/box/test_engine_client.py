"""What we send to a Docker engine and make of its answers, against a local server that speaks its API."""

import base64
import json
import os
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from arena.backends.docker.backend import DockerBackend
from arena.box.backend import shortfall
from arena.errors import SetupError

INFO = {
    **{"OSType": "linux", "ServerVersion": "28.5.1", "KernelVersion": "6.10.14-linuxkit", "DefaultRuntime": "runc"},
    **{"PidsLimit": True, "MemoryLimit": True, "CpuCfsQuota": True},
    "Runtimes": {"runc": {"path": "runc"}, "sandboxed": {"path": "/usr/local/bin/runsc"}},
}
LIKE_MACOS = """
import fcntl, os, resource, select, signal, socket, sys
sys.modules["pyseccomp"] = None
for module, names in {
    fcntl: "F_NOTIFY F_SETLEASE F_SETPIPE_SZ",
    os: "O_NOATIME O_PATH O_TMPFILE memfd_create pidfd_open pipe2 sched_getaffinity setresgid setresuid setxattr",
    resource: "prlimit",
    select: "epoll",
    signal: "pidfd_send_signal",
    socket: "AF_NETLINK AF_VSOCK SOCK_CLOEXEC SOCK_NONBLOCK SOCK_SEQPACKET SO_PEERCRED",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
"""


class Engine(BaseHTTPRequestHandler):
    """It has no image, and its builds fail."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if "/images/" in self.path:
            return self.answer(404, {"message": "No such image"})
        if self.path.endswith("/info"):
            return self.answer(200, self.server.info)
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


@pytest.mark.parametrize(
    ("difference", "refusal"),
    [
        ({}, ""),
        ({"KernelVersion": "5.4.0-216-generic"}, "Linux 5.14"),
        ({"DefaultRuntime": "sandboxed"}, "gVisor"),
        ({"PidsLimit": False}, "cannot limit processes"),
    ],
)
def test_an_engine_that_would_give_a_lesser_box_is_refused(engine, difference, refusal):
    engine.info = INFO | difference
    missing = shortfall(DockerBackend("", "").prerequisites())
    assert refusal in missing and bool(missing) == bool(refusal)


def test_the_pool_reaches_an_engine_without_what_only_linux_has(engine, tmp_path, monkeypatch):
    engine.info = INFO
    (tmp_path / "sitecustomize.py").write_text(LIKE_MACOS)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    monkeypatch.setenv("ARENA_BACKEND", "docker")
    program = "import arena.cli, arena.server; from arena.pool.local import *; Pool([WorkerProcess]).image_version()"
    failure = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert failure.strip().endswith("no mirror answers")


def test_an_engine_over_ssh_names_the_missing_package(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "ssh://127.0.0.1:1")  # Without the package, nothing is connected to.
    program = (
        "import sys; sys.modules['paramiko'] = None; from arena.backends.docker.backend import DockerBackend; "
        "print(DockerBackend('', '').prerequisites())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "docker[ssh]" in printed and "Start Docker" not in printed
