"""Other people's tools, run against our server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
# The real command, with a folder in place of the hub.
PUSH_TO_A_FOLDER = """
import importlib, os, shutil, unittest.mock
from openenv.cli.__main__ import main
push = importlib.import_module("openenv.cli.commands.push")
push.whoami, push.HfApi = lambda: {"name": "someone"}, unittest.mock.Mock()
push.HfApi().upload_folder = lambda folder_path, **_: shutil.copytree(folder_path, os.environ["SPACE"])
main()
"""


def check(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_openenv_validates_the_package(tmp_path):
    # A copy, because it fails if any file changes meanwhile, as the caches of other tests do.
    ignored = [Path(line).name for line in (ROOT / ".gitignore").read_text().split() if line.startswith((".", "_"))]
    package = shutil.copytree(ROOT, tmp_path / "package", ignore=shutil.ignore_patterns(".git", *ignored))
    assert "Verdict: PASS" in check(BIN / "openenv", "validate", "--level", "static", package)


def test_openenv_push_accepts_what_the_script_stages(tmp_path):
    (program := tmp_path / "openenv").write_text(f"#!{sys.executable}\n{PUSH_TO_A_FOLDER}")
    program.chmod(0o755)
    check("env", f"PATH={tmp_path}:{os.environ['PATH']}", f"SPACE={tmp_path}/space", ROOT / "scripts/push_space")
    front = yaml.safe_load(Path("space/README.md").read_text().split("---\n")[1])
    assert (front["sdk"], front["app_port"], front["base_path"]) == ("docker", 8000, "/web")
    # OpenEnv leaves out every name that starts with a dot.
    needed = [line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")]
    assert [
        name for name in check("git", "ls-files", *needed, cwd=ROOT).split() if not Path("space", name).exists()
    ] == []
    assert not Path("space/tests").exists()


def test_openenv_validates_the_running_server(server):
    assert "Verdict: PASS" in check(BIN / "openenv", "validate", "--url", server.url, "--timeout", "60")


def test_schemathesis_finds_no_server_error(start_server, tmp_path):
    server = start_server(max_episodes=4, claim_limit_s=0)
    checks = "not_a_server_error,response_schema_conformance"
    options = ["--checks", checks, "--seed", "1", "--max-examples", "20", "--phases", "examples,coverage,fuzzing"]
    check(BIN / "schemathesis", "run", f"{server.url}/openapi.json", *options, "--request-timeout", "60", cwd=tmp_path)
