import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from arena.errors import ArenaError
from arena.server import serve, serve_in_background
from tests.server.support import ask, reset, run
from tests.waiting import eventually


def test_a_taken_port_names_the_fix():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ArenaError, match=r"is taken.*--port"):
        serve("127.0.0.1", taken.getsockname()[1])


def test_binding_beyond_loopback_needs_a_token():
    # No machine has this address, so nothing would listen even if the check failed.
    with pytest.raises(ArenaError, match=r"ARENA_TOKEN.*ARENA_ALLOW_NO_TOKEN"):
        serve("192.0.2.1", 0)


def test_bad_arguments_and_settings_are_named(monkeypatch):
    with pytest.raises(ArenaError, match="no port 70000"):
        serve("127.0.0.1", 70000)
    with pytest.raises(ArenaError, match="at least 1"):
        serve("127.0.0.1", 0, max_episodes=0)
    monkeypatch.setenv("ARENA_IDLE_LIMIT_S", "soon")
    with pytest.raises(ArenaError, match="ARENA_IDLE_LIMIT_S"):
        serve("127.0.0.1", 0)


def test_the_token_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "sesame")
    with serve_in_background("127.0.0.1", 0) as url:
        assert httpx.get(f"{url}/tasks").status_code == 401


def test_the_token_comes_from_dotenv_too_and_one_that_cannot_be_read_stops_the_server():
    text = '\ufeffARENA_TOKEN = "sesame" \r\nAPI_KEY=other\r\nARENA_BACKEND=namespace\r\n'
    Path(".env").write_text(text)
    with serve_in_background("127.0.0.1", 0) as url:
        assert httpx.get(f"{url}/tasks").status_code == 401
        assert httpx.get(f"{url}/tasks", auth=("", "sesame")).is_success
    Path(".env").write_text(text, encoding="utf-16")
    with pytest.raises(ArenaError, match="UTF-8"):
        serve("127.0.0.1", 0)


def test_the_gateway_imports_no_framework():
    program = "import sys, arena.gateway.server; print(*{'fastapi', 'openenv'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def sleepers(process, seconds):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            if child.cmdline() == ["sleep", str(seconds)]:
                found.append(child)
    return found


def test_leaving_the_block_ends_the_boxes():
    with serve_in_background("127.0.0.1", 0) as url, httpx.Client(base_url=url, timeout=60) as http:
        reset(http)
        run(http, "sleep 4321 &")
        eventually(lambda: sleepers(psutil.Process(), 4321))
    eventually(lambda: not sleepers(psutil.Process(), 4321))


def test_ctrl_c_stops_the_server_quietly_in_the_middle_of_commands():
    program = "from arena.server import serve; serve('127.0.0.1', 0)"
    long_step = {"command": "sleep 299", "timeout_s": 300}
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen([sys.executable, "-c", program], stderr=PIPE, text=True))
        stack.callback(process.kill)
        url = re.match(r"Serving on (\S+)\. ", process.stderr.readline())[1]
        http = stack.enter_context(httpx.Client(base_url=url, timeout=60))
        assert http.get("/dashboard").status_code == 403
        http.get(process.stderr.readline().split()[-1])
        assert http.get("/dashboard").is_success
        reset(http)
        cut_short = pool.submit(http.post, "/step", json=long_step)
        websocket = stack.enter_context(connect(f"ws{url.removeprefix('http')}/ws", proxy=None))
        ask(websocket, {"type": "reset"})
        websocket.send(json.dumps({"type": "step", "data": long_step}))
        server = psutil.Process(process.pid)
        eventually(lambda: len(sleepers(server, 299)) == 2)
        sleeping = sleepers(server, 299)
        process.send_signal(signal.SIGINT)
        assert "Exception in ASGI" not in process.communicate(timeout=60)[1]
        assert cut_short.result().json()["detail"] == "the server is stopping"
        eventually(lambda: not any(sleeper.is_running() for sleeper in sleeping))
