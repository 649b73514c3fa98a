from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from arena.agents.base import Turn
from arena.backends.choice import choose_backend
from arena.episode import Episode
from arena.errors import BadInput, SetupError
from arena.pool import Pool
from arena.pool.local import WorkerProcess
from arena.pool.pool import STARTS_PER_WORKER
from arena.pool.worker import Worker
from arena.runs.plan import make_plan
from arena.runs.players import Player
from arena.runs.reader import read_episodes
from arena.runs.runner import open_run
from arena.tracks.oracle import Oracle
from arena.wire import FINISH, Action, Reset
from tests.box.soak import is_alive
from tests.launchers import supervisors
from tests.waiting import eventually

BLIND = Reset(seed=0, mode="blind")


class Processes(list):
    """Spawns real worker processes, and keeps each for the test to look at or kill."""

    def __call__(self):
        worker = WorkerProcess()
        self.append(psutil.Process(worker.pid))
        return worker


def boxes(worker):
    return sum(len(supervisors(launcher)) for launcher in worker.children())


def play(episode):
    oracle = Oracle(episode.reset)
    while not episode.observation.done:
        episode.step(oracle.act(episode.observation).action)
    return episode.state, len(episode.transcript.steps)


def test_an_episode_in_another_process_is_the_same_episode():
    reset = Reset(task_id="T06", seed=3)
    with Pool([WorkerProcess]) as pool, pool.reset(reset) as pooled, Episode(reset) as direct:
        assert pooled.processes() == direct.processes()
        with pytest.raises(BadInput, match="no tool 'fly'"):
            pooled.step(Action(tool="fly"))
        with pytest.raises(BadInput, match="no task 'T99'"):
            pool.reset(Reset(task_id="T99"))
        assert play(pooled) == play(direct)
        with pytest.raises(BadInput, match="has ended"):
            pooled.step(FINISH)

        with pool.reset(BLIND) as slow, pool.reset(BLIND) as quick, ThreadPoolExecutor() as threads:
            waiting = threads.submit(slow.step, Action(command="sleep 299", timeout_s=300))
            assert quick.step(Action(command="echo meanwhile")).stdout == "meanwhile\n"
            eventually(lambda: slow.interrupt() or waiting.done())
            assert waiting.result().exit_code == 130


def test_workers_start_when_needed_share_the_load_and_end_with_the_pool():
    workers = Processes()
    with Pool([workers] * 2) as pool:
        pool.reset(BLIND).close()
        pool.reset(BLIND).step(FINISH)
        assert len(workers) == 1
        with ThreadPoolExecutor(4) as threads:
            episodes = list(threads.map(pool.reset, [BLIND] * 4))
        eventually(lambda: [boxes(worker) for worker in workers] == [2, 2])
        del episodes[1:]  # Dropped, and never closed.
        eventually(lambda: sum(map(boxes, workers)) == 1)
        everything = [each for worker in workers for each in worker.children(recursive=True)]
    eventually(lambda: not any(map(is_alive, workers + everything)))
    assert episodes[0].step(FINISH).result.stop_reason == "error"
    with pytest.raises(BadInput, match="closed"):
        pool.reset(BLIND)


def test_a_lost_worker_gives_no_score_and_a_run_plays_its_episode_again():
    workers, acts = Processes(), []

    class Saboteur:
        def act(self, observation):
            acts.append(observation.steps_left)
            if len(acts) == 2:
                workers[-1].kill()
            return Turn(FINISH if observation.steps_left < 45 else Action(command="id"))

    with Pool([workers]) as pool:
        episode = pool.reset(BLIND)
        workers[0].kill()
        last = episode.step(Action(command="id"))
        assert (last.done, last.result.score, last.result.stop_reason, last.reward) == (True, None, "error", 0)
        assert "has died" in last.stderr
        with open_run(make_plan(["T01"], "0"), Player("p", lambda _: Saboteur()), Path("run.jsonl"), pool) as run:
            run.play()
        assert (acts, len(workers)) == ([45, 44, 45, 44], 3)
    assert [(each.stop_reason, len(each.steps)) for each in read_episodes(Path("run.jsonl"))] == [("finished", 2)]


def test_a_worker_that_cannot_start_is_left_out_and_the_last_one_says_why(monkeypatch, caplog):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{Path('no-engine.sock').resolve()}")

    class WithoutEngine(WorkerProcess):
        def call(self, method, *arguments):
            return super().call(method, choose_backend("docker"))

    with Pool([WorkerProcess], "docker") as pool, pytest.raises(SetupError, match="Start Docker"):
        pool.reset(BLIND)
    with Pool([Worker, WithoutEngine]) as pool:
        pool.image_version()
        assert pool.start_all() == 1
        assert not pool.reset(BLIND).observation.done
    assert "Start Docker" in caplog.text


def test_a_worker_starts_only_a_few_boxes_at_a_time():
    starting, most = [], []

    class Counting(Worker):
        def call(self, method, *arguments):
            if method is not Worker.open:
                return super().call(method, *arguments)
            starting.append(None)
            most.append(len(starting))
            try:
                return super().call(method, *arguments)
            finally:
                starting.pop()

    with Pool([Counting]) as pool, ThreadPoolExecutor(6) as threads:
        list(threads.map(pool.reset, [BLIND] * 6))
    assert len(most) == 6 and max(most) <= STARTS_PER_WORKER


def test_a_worker_of_another_version_is_refused(caplog):
    class Older(Worker):
        def call(self, method, *arguments):
            return super().call(method, *arguments) | {"host track": "0"}

    with Pool([Older, Worker]) as pool:
        assert pool.start_all() == 1
        assert not pool.reset(BLIND).observation.done
    assert "Install the same on each node" in caplog.text
