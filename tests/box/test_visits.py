"""The grader's connections and commands."""

import contextlib

import pytest

from arena.box import box
from arena.box.supervisor.visits import CONNECTION_BYTES
from tests.box.support import OUTSIDER, WEB_PORT
from threats.machine import File, Start

PORT = 81
SERVER = f"""#!/usr/bin/python3
import contextlib, socket, time
listener = socket.create_server(("", {PORT}))
while True:
    client, (peer, _) = listener.accept()
    with client, contextlib.suppress(OSError):
        wish = client.recv(1)
        if wish == b"a":
            client.sendall(peer.encode())
        while wish == b"h" and client.recv(1):
            pass
        while wish == b"f":
            client.sendall(bytes(1 << 16))
        while wish == b"t":
            client.sendall(b".")
            time.sleep(0.02)
"""
ADDRESS, HANG, FLOOD, TRICKLE = b"a", b"h", b"f", b"t"


@pytest.fixture
def host(start):
    return start(File("/opt/server", SERVER, 0o755), Start(900, program="/opt/server"))


def ask(host, request, source=OUTSIDER, port=PORT):
    with host.box.connection(source, port) as connection, connection.makefile("rb") as answer:
        connection.sendall(request)
        return answer.read()


def test_a_connection_comes_from_its_outside_address(host):
    for source in (OUTSIDER, "10.200.3.4"):
        assert ask(host, ADDRESS, source) == source.encode()
    assert ask(host, b"GET / HTTP/1.0\r\n\r\n", port=WEB_PORT).endswith(b"welcome\n")
    with pytest.raises(ConnectionRefusedError, match="nothing listens"):
        ask(host, b"", port=82)
    with pytest.raises(LookupError), host.box.connection(OUTSIDER, 22) as connection:
        assert connection.recv(100).startswith(b"SSH-2.0-OpenSSH")
        raise LookupError
    # Even a client that fails hangs up, or the grader would be taken for something that the box talks to.
    assert OUTSIDER not in host.box.endpoints()
    assert OUTSIDER in host("cat /var/log/auth.log")


def test_no_server_can_hold_the_grader_or_end_the_box(host, monkeypatch):
    assert CONNECTION_BYTES < len(ask(host, FLOOD)) < 2 * CONNECTION_BYTES
    # This client answers before it reads on, as one for SSH does.
    with host.box.connection(OUTSIDER, PORT) as connection, contextlib.suppress(ConnectionError):
        connection.sendall(FLOOD)
        while connection.recv(100):
            connection.sendall(b".")
    with monkeypatch.context() as impatient:
        impatient.setattr(box, "SILENCE_S", 0.3)
        assert ask(host, HANG) == b""
        impatient.setattr(box, "CONNECTION_S", 0.6)
        assert set(ask(host, TRICKLE)) <= set(b".")
    assert ask(host, ADDRESS) == OUTSIDER.encode()


def test_a_command_runs_as_its_user_and_its_output_is_bounded(host):
    assert host.box.command("ada", "id -un; echo warning >&2; exit 3") == (3, "ada\nwarning\n")
    assert host.box.command("ghost", "true")[0] == 1
    assert "bytes omitted" in host.box.command("ada", "seq 100000")[1]
