import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.backends.namespace.cgroups import PREFIX, own_controllers
from arena.runs.reader import read_episodes, read_header
from tests.box.soak import is_alive
from tests.cli.programs import ARENA, call
from tests.extras.ray.ray_cluster import box_processes, two_nodes
from tests.waiting import eventually

RUN = ["run", "--agent", "playbook", "--task-ids", "T03", "T06", "hunt-easy", "--seeds", "0-2"]
IMPATIENT = "from arena.cli import main; from arena.pool import cluster; cluster.HEAD_TIMEOUT_S = 2; main()"
TRAINER = """
import ray, sys
from arena.errors import BadInput
from arena.pool.cluster import ray_pool
from arena.wire import Action, Reset

with ray_pool(sys.argv[1]) as pool:
    episodes = [pool.reset(Reset(seed=seed, mode="blind")) for seed in range(3)]
    for number, episode in enumerate(episodes):
        episode.step(Action(command=f"mine={number}"))
    print(pool.size, *(episode.step(Action(command="echo $mine")).stdout.strip() for episode in episodes))
    print(episodes[0].step(Action(tool="finish")).result.stop_reason)
    try:
        pool.reset(Reset(task_id="T99"))
    except BadInput as error:
        print(error)
print(episodes[1].step(Action(command="id")).result.stop_reason, ray.is_initialized())
"""


def outcomes(path):
    return sorted((each.task, each.seed, each.score, each.stop_reason) for each in read_episodes(Path(path)))


def remains(processes):
    names = tuple(f"{PREFIX}-{each.pid}-" for each in processes)
    groups = [group for each in own_controllers() for group in each.parent.iterdir() if group.name.startswith(names)]
    return [*filter(is_alive, processes), *groups]


@pytest.mark.skipif(os.geteuid() != 0, reason="the cluster's private network needs root")
def test_a_cluster_plays_as_this_machine_does_and_survives_the_loss_of_a_node():
    """One test, because a cluster is slow to start and loses each node only once."""
    call(ARENA, *RUN, "--out", "local.jsonl")
    with two_nodes() as cluster:
        head, second = cluster.nodes
        captured = {"env": cluster.environment, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        trainer = subprocess.run(
            [*cluster.inside, sys.executable, "-c", TRAINER, cluster.address], timeout=300, **captured
        )
        assert trainer.stdout.startswith("2 0 1 2\nfinished\nThere is no task 'T99'."), trainer.stderr
        assert trainer.stdout.endswith("error False\n")
        eventually(lambda: not box_processes(head) and not box_processes(second))

        command = [*cluster.inside, *ARENA, *RUN, "--ray", cluster.address, "--jobs", "4", "--out", "ray.jsonl"]
        with subprocess.Popen(command, **captured) as run:
            try:
                next(line for line in run.stderr if line.startswith("[2/9]"))
                eventually(lambda: len(box_processes(second)) > 10)
                seen = box_processes(head) | cluster.kill(second)
                said = run.stderr.read()
                assert run.wait() == 0, said
            finally:
                run.kill()
        assert "is lost" in said and " again. " in said and "Traceback" not in said
        eventually(lambda: not remains(seen) and not box_processes(head))

        wrong = captured | {"env": cluster.environment | {"RAY_AUTH_TOKEN": "0" * 64}}
        assert "Ray's token for" in subprocess.run(command, timeout=300, **wrong).stderr

        endless = ["run", "--agent", "idle", "--task-ids", "T03", "--seeds", "0-999", "--ray", cluster.address]
        with subprocess.Popen([*cluster.inside, sys.executable, "-c", IMPATIENT, *endless], **captured) as run:
            try:
                next(line for line in run.stderr if line.startswith("[1/"))
                cluster.kill(head)
                printed, said = run.communicate(timeout=120)
            finally:
                run.kill()
        assert "head node is lost" in said and "run the same command" in printed, said
        assert run.returncode == 1 and "Traceback" not in said and "will terminate" not in said
    assert outcomes("ray.jsonl") == outcomes("local.jsonl") and len(outcomes("ray.jsonl")) == 9
    assert not read_header(Path("ray.jsonl")).differences(read_header(Path("local.jsonl")))


@pytest.mark.parametrize("address", ["", "local"])
def test_no_cluster_is_started_by_accident(address):
    assert "address of a running Ray cluster" in call(ARENA, "run", "--ray", address, status=2).stderr
    assert not list(Path().iterdir())


def test_without_the_extra_the_fix_is_named():
    program = "import sys; sys.modules['ray'] = None; from arena.cli import main; main()"
    assert "scripts/install ray" in call([sys.executable, "-c", program], "run", "--ray", "auto", status=1).stderr
