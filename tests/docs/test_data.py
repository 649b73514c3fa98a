"""The JSON, YAML and TOML blocks, given to whatever reads them."""

import json
import tomllib
from pathlib import Path

import yaml

from arena.runs.reader import read_episodes
from tests.cli.programs import ARENA, call
from tests.docs import cli
from tests.docs.blocks import blocks
from tests.docs.pages import each_block
from tests.llm.provider import FINISH
from threats.incident.spec import Check

TASK_WITH = {"submit_triage": "triage-3", "craft_incident": "selfplay-triage", "compose_scenario": "selfplay-hunt"}
ORACLE = ["run", "--agent", "oracle", "--task-ids", "my.yaml", "--seeds", "0", "--out", "run.jsonl"]


def played():
    [episode] = read_episodes(Path("run.jsonl"))
    return episode


def objects_in(code):
    """Each starts on an unindented line."""
    return [f"{{{text}" for text in f"\n{code}".split("\n{")[1:]]


@each_block("json", lambda code: "mcpServers" not in code)
def test_a_model_may_reply_with_the_actions(code, provider):
    replies = objects_in(code)
    actions = [json.loads(reply) for reply in replies]
    task = TASK_WITH.get(actions[0].get("tool"), "T01")
    provider.script = [*replies, FINISH]
    attacker = ["--attacker", "llm"] * task.startswith("selfplay")
    model = ["--agent", "llm", "--api-url", provider.url, *attacker]
    cli.run(["arena", "run", *model, "--task-ids", task, "--seeds", "0", "--out", "run.jsonl"])
    episode = played()
    for action, step in zip(actions, episode.steps[: len(actions)], strict=True):
        assert (step.command, step.tool) == (action.get("command"), action.get("tool"))
        assert (step.rejected, step.exit_code) == ([], 0), step.stderr
    if attacker:
        assert episode.breakdown["attacker"]["standing"] == "valid", episode.breakdown["attacker"]


@each_block("json", lambda code: "mcpServers" in code)
def test_an_mcp_client_may_be_set_up_so(code):
    [entry] = json.loads(code)["mcpServers"].values()
    assert entry["command"].endswith("/.venv/bin/arena")
    assert "threat-arena" in cli.greet_mcp(entry["args"])


@each_block("yaml", lambda code: code.startswith("says:"))
def test_the_check_is_one_that_an_incident_may_have(code):
    assert Check.model_validate(yaml.safe_load(code)).expect in code


@each_block("yaml", lambda code: "pieces:" not in code and not code.startswith("says:"))
def test_the_scenario_can_be_solved(code):
    Path("my.yaml").write_text(code)
    cli.run(["arena", *ORACLE])
    assert played().solved


@each_block("yaml", lambda code: "pieces:" in code)
def test_the_part_loads_from_a_package(code, monkeypatch):
    [project] = blocks("docs/extending.md#a-new-part", "toml")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    [(name, package)] = entries.items()
    kind = "tampers" if "doors:" in code else "footholds"
    installed = {
        f"{package}/__init__.py": "",
        f"{package}/{kind}/new.yaml": code,
        f"{package}-1.dist-info/METADATA": f"Name: {package}\nVersion: 1\n",
        f"{package}-1.dist-info/entry_points.txt": f"[{group}]\n{name} = {package}\n",
        "my.yaml": f"threats: [{{payload: miner, {kind}: new}}]",
    }
    for path, text in installed.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    call(ARENA, *ORACLE)  # A process reads the parts once.
    assert played().solved
