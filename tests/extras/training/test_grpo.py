import json
import shutil
from collections import Counter
from types import SimpleNamespace
from typing import get_args

import pytest

from arena.curriculum.stats import read_stats
from arena.episode import Episode
from arena.pool import Pool
from arena.tools import offered_tools
from arena.tracks.registry import case_for, opening_of
from arena.wire import Action, Reset
from tests.extras.training.support import arena, largest_change, lines_of, summary_of, weights_of
from threats.splits import split_of
from threats.triage.rules import Decision

TRIAGE = ["--steps", 8, "--save-every", 4, "--learning-rate", 0.001, "--max-tokens", 12]


@pytest.fixture
def episodes(monkeypatch):
    """Every episode that training opens. The reference solutions are not played first."""
    opened, reset = [], Pool.reset
    monkeypatch.setattr("arena.training.grpo.longest_reference", lambda *_, **__: (0, ""))
    monkeypatch.setattr(Pool, "reset", lambda pool, case: opened.append(reset(pool, case)) or opened[-1])
    return opened


@pytest.fixture
def script(monkeypatch):
    """Replaces the model's replies, and nothing else of TRL. `reply` is given the row and its text so far."""
    from trl import GRPOTrainer

    def use(reply):
        def generate(trainer, prompts, *_, **__):
            tokenizer = trainer.processing_class
            texts = [reply(row, tokenizer.decode(prompt)) + tokenizer.eos_token for row, prompt in enumerate(prompts)]
            return tokenizer(texts)["input_ids"], None, None

        monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", generate)

    return use


def call(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def on_boxes(tiny, *more, status=0):
    return arena(
        "train", "grpo", "--model", tiny, "--out", "out", "--steps", 1, "--group-size", 2, *more, status=status
    )


def test_triage_groups_share_a_case_follow_the_stages_and_resume(warmed, tmp_path):
    arena("train", "grpo", "--model", warmed, "--out", out := tmp_path / "out", *TRIAGE)
    assert largest_change(weights_of(warmed), weights_of(out)) > 1e-3
    rollouts = lines_of(out / "evidence/rollouts.jsonl")
    groups = Counter((each["step"], each["task"], each["seed"]) for each in rollouts)
    assert list(groups.values()) == [8] * 8
    assert [task for _, task, _ in groups] == [f"triage-{stage}" for stage in (1, 1, 2, 2, 3, 3, 4, 4)]
    assert {split_of(seed) for *_, seed in groups} == {"train"}
    for each in rollouts:
        with Episode(Reset(task_id=each["task"], seed=each["seed"])) as episode:
            assert episode.step(Action(**(each["actions"] or [{"tool": "finish"}])[0])).reward == each["reward"]
    logged = [entry["reward"] for entry in lines_of(out / "evidence/log-history.jsonl") if "reward" in entry]
    assert sum(logged) * 8 == pytest.approx(
        sum(each["reward"] if each["concluded"] else -1.1 for each in rollouts), abs=1e-4
    )
    assert (summary_of(out)["warnings"], len(list(out.glob("evidence/*.png")))) == ([], 5)

    shutil.copytree(out, cut := tmp_path / "cut")
    shutil.rmtree(cut / "checkpoint-8")
    with (cut / "evidence/rollouts.jsonl").open("a") as file:
        file.write('{"step": 7, "gro')
    assert "[4/8]" not in arena("train", "grpo", "--model", warmed, "--out", cut, *TRIAGE)
    resumed = lines_of(cut / "evidence/rollouts.jsonl")
    assert Counter((each["step"], each["task"], each["seed"]) for each in resumed) == groups
    assert resumed[:32] == rollouts[:32]

    arena("run", "--agent", "hf", "--model", out, "--task-ids", "triage-1", "--max-tokens", 12, "--out", "run.jsonl")
    assert "(model after SFT and GRPO)" in arena("report", "run.jsonl")


def test_sharing_a_groups_prompt_changes_no_gradient(warmed, tmp_path, monkeypatch):
    command = ["train", "grpo", "--model", warmed, "--steps", 2, "--max-tokens", 12, "--out"]
    arena(*command, "shared")
    monkeypatch.setattr("arena.training.grpo.share_start_in_training", lambda *_: None)
    arena(*command, "plain")
    shared, plain = (
        [entry["grad_norm"] for entry in lines_of(tmp_path / name / "evidence/log-history.jsonl")[:2]]
        for name in ("shared", "plain")
    )
    assert max(plain) > 0
    assert shared == pytest.approx(plain, rel=1e-3)


def test_a_malformed_reply_ranks_below_every_answer():
    from arena.training.groups import Groups
    from arena.training.schedule import Schedule

    answers = [
        json.dumps({"tool": "submit_triage", "args": {"action": each, "cited_log_id": "L9"}})
        for each in get_args(Decision)
    ]
    completions = [[{"content": text}] for text in [answers[0][:-1], *answers]]
    with Groups(Schedule([Reset(task_id="triage-1")], 10), 100) as groups:
        for row in groups.dataset:
            batch = completions, [row["case"]] * 6, [0] * 6, SimpleNamespace(global_step=0)
            malformed, *rewards = groups.reward(*batch, completion_ids=[[]] * 6)
            assert groups.reward(*batch, completion_ids=[[0] * 10_000] * 6) == [malformed] * 6  # They were cut off.
            assert malformed < min(rewards) < 1 == max(rewards)


@pytest.mark.parametrize("on_gpu", [False, True])
def test_bfloat16_trains_and_scores_too(warmed, tmp_path, monkeypatch, on_gpu):
    import torch

    from arena.agents.hf.loading import load_model
    from arena.training.trainers import common_arguments

    assert load_model(str(warmed)).dtype == torch.float32
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    assert load_model(str(warmed)).dtype == torch.bfloat16
    monkeypatch.setattr(
        "arena.training.grpo.common_arguments",
        lambda *given: common_arguments(*given) | {"activation_checkpointing": on_gpu},
    )
    arena(
        "train", "grpo", "--model", warmed, "--out", "out", "--steps", 1, "--max-tokens", 12, "--learning-rate", 0.001
    )
    assert 5e-4 < largest_change(weights_of(warmed), weights_of(tmp_path / "out")) < 5e-3
    arena("run", "--agent", "hf", "--model", "out", "--task-ids", "triage-1", "--max-tokens", 12, "--out", "run.jsonl")
    assert all(each["steps"][0]["tool"] == "submit_triage" for each in lines_of(tmp_path / "run.jsonl")[1:])


def test_a_rollout_runs_commands_in_a_box_and_earns_the_graders_reward(tiny, script, episodes, tmp_path):
    seen = []

    def reply(row, text):
        turn = text.count("<tool_response>")
        if turn == 0:
            return call("run_command", command="echo $((6 * 7))x$(id -un)") if row == 0 else "Nothing is wrong."
        seen.append(text)
        if turn == 1:
            return call("run_command", cmd="ls")
        fixes = [step.command for step in case_for(episodes[0].reset).solution if step.fixes]
        return call("run_command", command="; ".join(fixes)) if turn == 2 else call("finish")

    script(reply)
    on_boxes(tiny, "--task-ids", "T01")
    assert "<stdout>\n42xroot\n" in seen[0]
    assert "run_command takes: command, timeout_s" in seen[1]
    assert len(seen) == 3  # It is not asked again after `finish`.
    assert "reward" not in seen[-1]
    worker, idler = lines_of(tmp_path / "out/evidence/rollouts.jsonl")
    assert (worker["score"], worker["concluded"], idler["score"], idler["concluded"]) == (0.9999, True, 0.001, False)
    with Episode(episodes[0].reset) as episode:
        earned = sum(episode.step(Action(**action)).reward for action in worker["actions"])
    assert worker["reward"] == pytest.approx(earned)
    shaped = earned + worker["shaping"]
    assert lines_of(tmp_path / "out/evidence/log-history.jsonl")[0]["reward"] == pytest.approx(shaped / 2, abs=1e-3)
    assert any(weights.any() for name, weights in weights_of(tmp_path / "out").items() if "lora_B" in name)
    assert [each.processes() for each in episodes] == [None, None]


def test_the_model_is_offered_exactly_its_episodes_tools(tiny, script, episodes):
    prompts = []
    script(lambda row, text: prompts.append(text) or "No.")
    said = on_boxes(tiny, "--task-ids", "T04", "hunt-easy", "soc-apt", "supply-chain", "--batch", 4)

    def outline(name, parameters):
        return name, set(parameters["properties"]), set(parameters.get("required", []))

    assert len(prompts) == 8
    for text, episode in zip(prompts, episodes, strict=True):
        offered = [
            json.loads(line)["function"] for line in text.split("<tools>\n")[1].split("\n</tools>")[0].split("\n")
        ]
        intended = sorted(offered_tools(opening_of(episode.reset)), key=lambda tool: tool.name)
        assert [outline(tool["name"], tool["parameters"]) for tool in offered] == [
            outline(tool.name, tool.parameters) for tool in intended
        ]
        assert episode.observation.briefing in text
    assert '"enum": ["critical", "high", "medium", "low", "informational"]' in prompts[4]
    for warning in ("Rewards are flat", "No tool is called", "No verdict is reached"):
        assert f"Warning: {warning}" in said


def test_an_evolved_group_shares_a_genome_and_reports_to_its_curriculum(tiny, episodes):
    on_boxes(tiny, "--curriculum", "mine", "--max-tokens", 4)
    assert episodes[0].reset.genome
    assert episodes[0].state.key == episodes[1].state.key
    assert [(agent.name, agent.episodes) for agent in read_stats("mine").agents] == [("out", 2)]


def test_an_interrupted_run_closes_its_boxes_and_writes_its_evidence(tiny, script, episodes, tmp_path):
    def interrupt(row, text):
        assert episodes[row].processes()
        raise KeyboardInterrupt

    script(interrupt)
    on_boxes(tiny, "--task-ids", "T01", status=130)
    assert [each.processes() for each in episodes] == [None, None]
    assert (summary_of(tmp_path / "out")["steps"], summary_of(tmp_path / "out")["planned_steps"]) == (0, 1)


def test_an_episode_that_the_arena_loses_gets_the_mean_of_its_group():
    from arena.pool.local import WorkerProcess
    from arena.training.groups import Groups
    from arena.training.schedule import Schedule

    workers = []
    with (
        Pool([lambda: workers.append(WorkerProcess()) or workers[-1]]) as pool,
        Groups(Schedule([Reset()], 1), 100, pool=pool) as groups,
    ):
        row = groups.dataset[0]
        environments = [groups.environment_factory[row["environment"]]() for _ in range(3)]
        for environment in environments:
            environment.reset(**row)
        environments[0].run_command(command="ps aux")
        for environment in environments[:2]:
            environment.finish()
        workers[0].stop()
        rewards = groups.reward([], [], [0] * 3, SimpleNamespace(global_step=0), environments, completion_ids=[])
    assert rewards == pytest.approx([0.05, 0, 0.025])


@pytest.mark.parametrize(
    ("tasks", "advice"), [(["triage-1", "T01"], "Train on one, then"), (["selfplay-triage"], "only the defender")]
)
def test_tasks_that_cannot_be_trained_on_are_refused(tiny, tmp_path, tasks, advice):
    assert advice in on_boxes(tiny, "--task-ids", *tasks, status=2)
    assert not (tmp_path / "out").exists()


def test_a_hunt_that_would_outgrow_the_presets_context_is_refused(tiny, tmp_path):
    said = on_boxes(tiny, "--task-ids", "hunt-easy", "--preset", "cpu", status=2)
    assert "An episode of hunt-easy needs" in said and "--context-tokens is 8,192" in said
    assert not list(tmp_path.glob("out/checkpoint-*"))
