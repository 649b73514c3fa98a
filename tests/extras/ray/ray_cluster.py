"""A real Ray cluster in a network of its own, where Ray's open ports and name lookups reach nobody."""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs
import psutil

from tests.waiting import eventually

RAY = str(Path(sys.executable).with_name("ray"))


class Cluster:
    def __init__(self, home, inside):
        self.inside = inside  # Put it before a command that is to reach the cluster.
        self._home = Path(home)
        # Without this file Ray asks the metadata address which cloud it is on, even with usage stats off.
        (self._home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        (self._home / ".ray").mkdir()
        (self._home / ".ray/auth_token").write_text(secrets.token_hex(32))
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "XDG_CACHE_HOME": platformdirs.user_cache_dir(),  # Where the box image is.
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        self.address = "127.0.0.2:6379"
        self.nodes = []

    def add_node(self):
        head = ["--head", "--include-dashboard=false"]
        options = ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=80000000"]
        options += [f"--node-ip-address=127.0.0.{2 + len(self.nodes)}"]
        options += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
        log = self._home / f"node-{len(self.nodes)}.log"
        with log.open("w") as output:
            command = [RAY, "start", "--block", *([f"--address={self.address}"] if self.nodes else head), *options]
            node = psutil.Popen([*self.inside, *command], env=self.environment, stdout=output, stderr=subprocess.STDOUT)
        self.nodes.append(node)
        eventually(lambda: "runtime started" in log.read_text() or node.poll() is not None, 180)
        assert "runtime started" in log.read_text(), log.read_text()

    def kill(self, node):
        """SIGKILL Ray's processes. Returns the arena's below them, which must now end by themselves."""
        arena = box_processes(node)
        for process in [node, *node.children(recursive=True)]:
            if process not in arena:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        node.wait()
        return arena


def box_processes(root):
    """The launchers below `root`, and all below them."""
    found = set()
    for process in root.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if "arena.backends.namespace.launcher" in process.cmdline():
                found |= {process, *process.children(recursive=True)}
    return found


@contextlib.contextmanager
def private_network():
    holder = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        yield ["nsenter", f"--net=/proc/{process.pid}/ns/net"]


@contextlib.contextmanager
def two_nodes():
    # Not pytest's folder, whose path is too long for a socket's.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, private_network() as inside:
        cluster = Cluster(home, inside)
        try:
            cluster.add_node()
            cluster.add_node()
            yield cluster
        finally:
            for node in cluster.nodes:
                if node.poll() is None:
                    cluster.kill(node)
