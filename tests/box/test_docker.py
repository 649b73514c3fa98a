"""What is particular to the Docker back end. The rest of this folder runs on it too."""

import contextlib
import os
import subprocess
import sys

import docker
import pytest

from arena.backends.docker import backend as docker_backend
from arena.backends.docker.container import LABEL
from arena.backends.docker.image import default_image
from arena.episode import Episode
from arena.runs.reader import read_header
from arena.tracks.oracle import Oracle
from arena.wire import Reset
from tests.box.support import needs_docker, prove_disk_limit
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
def test_a_box_has_the_engines_seccomp_profile_and_sees_nothing_that_it_masks(host, engine):
    [box] = engine.containers(filters={"label": f"{LABEL}={os.getpid()}"})
    config = engine.inspect_container(box)["HostConfig"]
    assert not config["Privileged"] and not config["Binds"] and config["NetworkMode"] == "none"
    assert host("grep Seccomp_filters /proc/self/status").split()[1] == "2"
    assert "/proc/kcore" in config["MaskedPaths"]
    masked = " ".join(config["MaskedPaths"])
    assert host.run(f"find {masked} -type f").stdout == ""
    assert host("findmnt -no OPTIONS /proc").startswith("ro,")


@only_docker
def test_the_supervisor_is_out_of_the_boxs_sight_and_has_no_rights_on_the_engines_machine(host, engine):
    assert "python" not in host("ls -l /proc/[0-9]*/exe; ls -A / /mnt /var/tmp")
    host("echo ruined > /usr/bin/python3.11")
    [box] = engine.containers(filters={"label": f"{LABEL}={os.getpid()}"})
    seen = engine.exec_create(box, ["sh", "-c", "head -c 4 /usr/bin/python3.11; cat /proc/1/uid_map"])
    assert engine.exec_start(seen).split() == [b"\x7fELF", b"0", b"0", b"65536"]


@only_docker
def test_on_an_older_kernel_the_files_are_on_a_volume_that_ends_with_the_box(start, engine, monkeypatch):
    monkeypatch.setenv("ARENA_BOX_FILES", "disk")
    host = start()
    [box] = engine.containers(filters={"label": f"{LABEL}={os.getpid()}"})
    [volume] = box["Mounts"]
    assert "volatile" in host("rm -r /etc/skel; mkdir /etc/skel; findmnt /")
    prove_disk_limit(host)
    eventually(lambda: volume["Name"] not in [each["Name"] for each in engine.volumes()["Volumes"] or ()])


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
