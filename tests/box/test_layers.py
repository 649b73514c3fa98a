"""The packages of full hosts: which are wanted, and how they are built."""

import os
import re
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
import pytest

from arena.backends.namespace.image import archive_path, image_folder
from arena.errors import BadInput
from arena.runs.layers import every_layer, layers_for
from arena.runs.plan import make_plan
from arena.tracks.registry import case_for
from arena.wire import Reset
from tests.box.soak import is_alive
from tests.box.support import owned_by_root
from tests.waiting import eventually
from threats.suites import CLASSICS

BUILD = """
import pathlib, sys
from arena.backends.namespace.image import ensure_image
from arena.box import recipe
recipe.LAYERS = pathlib.Path("layers")
ensure_image(layers=sys.argv[1:])
"""
SCRIPTS = {
    "frame": "set -e\n# The layer's script goes here.",
    "low": 'echo low > /low; echo "I: fetching..."; [[ $http_proxy != *stalled* ]] || read -t 60 <> /dev/ptmx',
    "high": 'read below < /low; echo "$below, high" > /high',
    "broken": "echo half > /half; echo no such package; false",
}


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Starts a build of our own layers, in an empty cache, on an image that holds only the machine's bash."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("layers").mkdir()
    for name, text in SCRIPTS.items():
        Path("layers", f"{name}.sh").write_text(text)
    Path("empty").mkdir()
    archive_path().parent.mkdir(parents=True)
    with tarfile.open(archive_path(), "w", dereference=True) as image:
        programs = ["/bin/bash", *re.findall(r"/\S+", subprocess.check_output(["ldd", "/bin/bash"], text=True))]
        folders = dict.fromkeys(("dev/pts", "dev/shm", "etc", "proc"), "empty")
        for name, source in (folders | {path: path for path in programs}).items():
            image.add(source, name, filter=owned_by_root)

    def build(*layers, proxy=""):
        command, environment = [sys.executable, "-c", BUILD, *layers], os.environ | {"http_proxy": proxy}
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    return build


def built():
    return {path.name.partition("-")[0] for path in image_folder().glob("*-*")}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_layer_is_built_again_and_then_no_more(build, number):
    with build("low", "high", proxy="http://stalled.test") as first:
        assert any("fetching" in line for line in first.stderr)
        builders = psutil.Process(first.pid).children(recursive=True)
        first.send_signal(number)
    eventually(lambda: not any(map(is_alive, builders)))
    assert builders and built() == set()
    assert "Building the box image, once: adding the layer high" in build("low", "high").communicate()[1]
    [high] = image_folder().glob("high-*/rootfs")
    assert (high / "high").read_text() == "low, high\n" and not (high / "low").exists()
    assert build("low", "high").communicate()[1] == ""


def test_a_layer_that_fails_says_why_and_is_not_kept(build):
    assert re.search("(?s)Could not build the layer broken.*no such package", build("low", "broken").communicate()[1])
    assert built() == {"low"}


@pytest.mark.parametrize("name", ["absent", "frame", "../guest/finish"])
def test_an_unknown_layer_is_refused_before_any_is_built(start, capfd, name):
    with pytest.raises(BadInput, match=r"no layer .* Choose from: .*postgres"):
        start(layers=("web", name))
    assert "Building" not in capfd.readouterr().err


def test_light_tasks_need_no_layer():
    assert layers_for(make_plan([*CLASSICS, "T01+T04", "evolved", "triage-1"], "0-999999999")) == []
    assert layers_for([Reset(scenario={"threats": [{"payload": "miner"}]}), Reset(scenario={"host": "absent"})]) == []


def test_the_layers_that_are_built_ahead_are_those_of_the_cases():
    for reset in make_plan(["hunt-easy", "hunt-clean"], "0-1"):
        assert layers_for([reset]) == [case_for(reset).machines[0].layers]
    assert layers_for(make_plan(["hunt-medium"], "0-999999999")) == every_layer() != []
