"""Other people's tools, run against our server."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def check(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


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
