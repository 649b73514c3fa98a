"""What the figures are held against: a bare sandbox, and another installation of the arena."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from arena.bench.measures import Figures, command_s
from arena.errors import BadInput
from arena.wire import Reset

BUBBLEWRAP = "bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true".split()
BUBBLEWRAP_RUNS = 51


def bubblewrap_ms() -> float | None:
    """The time of a sandbox that runs nothing, or None if this machine cannot start one."""
    if not shutil.which(BUBBLEWRAP[0]) or subprocess.run(BUBBLEWRAP, capture_output=True).returncode:
        return None
    return 1000 * command_s(BUBBLEWRAP, BUBBLEWRAP_RUNS)


def figures_of(program: Path, resets: Sequence[Reset], open_episodes: int, backend: str) -> Figures:
    """Another version's own benchmark plays its own oracle. Every release measures in the same way."""
    tasks = dict.fromkeys(reset.task for reset in resets)
    options = ["--task-ids", *tasks, f"--episodes={len(resets)}", f"--open={open_episodes}", "--json"]
    # It must run its own code. The first release also imports from its working folder, and ours may be a clone.
    environment = os.environ | {"ARENA_BACKEND": backend, "PYTHONPATH": ""}
    try:
        command = [str(program.absolute()), "bench", *options]
        done = subprocess.run(command, cwd=program.parent, env=environment, stdout=subprocess.PIPE, check=True)
        return TypeAdapter(Figures).validate_python(json.loads(done.stdout)["rows"][0]["figures"])
    except (OSError, subprocess.CalledProcessError, ValueError, LookupError, TypeError):
        raise BadInput(f"{program} gave no figures. Give --against the `arena` program of another install.") from None
