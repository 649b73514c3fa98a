from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena.agents.hf.batches import BATCH, Batches
from arena.agents.llm.chat import Form
from arena.agents.llm.history import History
from arena.agents.llm.options import LLMOptions
from arena.tracks.registry import opening_of
from arena.wire import Reset
from tests.extras.training.support import arena, lines_of


def test_a_batch_gives_the_replies_that_each_prompt_gets_alone(tiny, monkeypatch):
    import torch

    from arena.agents.hf.chat import LocalChat

    openings = [opening_of(Reset(task_id=f"triage-{stage}")) for stage in (1, 2, 3, 4)]
    prompts = [History(opening, 10**6, reasoning=False).messages() for opening in openings]
    with (
        closing(LocalChat(str(tiny), LLMOptions(temperature=0, max_tokens=8))) as chat,
        ThreadPoolExecutor(4) as threads,
    ):
        for name, weights in chat._network.named_parameters():  # So that a token's position matters.
            if "self_attn" in name:
                torch.nn.init.normal_(weights, std=0.3)
        alone = [chat.complete(prompt, Form()) for prompt in prompts]
        monkeypatch.setattr("arena.agents.hf.chat.PREFILL_CHUNK", 50)
        assert list(threads.map(lambda prompt: chat.complete(prompt, Form()), prompts)) == alone
    assert len({each.text for each in alone}) > 1


def test_every_caller_gets_its_own_reply_or_the_failure():
    sizes = []

    def generate(prompts):
        sizes.append(len(prompts))
        return [[1 // prompt[0] + prompt[0], *prompt[1:]] for prompt in prompts]

    batches, prompts = Batches(generate), [[2 + number % 7] * (1 + number % 5) for number in range(50)]
    with ThreadPoolExecutor(40) as threads:
        assert list(threads.map(batches.answer, prompts)) == prompts
    assert (sum(sizes), max(sizes)) == (50, BATCH)
    with pytest.raises(ZeroDivisionError):
        batches.answer([0])


def test_a_report_names_the_policy_and_counts_valid_replies(tiny, warmed, tmp_path):
    case = ["--task-ids", "triage-1", "--temperature", 0, "--max-tokens", 16]
    arena("run", "--agent", "hf", "--model", tiny, *case, "--out", "base.jsonl")
    arena("run", "--agent", "hf", "--model", warmed / "checkpoint-60", *case, "--out", "sft.jsonl")
    said = arena("report", "base.jsonl", "sft.jsonl")
    assert "(base model)" in said
    assert "(model after SFT)" in said
    assert "Valid format % 3 0.0 100.0 +100.0" in said
    assert "weights" in lines_of(tmp_path / "sft.jsonl")[0]["settings"]


def test_its_tool_calls_reach_the_box(tiny, monkeypatch, tmp_path):
    from arena.agents.hf.chat import LocalChat

    prompts = []

    def generate(chat, batch):
        prompts.append(chat._tokenizer.decode(batch[0]))
        call = '\n<tool_call>\n{"name": "run_command", "arguments": {"command": "id -un"}}\n</tool_call>'
        return [chat._tokenizer.encode(f"Look.{call}{call}<|im_end|>")]

    monkeypatch.setattr(LocalChat, "_generate", generate)
    case = ["--task-ids", "T01", "--seeds", 0, "--max-steps", 3, "--out", "run.jsonl"]
    arena("run", "--agent", "hf", "--model", tiny, "--native-tools", *case)
    steps = lines_of(tmp_path / "run.jsonl")[1]["steps"]
    assert [(step["thought"], step["stdout"]) for step in steps] == [
        ("Look.", "root\n"),
        ("", "root\n"),
        ("Look.", "root\n"),
    ]
    assert '"arguments": {"command": "id -un"}}\n</tool_call>' in prompts[1]


@pytest.mark.parametrize(
    ("more", "advice"), [([], "needs --model"), (["--model", "x", "--ollama"], "runs the model here")]
)
def test_options_that_do_not_fit_are_explained(more, advice):
    assert advice in arena("run", "--agent", "hf", "--task-ids", "triage-1", *more, status=2)


def test_training_sends_no_telemetry(tiny):
    from huggingface_hub import constants

    import arena.training.grpo  # noqa: F401

    assert constants.HF_HUB_DISABLE_TELEMETRY
