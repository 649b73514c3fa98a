"""The Dockerfile and its script."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from openenv.core import GenericEnvClient
from playwright.sync_api import expect, sync_playwright

from arena import ArenaClient, DockerProvider, Reset
from arena.tracks.registry import case_for
from tests.box.support import needs_docker
from tests.server.support import solve
from tests.waiting import eventually
from tests.web.support import Terminal

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts/docker_build_and_run.sh"
IMAGE = "threat-arena"
PATIENCE_S = 600  # For emulation on a busy machine.
TASKS = ("T04", "hunt-easy")
FLAGS = [f"--security-opt={guard}=unconfined" for guard in ("seccomp", "systempaths", "apparmor")]


def docker(*arguments):
    return subprocess.check_output(["docker", *arguments], text=True, stderr=subprocess.STDOUT).strip()


def with_the_image(test):
    return needs_docker(pytest.mark.slow(pytest.mark.usefixtures("own_bridge")(test)))


@pytest.fixture(scope="module")
def own_bridge(tmp_path_factory):
    """Builds the image. The engine may have no default bridge, so `docker` gets one that publishes on loopback."""
    subprocess.run([SCRIPT, "--build-only"], check=True)
    name, wrapper = f"threat-arena-test-{secrets.token_hex(4)}", tmp_path_factory.mktemp("bin") / "docker"
    wrapper.write_text(f"""#!/bin/bash
        [[ $1 =~ ^(run|create)$ && $* != *--network* ]] && set -- "$1" --network {name} "${{@:2}}"
        [[ $1 == build ]] && set -- build --network host "${{@:2}}"
        exec {shutil.which("docker")} "${{@/threat-arena-data/{name}}}"
    """)
    wrapper.chmod(0o755)
    docker("network", "create", "--opt", "com.docker.network.bridge.host_binding_ipv4=127.0.0.1", name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield
    docker("volume", "rm", "--force", name)
    docker("network", "rm", name)


@contextlib.contextmanager
def serving(start):
    """`start(port, arguments for docker run)` gives the command."""
    name = f"threat-arena-test-{secrets.token_hex(4)}"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(start(port, ["--name", name])) as process:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http:
                eventually(lambda: process.poll() is not None or answers(http), 180)
                assert answers(http)
                yield name, http
        finally:
            subprocess.run(["docker", "rm", "--force", "--volumes", name], capture_output=True)


def answers(http):
    with contextlib.suppress(httpx.TransportError):
        return http.get("/health").is_success


def plain_run(*options):
    return lambda port, more: ["docker", "run", "-p", f"127.0.0.1:{port}:8000", *options, *more, IMAGE]


def stock_client(http, token):
    headers = {"Authorization": f"Bearer {token}"}
    return GenericEnvClient(str(http.base_url), headers=headers).sync()  # Its limit of 60 s for an answer stands.


def solved_by(client, task):
    return solve(
        {"task_id": task, "seed": 0},
        lambda fields: client.reset(**fields).observation,
        lambda action: client.step(action).observation,
    ).solved


def solve_in_the_browser(page, task):
    page.get_by_label("Task").select_option(task)
    page.get_by_label("Seed").fill("0")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#status")).to_contain_text("Steps left", timeout=PATIENCE_S * 1000)
    terminal = Terminal(page)
    left = int(page.locator("#status dd").first.inner_text())
    solution = case_for(Reset(task_id=task, seed=0)).solution
    *steps, last = [step for step in solution if step.fixes or step.tool]
    for step in steps:
        terminal.paste(step.command)
        terminal.press("Enter")
        terminal.shows(f"[{(left := left - 1)} left]")
    terminal.paste(last.command or f"{last.tool} {json.dumps(dict(last.args))}")
    terminal.press("Enter")
    expect(page.locator("#debrief").get_by_text("solved", exact=True)).to_be_visible(timeout=PATIENCE_S * 1000)


@with_the_image
@pytest.mark.parametrize("options", [[], ["--user=1000", "--cap-drop=ALL"], FLAGS], ids=["plain", "bare", "flags"])
def test_the_image_is_closed_and_plays_to_a_solve(options):
    with serving(plain_run(*options)) as (name, http):
        assert http.post("/reset").status_code == 401
        token = re.search(r"This container's is (\S+)", docker("logs", name))[1]
        with stock_client(http, token) as client:
            assert [task for task in TASKS if not solved_by(client, task)] == []
        assert docker("exec", name, "id", "-u") == "1000"
        assert ("qemu-system" in docker("top", name)) == (options != FLAGS)
        with sync_playwright() as playwright:
            expect.set_options(timeout=60_000)
            path = shutil.which(os.environ.get("ARENA_TEST_BROWSER", "chromium"))
            context = playwright.chromium.launch(executable_path=path).new_context(
                http_credentials={"username": "anyone", "password": token}
            )
            for task in TASKS:
                (page := context.new_page()).goto(str(http.base_url))
                solve_in_the_browser(page, task)


@with_the_image
def test_from_docker_image():
    with GenericEnvClient.from_docker_image(IMAGE, provider=DockerProvider()).sync() as client:
        assert solved_by(client, "triage-1")
        address = client.base_url.rpartition("@")[2]
        assert address.startswith("127.0.0.1:") and httpx.post(f"http://{address}/reset").status_code == 401
    with ArenaClient.from_docker_image(IMAGE).sync() as client:
        assert client.reset(task_id="T04").observation.shell
    with GenericEnvClient.from_docker_image(IMAGE, env_vars={"ARENA_PUBLIC": "1"}).sync() as client:
        assert solved_by(client, "triage-1")
    with pytest.raises(ConnectionError, match="401"):
        GenericEnvClient.from_docker_image(IMAGE).sync()
    eventually(lambda: not docker("ps", "--all", "--quiet", "--filter", f"ancestor={IMAGE}"))


@with_the_image
def test_openenv_builds_and_validates_it_as_a_space():
    openenv = Path(sys.executable).with_name("openenv")
    subprocess.run([openenv, "build", ROOT, "--tag", IMAGE], check=True)
    space = ["--env=SPACE_HOST=someone-arena.hf.space,arena.test", "--env=ARENA_PUBLIC=1"]
    with serving(plain_run(*space)) as (_, http):
        subprocess.run([openenv, "validate", "--url", str(http.base_url), "--timeout", "60"], check=True)
        http.headers.update({"Host": "someone-arena.hf.space", "Origin": "https://someone-arena.hf.space"})
        assert http.get("/web").headers["Content-Security-Policy"].endswith("frame-ancestors https://huggingface.co")
        callers = ["203.0.113.1", "203.0.113.1, 10.1.2.3", "203.0.113.2, 203.0.113.1", "203.0.113.2"]
        resets = [http.post("/reset", json={"task_id": "triage-1"}, headers={"X-Forwarded-For": at}) for at in callers]
        assert [reset.status_code for reset in resets] == [200, 200, 429, 200]


@with_the_image
def test_the_script_serves_and_keeps_what_root_left_in_its_volume(tmp_path, monkeypatch):
    earlier = ["run", "--rm", "--volume", "threat-arena-data:/root"]
    docker(*earlier, "--user=0", IMAGE, "sh", "-c", "mkdir -m 700 /root/runs && touch /root/runs/earlier.jsonl")
    assert "/home/arena" in subprocess.run(["docker", *earlier, IMAGE], capture_output=True, text=True).stderr

    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    Path(".env").write_text('API_KEY=other\r\nARENA_TOKEN="sesame"\r\n')
    with serving(lambda port, more: [SCRIPT, "--skip-build", "--web", "--port", str(port), "--", *more]) as (
        name,
        http,
    ):
        assert http.get("/tasks").status_code == 401
        http.auth = ("", "sesame")
        with stock_client(http, "sesame") as client:
            assert solved_by(client, "T06")
        assert "qemu-system" not in docker("top", name)
        assert docker("port", name) == f"8000/tcp -> 127.0.0.1:{http.base_url.port}"
        eventually(lambda: docker("inspect", "--format", "{{.State.Health.Status}}", name) == "healthy")
        assert http.get((tmp_path / "opened").read_text().strip(), follow_redirects=True).is_success
        assert http.get("/dashboard").is_success and http.post("/env/evolve", json={"curriculum": "kept"}).is_success

    kept = subprocess.check_output([SCRIPT, "--skip-build", "--bash"], input="find .", text=True)
    assert "runs/earlier.jsonl" in kept and "runs/WebSocket" in kept and "kept.sqlite" in kept


def test_the_recipe_of_the_disks_needs_no_other_source_and_no_package(tmp_path):
    subprocess.run([sys.executable, "-m", "scripts.disk_recipe", tmp_path], cwd=ROOT, check=True)
    versions = "import arena.backends.vm.image as i; print(i.disk_path(['full', 'postgres', 'web']))"
    alone = subprocess.check_output([sys.executable, "-E", "-S", "-c", versions], cwd=tmp_path)
    assert alone == subprocess.check_output([sys.executable, "-c", versions], cwd=ROOT)
    assert not Path("arena/server").exists() and not Path("threats/parts").exists()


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
    assert f"/web?key={key}" in done.stderr and "--volume threat-arena-data:/home/arena" in done.stdout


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
