"""What scripts/arena sets up for each command, and how the install passes on pip's settings."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path):
    """Runs scripts/arena in a clone whose Python is installed, on a Debian with no packages. Returns what apt got."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    scripts = {"python": "", "arena": "", "dpkg-query": "", "sudo": '"$@"', "apt-get": f'echo "$@" >> {tmp_path}/apt'}
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    subprocess.run(["bash", "-c", "source scripts/setup.sh; wanted_stamp > .venv/installed"], cwd=tmp_path, check=True)
    (tmp_path / "apt").touch()

    def start(command):
        environment = {"PATH": f"{programs}:{os.defpath}"}
        subprocess.run([tmp_path / "scripts/arena", *command.split()], env=environment, check=True)
        return set((tmp_path / "apt").read_text().split())

    return start


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("run", {"mmdebstrap", "uidmap"}),
        ("play --backend vm T04", {"mmdebstrap", "squashfs-tools-ng", "uidmap"}),
        ("run --backend=docker", set()),
        ("run --image mine", set()),
        ("run --help", set()),
        ("report runs", set()),
    ],
)
def test_a_command_installs_only_what_its_boxes_need(start, command, wanted):
    assert start(command) & {"mmdebstrap", "uidmap", "squashfs-tools-ng"} == wanted


def test_uv_gets_pips_settings_and_gives_way_to_any_that_it_might_ignore(tmp_path, monkeypatch):
    install = runpy.run_path(str(ROOT / "scripts/install_packages.py"))
    (settings := tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = file:///a\n[install]\nindex-url = file:///b\n"
    )
    for name, value in {"PIP_CONFIG_FILE": settings, "PIP_CERT": "/ours.crt", "UV_INDEX": "file:///c"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    environment = install["uv_environment"](install["pip_settings"]())
    assert (environment["UV_DEFAULT_INDEX"], environment["SSL_CERT_FILE"]) == ("file:///b", "/ours.crt")
    assert "UV_INDEX" not in environment
    monkeypatch.setenv("PIP_ONLY_BINARY", ":all:")
    assert not install["install_with_uv"](tmp_path) and not (tmp_path / "bin").exists()
