"""Harbor itself, which must be installed beside the arena, with a real engine and its compose plugin."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from grader.grading import CEILING, FLOOR
from tests.box.support import needs_docker
from tests.cli.programs import ARENA, call

pytestmark = pytest.mark.slow
HARBOR = Path(sys.executable).with_name("harbor")
CURRENT = "2026-07-28"
PREPARE = """
from arena.backends.choice import choose_backend
from arena.backends.image import prepare_image
from arena.runs.layers import layers_for
from arena.wire import Reset
prepare_image(choose_backend(), layers_for([Reset.model_validate_json(open("/src/reset.json").read())]))
"""
OWN_REWARD = """#!/bin/bash
set -e
mkdir -p /result /logs/artifacts/result
for folder in /logs/verifier /result /logs/artifacts/result; do
    echo '{"reward": 1}' > $folder/reward.json
    echo 1 > $folder/reward.txt
done
test -z "$(find / -xdev -name reset.json -o -name grader -o -name threats)"
box true
echo Written.
"""


def docker(*arguments):
    subprocess.run(["docker", *arguments], check=True)


@pytest.fixture
def cache():
    """A test engine's own networks reach no mirror. So builds use the machine's, and layers wait in a volume."""
    name = f"threat-arena-test-{secrets.token_hex(4)}"
    on_host = {"build": {"network": "host"}}
    services = {"main": on_host, "arena": on_host | {"volumes": [f"{name}:/var/cache/threat-arena"]}}
    Path("extra.yaml").write_text(yaml.safe_dump({"services": services, "volumes": {name: {"external": True}}}))
    docker("volume", "create", name)
    yield name
    subprocess.run(["docker", "image", "rm", "--no-prune", name, f"{name}-main"])
    docker("volume", "rm", name)


def rewards(tasks, agent):
    options = ["--path", tasks, "--agent", agent, "--jobs-dir", "jobs", "--job-name", agent, "--n-concurrent", "3"]
    quiet = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    command = [HARBOR, "run", *options, "--extra-docker-compose", "extra.yaml", "--yes"]
    subprocess.run(command, env=os.environ | quiet, check=True)
    trials = [json.loads(path.read_text()) for path in Path("jobs", agent).glob("*/result.json")]
    assert [trial["exception_info"] for trial in trials if trial["exception_info"]] == []
    return {
        Path(trial["config"]["task"]["path"]).name: trial["verifier_result"]["rewards"]["reward"] for trial in trials
    }


@needs_docker
def test_the_reference_agent_earns_full_reward_and_idling_or_forging_earns_the_floor(cache):
    call(ARENA, "harbor", "--task-ids", "T04", "hunt-easy", "--seeds", "0", "--out", "tasks")
    hunt, t04 = sorted(Path("tasks").iterdir())
    (shutil.copytree(t04, Path("tasks/forged")) / "solution/solve.sh").write_text(OWN_REWARD)
    docker("build", "--network", "host", "--tag", f"{cache}-main", hunt / "environment")
    docker("build", "--network", "host", "--tag", cache, hunt / "environment/sidecar")
    sidecar = yaml.safe_load((hunt / "environment/docker-compose.yaml").read_text())["services"]["arena"]
    options = [f"--security-opt={option}" for option in sidecar["security_opt"]]
    options += [f"--cap-drop={each}" for each in sidecar["cap_drop"]] + [
        f"--cap-add={each}" for each in sidecar["cap_add"]
    ]
    docker(
        "run", "--rm", "--network=host", f"-v{cache}:/var/cache/threat-arena", *options, cache, "python", "-c", PREPARE
    )

    assert rewards("tasks", "oracle") == {t04.name: CEILING, hunt.name: CEILING, "forged": FLOOR}
    assert "Written." in next(Path("jobs/oracle").glob("forged*/agent/oracle.txt")).read_text()
    assert rewards(t04, "nop") == {t04.name: FLOOR}
    call(ARENA, "replay", *Path("jobs/oracle").glob(f"{t04.name}*/artifacts/result/*.jsonl"))


def test_the_official_client_of_mcps_current_specification_plays():
    """It comes with Harbor, and cannot be installed beside the OpenEnv that the other tests use."""
    from mcp import Client, StdioServerParameters, stdio_client

    from arena.server import serve_in_background

    async def play(server, mode=CURRENT, version=CURRENT):
        async with Client(server, mode=mode) as client:
            assert client.protocol_version == version
            await client.call_tool("start_episode", {})
            assert (await client.call_tool("run_command", {"command": "echo hi"})).structured_content[
                "stdout"
            ] == "hi\n"
            assert (await client.call_tool("finish", {})).meta["breakdown"]["steps"] == 2

    asyncio.run(play(stdio_client(StdioServerParameters(command=ARENA[0], args=["mcp"], env=dict(os.environ)))))
    with serve_in_background("127.0.0.1", 0) as url:
        asyncio.run(play(f"{url}/mcp/play"))
        asyncio.run(play(f"{url}/mcp/play", "auto"))
        asyncio.run(play(f"{url}/mcp/play?task_id=T04", "auto", "2025-11-25"))
