"""What is particular to the Docker back end. The rest of this folder runs on it too."""

import contextlib
import os
import subprocess
import sys

import docker
import pytest

from arena.backends.docker import backend as docker_backend
from arena.backends.docker.container import LABEL, MASKED
from arena.backends.docker.image import default_image
from arena.episode import Episode
from arena.runs.reader import read_header
from arena.tracks.oracle import Oracle
from arena.wire import Action, Reset
from grader.grading import FLOOR
from tests.box.support import needs_docker
from tests.cli.programs import ARENA, call
from tests.waiting import eventually
from threats.suites import CLASSICS, HUNTS

pytestmark = needs_docker
only_docker = pytest.mark.parametrize("backend", ["docker"], indirect=True)


@pytest.fixture
def engine():
    with contextlib.closing(docker.from_env()) as client:
        yield client.api


def oracle_rewards(reset):
    oracle, rewards = Oracle(reset), []
    with Episode(reset) as episode:
        while not episode.observation.done:
            rewards.append(episode.step(oracle.act(episode.observation).action).reward)
        return rewards, episode.observation.result


@pytest.mark.parametrize(
    ("seed", "task"),
    [
        # Each kind of full host takes a minute to build, so only one hunt is played in every run of the tests.
        pytest.param(seed, task, marks=[] if task in ("T04", "T06", "T10", "hunt-hard") else pytest.mark.slow)
        for seed, task in enumerate([*CLASSICS, *HUNTS, "hunt-clean"])
    ],
)
def test_the_oracle_earns_the_same_on_both_back_ends(seed, task, monkeypatch):
    reset = Reset(task_id=task, seed=seed, mode="blind" if seed % 2 else "coached")
    rewards, result = oracle_rewards(reset)
    monkeypatch.setenv("ARENA_BACKEND", "docker")
    assert oracle_rewards(reset) == (rewards, result)
    assert result.solved


@only_docker
def test_a_box_keeps_the_engines_default_protections(host, engine):
    [box] = engine.containers(filters={"label": f"{LABEL}={os.getpid()}"})
    config = engine.inspect_container(box)["HostConfig"]
    stock = engine.create_container(default_image(), "true", host_config=engine.create_host_config())
    defaults = engine.inspect_container(stock)["HostConfig"]
    engine.remove_container(stock)
    assert not config["Privileged"] and not config["Binds"] and config["NetworkMode"] == "none"
    assert config["SecurityOpt"] == ["no-new-privileges=false"]
    assert config["ReadonlyPaths"] == defaults["ReadonlyPaths"]
    assert defaults["MaskedPaths"]
    assert all(f"{path}/".startswith(tuple(f"{ours}/" for ours in MASKED)) for path in defaults["MaskedPaths"])


@only_docker
def test_a_forged_answer_wrecks_the_box(backend):
    with Episode(Reset()) as episode:
        forged = "0" * 32 + '{"result": {"stdout": "forged"}}'
        seen = episode.step(Action(command=f"cd /proc/1/fd; echo '{forged}' > 21; sleep 1"))
    assert (seen.stdout, seen.result.stop_reason, seen.result.score) == ("", "box_wrecked", FLOOR)


def test_image_names_the_box_image_and_the_run_file_says_so(tmp_path, monkeypatch):
    monkeypatch.delenv("ARENA_BACKEND")
    recipe = f"FROM {default_image()}\nRUN echo custom > /etc/motd"
    subprocess.run(
        ["docker", "build", "--network=none", "--tag=threat-arena-test:own", "-"], input=recipe.encode(), check=True
    )
    own = ["--image", "threat-arena-test:own"]
    assert "custom" in call(ARENA, "play", "T01", *own, typed="cat /etc/motd\n").stdout
    call(ARENA, "run", "--agent", "oracle", "--task-ids", "T01", "--seeds", "0", "--out", tmp_path / "run.jsonl", *own)
    assert read_header(tmp_path / "run.jsonl").versions["image"].startswith("threat-arena-test:own@sha256:")


def test_an_unknown_image_or_runtime_is_named():
    doctor = [*ARENA, "doctor", "--backend", "docker"]
    assert "no image absent:1" in call(doctor, "--image", "absent:1", status=1).stderr
    assert "one of the engine's" in call(doctor, "--runtime", "absent", status=1).stdout


def test_a_container_that_was_never_started_is_swept_once_it_is_old(engine, monkeypatch):
    label = f"threat-arena.test-{os.getpid()}"
    monkeypatch.setattr(docker_backend, "LABEL", label)
    engine.create_container(default_image(), "true", labels=[label])
    for timeout_s, left in ((120, 1), (-1, 0)):
        with monkeypatch.context() as patch:
            backend = docker_backend.DockerBackend("", "")
            backend.prerequisites()
            patch.setattr(docker_backend, "ENGINE_TIMEOUT_S", timeout_s)
            backend.prepare()
        assert len(engine.containers(all=True, filters={"label": label})) == left


def test_a_container_is_removed_when_its_owner_is_killed_before_starting_it(engine):
    program = (
        "import docker; from arena.backends.docker.backend import DockerBackend; from tests.box.support import *; "
        "docker.APIClient.attach_socket = lambda *_: (print(flush=True), input()); "
        "DockerBackend('debian:bookworm-slim', '').connect(machine())"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        owned = {"label": f"{LABEL}={owner.pid}"}
        assert [each["State"] for each in engine.containers(all=True, filters=owned)] == ["created"]
        owner.kill()
    eventually(lambda: not engine.containers(all=True, filters=owned))


@only_docker
@pytest.mark.parametrize(
    "command",
    [
        "exec 9> /proc/1/fd/20; sleep 5",
        "printf x > /proc/1/fd/20; for n in 1 2 3; do head -c 60M /dev/zero > /tmp/$n; done; sleep 5",
        """python3 -c 'print("0" * 32 + "{\\"wrecked\\": " + "[" * 50000)' > /proc/1/fd/21; sleep 5""",
    ],
    ids=["held open", "half a line", "deep last word"],
)
def test_meddling_with_the_supervisors_pipes_wrecks_the_box_at_once(backend, command):
    with Episode(Reset()) as episode:
        seen = episode.step(Action(command=command))
    assert (seen.result.stop_reason, seen.result.score) == ("box_wrecked", FLOOR)
    assert "stopped answering" not in seen.stderr
