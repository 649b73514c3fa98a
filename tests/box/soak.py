"""Many episodes on a real server, whose clients leave at random. For a long run: python -m tests.box.soak 2000"""

import contextlib
import json
import os
import random
import re
import socket
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker
import httpx
import psutil
from websockets.sync.client import connect

from arena.backends.docker.container import LABEL
from arena.backends.namespace.cgroups import PREFIX, own_controllers
from tests.cli.programs import ARENA
from tests.launchers import spare_processes
from tests.waiting import eventually
from threats.suites import CLASSICS

COMMANDS = ["ps aux", "setsid sleep 999 &", "head -c 1M /dev/zero > /tmp/big", "kill -9 $$", "systemctl restart cron"]
ENDINGS = ["finish", "close", "drop", "drop during a reset", "drop during a step"]


class Server:
    def __init__(self, folder, *options):
        self._folder = Path(folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [*ARENA, "serve", "--port", str(self.port), *options]
        self.process = psutil.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": str(folder)})
        self._seen = set()
        eventually(lambda: self._episodes() == 0, 120)

    def connect(self):
        return connect(f"ws://127.0.0.1:{self.port}/ws")

    def play(self, seed):
        chance = random.Random(seed)
        ending = chance.choice(ENDINGS)
        with self.connect() as client:
            send(client, "reset", task_id=chance.choice(CLASSICS), seed=seed)
            if ending != "drop during a reset":
                expect_observation(client)
                for command in chance.sample(COMMANDS, chance.randrange(3)):
                    send(client, "step", command=command)
                    expect_observation(client)
            if ending == "finish":
                send(client, "step", tool="finish")
                assert expect_observation(client)["result"]["stop_reason"] == "finished"
            if ending == "drop during a step":
                send(client, "step", command="sleep 0.2")
            if ending.startswith("drop"):
                client.socket.shutdown(socket.SHUT_RDWR)

    def play_many(self, seeds):
        with ThreadPoolExecutor(4) as clients:
            list(clients.map(self.play, seeds))
        eventually(lambda: self._episodes() == 0)
        eventually(lambda: not self.remains_of_boxes())

    def usage(self):
        """MiB and open files, of the server, its workers and their launchers."""
        staff = self._staff()
        return sum(each.memory_info().rss for each in staff) / 2**20, sum(each.num_fds() for each in staff)

    def _staff(self):
        children = self.process.children()
        workers = [each for each in children if "arena.pool.worker_main" in each.cmdline()]
        return [self.process, *children, *(launcher for each in workers for launcher in each.children())]

    def remains_of_boxes(self):
        everyone = self.process.children(recursive=True) if self.process.poll() is None else []
        staff = self._staff() if everyone else []
        launchers = [each for each in staff if "arena.backends.namespace.launcher" in each.cmdline()]
        expected = set(staff).union(*map(spare_processes, launchers))
        self._seen |= set(everyone)
        remains = [each for each in self._seen if each not in expected and is_alive(each)]
        for controller in own_controllers():
            for owner in self._seen:
                groups = list(controller.parent.glob(f"{PREFIX}-{owner.pid}-*"))
                remains += groups[owner in launchers :]  # One is the spare's.
        if os.environ.get("ARENA_BACKEND") == "docker":
            with contextlib.closing(docker.from_env()) as engine:
                for owner in {self.process, *self._seen}:
                    remains += engine.api.containers(all=True, quiet=True, filters={"label": f"{LABEL}={owner.pid}"})
        mounts = re.findall(r".*upperdir=/tmp/upper.*", Path("/proc/self/mountinfo").read_text())
        return [*remains, *mounts, *(each for each in self._folder.iterdir() if each.name != "runs")]

    def kill_mid_episode(self):
        with contextlib.ExitStack() as clients:
            for command in ("sleep 99", "(setsid sleep 999 &); while :; do :; done", ""):
                client = clients.enter_context(self.connect())
                send(client, "reset")
                expect_observation(client)
                if command:
                    send(client, "step", command=command)
            assert len(self.remains_of_boxes()) >= 3
            self.process.kill()
            self.process.wait()
        eventually(lambda: not self.remains_of_boxes())

    def _episodes(self):
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{self.port}/health").json()["episodes"]


def send(client, kind, **data):
    client.send(json.dumps({"type": kind, "data": data}))


def expect_observation(client):
    answer = json.loads(client.recv(timeout=120))
    assert answer["type"] == "observation", answer
    return answer["data"]["observation"]


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def soak(episodes, rounds):
    """The server's usage after each round."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        try:
            size, usage = episodes // rounds, []
            for done in range(size, episodes + 1, size):
                server.play_many(range(done - size, done))
                usage.append(server.usage())
                print(f"{done} episodes: {usage[-1][0]:.1f} MiB, {usage[-1][1]} open files", flush=True)
            server.kill_mid_episode()
            print("After SIGKILL: nothing left")
            return usage
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                server.process.kill()
                server.process.wait()


if __name__ == "__main__":
    soak(int(sys.argv[1]), 10)
