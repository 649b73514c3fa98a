"""Writes a plan's cases as Harbor tasks, a folder for each."""

import json
import os
import re
import shlex
import shutil
import tempfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import tomli_w

from arena.errors import BadInput
from arena.files import writing
from arena.gateway.prompt import SERVER_NAME, prompt_for
from arena.harbor.source import packed_source, requirements
from arena.runs.plan import Plan
from arena.tracks.oracle import Oracle
from arena.tracks.registry import adaptive_task, completed, opening_of, task_of
from arena.wire import FINISH, Reset
from threats.scenario import digest

MOST_TASKS = 100_000
SOURCE = "environment/sidecar/source.tar.gz"
TEMPLATES = {
    "environment/Dockerfile": "agent.Dockerfile",
    "environment/docker-compose.yaml": "docker-compose.yaml",
    "environment/sidecar/Dockerfile": "sidecar.Dockerfile",
    "tests/Dockerfile": "verifier.Dockerfile",
    "tests/test.sh": "test.sh",
}
COLLECT = "touch /result/stop; until [ -e /result/done ]; do sleep 0.2; done; cd /result; rm ready stop done"
LINKS_TO_ONE_FILE = 1000  # File systems allow only so many.


def write_tasks(plan: Plan, folder: Path) -> None:
    """All of them or none."""
    _check(plan, folder)
    folder = folder.resolve()
    common = {name: (files("arena.harbor") / "templates" / file).read_text() for name, file in TEMPLATES.items()}
    common["environment/box"] = (files("arena.gateway") / "box.py").read_text()
    common["environment/sidecar/requirements.txt"] = requirements()
    source = packed_source()
    with writing(folder), tempfile.TemporaryDirectory(prefix=f".{folder.name[:40]}-", dir=folder.parent) as scratch:
        draft = Path(scratch, "tasks")
        for number, reset in enumerate(map(completed, plan)):
            task = draft / _name_of(reset)
            for name, text in (common | _own_files(reset, plan)).items():
                _write(task / name, text)
            # Each task is whole by itself, and yet the source takes its room only once.
            if number % LINKS_TO_ONE_FILE == 0:
                (first := task / SOURCE).write_bytes(source)
            else:
                _link_or_copy(first, task / SOURCE)
        draft.replace(folder)


def _check(plan: Plan, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is already there, and is left as it is. Choose a new or empty folder with --out.")
    if folder.resolve() == Path.cwd():
        raise BadInput("The tasks get a folder of their own. Name one, such as --out tasks.")
    if plan.size > MOST_TASKS:
        raise BadInput(f"That would be {plan.size:,} tasks, and the most is {MOST_TASKS:,}. Give fewer seeds.")
    for reset in plan.tasks:
        if adaptive_task(reset):
            raise BadInput(f"{reset.task} takes its cases from a curriculum or an attacker, so it has no fixed task.")
        if not type(task_of(reset)[0]).__module__.startswith("arena."):
            raise BadInput(f"{reset.task} comes from another package, which the sidecar would lack. Leave it out.")


def _name_of(reset: Reset) -> str:
    """A container can read its task's name, as in its list of mounts, and `hunt-clean` would be the verdict."""
    mark = digest(reset.model_dump_json(include={"task_id", "seed", "mode", "max_steps", "scenario"}).encode())[:12]
    if reset.mode == "blind":
        return f"case-{mark}"
    return f"{re.sub('[^a-z0-9]+', '-', reset.task.lower()).strip('-')[:40] or 'case'}-{mark}"


def _own_files(reset: Reset, plan: Plan) -> dict[str, str]:
    return {
        "instruction.md": f"{prompt_for(opening_of(reset))}\n",
        "task.toml": _config(reset, plan),
        "solution/solve.sh": _solution(reset),
        "environment/sidecar/reset.json": reset.model_dump_json(exclude_none=True),
    }


def _config(reset: Reset, plan: Plan) -> str:
    about = {"task_id": reset.task, "seed": reset.seed, "mode": reset.mode, "track": task_of(reset)[0].name}
    server = {"name": SERVER_NAME, "transport": "streamable-http", "url": "http://arena:8000/mcp"}
    return tomli_w.dumps(
        {
            "schema_version": "1.4",
            "artifacts": [{"source": "/result", "service": "arena"}],
            "task": {"name": f"threat-arena/{_name_of(reset)}", "version": version("threat-arena")},
            "metadata": about | ({"suite": str(plan.suite)} if plan.suite else {}),
            "agent": {"timeout_sec": 3600},
            "environment": {"build_timeout_sec": 3600, "mcp_servers": [server]},
            "verifier": {
                "environment_mode": "separate",
                "collect": [{"service": "arena", "command": COLLECT, "timeout_sec": 900}],
            },
        }
    )


def _solution(reset: Reset) -> str:
    oracle, opening, lines = Oracle(reset), opening_of(reset), []
    while True:
        action = oracle.act(opening).action
        words = ["--", action.command] if action.command else ["--tool", action.tool or "", json.dumps(action.args)]
        lines.append(f"box {shlex.join(words)}\n")
        if action == FINISH:
            # A step may fail on purpose, and the episode may end before the last.
            return f"#!/bin/bash\n{''.join(lines)}exit 0\n"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    if text.startswith("#!"):
        path.chmod(0o755)


def _link_or_copy(first: Path, path: Path) -> None:
    try:
        os.link(first, path)
    except OSError:  # The file system has no hard links.
        shutil.copyfile(first, path)
