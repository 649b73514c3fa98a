"""The Dockerfile and its script."""

import contextlib
import os
import re
import secrets
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from arena.tracks.oracle import Oracle
from arena.wire import Observation, Reset
from tests.box.support import needs_docker
from tests.waiting import eventually

SCRIPT = Path(__file__).parents[2] / "scripts/docker_build_and_run.sh"
BOX_WITH_A_LAYER = """
from arena.backends.choice import choose_backend
from arena.box.box import Box
from grader.state import Query
from threats.machine import Machine
with Box(choose_backend().usable(), Machine("localhost", "10.1.2.3", (), (), layers=("full",)), Query()) as box:
    print(box.run("sudo which rsync", 30).stdout)
"""


def docker(*arguments):
    return subprocess.check_output(["docker", *arguments], text=True, stderr=subprocess.STDOUT).strip()


@contextlib.contextmanager
def serving(start):
    """`start(port, arguments for docker run)` gives the command. The engine may have no default bridge."""
    name = f"threat-arena-test-{secrets.token_hex(4)}"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    docker("network", "create", name)
    with subprocess.Popen(start(port, ["--name", name, "--network", name])) as process:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http:
                eventually(lambda: process.poll() is not None or answers(http), 180)
                assert answers(http)
                yield name, http
        finally:
            subprocess.run(["docker", "rm", "--force", name], capture_output=True)
            process.wait()
            docker("network", "rm", name)


def answers(http):
    with contextlib.suppress(httpx.TransportError):
        return http.get("/health").is_success


def plain_run(*options):
    return lambda port, more: ["docker", "run", "-p", f"127.0.0.1:{port}:8000", *options, *more, "threat-arena"]


@needs_docker
@pytest.mark.slow
def test_the_server_image(tmp_path, monkeypatch):
    """One test, so that the image is built once however many workers there are."""
    subprocess.run([SCRIPT, "--build-only"], check=True)

    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    Path(".env").write_text('API_KEY=other\r\nARENA_TOKEN="sesame"\r\n')

    def script(port, more):
        return [SCRIPT, "--skip-build", "--web", "--port", str(port), "--", *more]

    with serving(script) as (name, http):
        assert http.get("/tasks").status_code == 401
        http.auth = ("", "sesame")
        reset = Reset(task_id="T06")
        oracle, seen = Oracle(reset), Observation()
        http.post("/reset", json=reset.model_dump()).raise_for_status()
        while not seen.result:
            body = {"action": oracle.act(seen).action.model_dump()}
            seen = Observation(**http.post("/step", json=body).json()["observation"])
        assert seen.result.solved
        assert docker("port", name) == f"8000/tcp -> 127.0.0.1:{http.base_url.port}"
        assert docker("inspect", "--format", "{{.HostConfig.Privileged}}", name) == "false"
        eventually(lambda: docker("inspect", "--format", "{{.State.Health.Status}}", name) == "healthy")
        assert http.get((tmp_path / "opened").read_text().strip(), follow_redirects=True).is_success
        assert http.get("/dashboard").is_success and http.post("/env/evolve", json={"curriculum": "kept"}).is_success

    Path(".env").unlink()
    with serving(script) as (name, http):
        assert http.get("/tasks").status_code == 401
        kept = docker("exec", name, "find", "/root", "-name", "*.jsonl", "-o", "-name", "kept.sqlite")
        assert ".jsonl" in kept and "kept.sqlite" in kept

    with serving(plain_run()) as (_, http):
        refusal = http.post("/reset")
        assert refusal.status_code == 503
    options = re.search(r"--security-opt [\w= -]+", refusal.text)[0].split()

    with serving(plain_run(*options)) as (name, http):
        assert http.post("/reset").status_code == 401
        token = re.search(r"This container's is (\S+)", docker("logs", name))[1]
        assert http.post("/reset", headers={"Authorization": f"Bearer {token}"}).is_success

    # A layer needs the mirror, and the engine may have no bridge that leads there.
    shell = [SCRIPT, "--skip-build", "--bash", "--", "--network", "host", "--workdir", "/tmp"]
    typed = f"command -v arena; python -c '{BOX_WITH_A_LAYER}'"
    assert subprocess.check_output(shell, input=typed, text=True).split() == ["/opt/arena/bin/arena", "/usr/bin/rsync"]


@pytest.mark.parametrize("dotenv", ["", '\ufeffexport ARENA_TOKEN = "sesame"\r\n# ARENA_TOKEN=old\r\nAPI_KEY=other'])
def test_the_script_always_sets_a_token_and_a_volume(dotenv, tmp_path):
    """A stand-in for the `docker` command prints what it is given."""
    Path("docker").write_text('#!/bin/sh\necho "$* token=$ARENA_TOKEN key=$ARENA_PAGES_KEY $API_KEY"')
    Path("docker").chmod(0o755)
    Path(".env").write_text(dotenv)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([SCRIPT, "--skip-build"], env=environment, capture_output=True, text=True, check=True)
    token, key = re.search(r"token=(\w+) key=(\w+) $", done.stdout).groups()
    assert token == "sesame" if dotenv else token in done.stderr
    assert f"/web?key={key}" in done.stderr and "--volume threat-arena-data:/root" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--fast"], "--help"),
        (["--port", "x"], "number"),
        (["--skip-build", "--build-only"], "nothing"),
        ([], "engine"),
    ],
)
def test_the_script_explains_mistakes(arguments, advice, tmp_path):
    nowhere = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    done = subprocess.run([SCRIPT, *arguments], env=nowhere, capture_output=True, text=True)
    assert done.returncode == 2 and advice in done.stderr
