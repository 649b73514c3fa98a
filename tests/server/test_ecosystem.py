"""Other people's tools, run against our server."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from tests.server.support import solve

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BIN = Path(sys.executable).parent
OLD_VERSION = "0.3.0"


def check(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def old_python():
    """openenv-core and openenv overwrite each other's files, so the older one gets an environment of its own."""
    name = f"openenv-core-{OLD_VERSION}-{sys.implementation.cache_tag}"
    home = user_cache_path("threat-arena-tests", ensure_exists=True) / name
    python, ready = home / "bin/python", home / "ready"
    with FileLock(f"{home}.lock"):
        if not (ready.exists() and python.exists()):
            check(sys.executable, "-m", "venv", "--clear", home)
            install = [python, "-m", "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt"]
            check(*install, "--no-deps", f"openenv-core=={OLD_VERSION}")
            check(*install, "fastapi", "fastmcp", "requests", "websockets")
            ready.touch()
    return python


def test_the_client_of_openenv_core_plays_to_a_solve(start_server, old_python):
    url = start_server(token="sesame").url.replace("//", "//arena:sesame@")
    command = [old_python, "-I", HERE / "old_client.py", url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:

        def relay(kind):
            def send(fields):
                print(json.dumps([kind, fields]), file=client.stdin, flush=True)
                return json.loads(client.stdout.readline())

            return send

        assert solve({"task_id": "T02", "seed": 1}, relay("reset"), relay("step")).solved
    assert client.returncode == 0


def test_openenv_validates_the_package(tmp_path):
    # A copy, because it fails if any file changes meanwhile, as the caches of other tests do.
    ignored = [Path(line).name for line in (ROOT / ".gitignore").read_text().split() if line.startswith((".", "_"))]
    package = shutil.copytree(ROOT, tmp_path / "package", ignore=shutil.ignore_patterns(".git", *ignored))
    assert "Verdict: PASS" in check(BIN / "openenv", "validate", "--level", "static", package)


def test_openenv_validates_the_running_server(server):
    assert "Verdict: PASS" in check(BIN / "openenv", "validate", "--url", server.url, "--timeout", "60")


def test_schemathesis_finds_no_server_error(start_server, tmp_path):
    server = start_server(max_episodes=4, claim_limit_s=0)
    checks = "not_a_server_error,response_schema_conformance"
    options = ["--checks", checks, "--seed", "1", "--max-examples", "20", "--phases", "examples,coverage,fuzzing"]
    check(BIN / "schemathesis", "run", f"{server.url}/openapi.json", *options, "--request-timeout", "60", cwd=tmp_path)
