"""A user's own agent is saved, ranked, resumed and replayed like ours."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena import Action, Turn
from arena.errors import BadInput
from arena.runs.reader import read_header
from arena.runs.replay import replay_episode
from tests.cli.programs import ARENA, call
from tests.docs.blocks import blocks

ANSWER = Action(tool="submit_triage", args={"action": "monitor", "cited_log_id": "L1"})


class Spender:
    def act(self, observation):
        return Turn(ANSWER, "a guess", prompt_tokens=100, completion_tokens=7, cost=0.25)


def test_the_manuals_agent_is_ranked_beside_playbook_with_one_command():
    source = blocks("docs/tutorial.md", "python")[0]
    assert len(source.splitlines()) <= 15
    Path("my_agent.py").write_text(source)
    Path("grader.py").write_text("raise SystemExit('a file of the user was taken for one of ours')")
    shown = call(ARENA, "run", "--agent", "my_agent:MyAgent", "--suite", "quick").stdout
    ranking = shown.partition("Suite quick v2")[2]
    assert 0 < ranking.index("oracle") < ranking.index("playbook") < ranking.index("my_agent:MyAgent")
    [file] = Path("runs").iterdir()
    assert json.loads(call(ARENA, "report", file, "--json").stdout)["policy"] == "own agent"
    first = next(arena.read_episodes(file))
    assert replay_episode(first).score == first.score


def test_thoughts_tokens_and_cost_are_saved_and_the_run_resumes():
    arena.run(Spender, task_ids="triage-1", seeds=0, out="run.jsonl")
    first = Path("run.jsonl").read_text().splitlines()[1]
    file, summary = arena.run(Spender, task_ids=["triage-1"], seeds=range(3), out="run.jsonl")
    assert file.read_text().splitlines()[1] == first and summary.scored == 3
    assert (summary.overall["tokens"].mean, summary.overall["cost"].mean) == (107, 0.25)
    assert {record.steps[0].thought for record in arena.read_episodes(file)} == {"a guess"}
    assert read_header(file).agent == f"{__name__}:Spender"


def test_python_and_the_command_line_resume_each_others_runs():
    Path("mine.py").write_text("from arena import Action\nclass A:\n    act = lambda *_: Action(tool='finish')\n")
    program = "import arena, mine; arena.run(mine.A, task_ids='triage-1', seeds=0, out='run.jsonl')"
    subprocess.run([sys.executable, "-c", program], check=True)
    resumed = call(ARENA, "run", "--agent", "mine:A", "--task-ids", "triage-1", "--out", "run.jsonl")
    assert "2 episodes to play" in resumed.stderr


def test_a_forfeit_names_the_wrong_argument_and_an_error_the_way_to_its_traceback():
    wrong = "Action(tool='finish', args={'verdict': 'infected'}) if seen.shell else 1 / 0"
    Path("mine.py").write_text(f"from arena import Action\nclass A:\n    act = lambda self, seen: {wrong}\n")
    cases = ["--task-ids", "hunt-easy", "triage-1", "--seeds", "0"]
    said = call(ARENA, "run", "--agent", "mine:A", *cases, "--dev", status=1).stderr
    assert "verdict" in said.partition("The last was rejected with")[2] and "--json-schema" not in said
    assert "With --dev, logs/" in said and "If you change your agent's code" in said
    assert 'mine.py", line 3' in next(Path("logs").iterdir()).read_text()


def test_a_record_holds_all_that_the_agent_was_shown():
    shown = []

    class Onlooker:
        def act(self, observation):
            shown.append(observation)
            return [Action(tool="fly"), Action(command="id"), Action(tool="finish")][len(shown) - 1]

    [record] = arena.read_episodes(arena.run(Onlooker, task_ids="T02", seeds=0).file)
    first, refusal, second = shown
    assert (record.briefing, record.tools, record.threat_status) == (first.briefing, first.tools, first.threat_status)
    step = record.steps[0]
    assert [each.reason for each in step.rejected] == [refusal.stderr]
    assert (step.stdout, step.threat_status) == (second.stdout, second.threat_status) != ("", [])


class Wordy:
    def act(self, observation):
        return "ps aux"


class Needy:
    def __init__(self, model): ...


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (Spender(), "Give its class"),
        (lambda: Spender(), 'such as name="mine"'),
        (Wordy, "act must return an Action"),
        (Needy, "called with no arguments"),
        (dict, "has no method act"),
        ("nowhere:Agent", "No module named 'nowhere'"),
        ("json:Agent", "has no attribute 'Agent'"),
        ("json:JsonDecoder", "Did you mean JSONDecoder"),
        ("MyAgent", "module:Class"),
    ],
)
def test_a_mistake_names_its_fix(agent, message):
    with pytest.raises(BadInput, match=message):
        arena.run(agent, task_ids="triage-1")
