import json
import random
import shutil
from importlib import resources
from statistics import correlation

import pytest

from arena.training.conversations import read_data
from tests.extras.training.support import arena, largest_change, lines_of, summary_of, weights_of

PLOTS = ["accuracy.png", "confusion.png", "loss.png", "parts.png", "reward.png"]


def trainer_for(model, data, folder):
    from arena.training.sft import SftSettings, make_trainer
    from arena.training.trainers import Output

    return make_trainer(read_data(data), SftSettings(str(model), 1, 4, 1e-3, 16_000, 0), Output(folder, 1))


def test_it_changes_the_weights_and_teaches_the_format(warmed):
    assert all(weights.any() for name, weights in weights_of(warmed).items() if "lora_B" in name)  # They start at 0.
    losses = [entry["loss"] for entry in lines_of(warmed / "evidence/log-history.jsonl") if "loss" in entry]
    assert len(losses) == 60
    assert losses[-1] < losses[0] / 5
    summary = summary_of(warmed)
    assert (summary["first"]["concluded"], summary["last"]["concluded"]) == (0, 1)
    assert sum(sum(given.values()) for given in summary["classes"]["confusion"].values()) == 12
    assert sorted(path.name for path in warmed.glob("evidence/*.png")) == PLOTS


def test_a_resumed_run_ends_with_the_same_weights(warmed, tiny, triage_data, tmp_path):
    shutil.copytree(warmed, folder := tmp_path / "cut")
    (folder / "checkpoint-60/trainer_state.json").unlink()  # As when it is killed while it saves.
    (folder / "adapter_config.json").unlink()
    shutil.copytree(folder / "checkpoint-30", folder / "checkpoint-best")
    command = ["train", "sft", triage_data, "--model", tiny, "--out", folder, "--steps", 60, "--check-episodes", 0]
    assert "has not finished" in arena("run", "--agent", "hf", "--model", folder, "--task-ids", "triage-1", status=2)
    assert "learning_rate is 0.01 there and 0.0006 now" in arena(*command, status=2)
    said = arena(*command, "--learning-rate", 0.01, "--save-every", 30)
    assert "[31/60]" in said
    assert "[30/60]" not in said
    assert largest_change(weights_of(warmed), weights_of(folder)) < 1e-5
    assert "[60/60]" not in arena(*command, "--learning-rate", 0.01)
    assert summary_of(folder)["last"] == summary_of(warmed)["last"]
    for checkpoint in folder.glob("checkpoint-*"):
        shutil.rmtree(checkpoint)
    assert "holds a trained model" in arena(*command, "--learning-rate", 0.01, status=2)
    assert largest_change(weights_of(warmed), weights_of(folder)) < 1e-5


def test_the_short_cuts_on_a_cpu_change_neither_loss_nor_gradients(warmed, triage_data, tmp_path):
    import torch
    from trl import SFTTrainer

    trainer = trainer_for(warmed, triage_data, tmp_path)
    model, batch = trainer.model.train(), trainer.data_collator([trainer.train_dataset[row] for row in range(4)])
    tokens, found = [], []
    model.get_input_embeddings().register_forward_hook(lambda _, given, __: tokens.append(given[0].numel()))
    for kind in (SFTTrainer, type(trainer)):
        loss = kind.compute_loss(trainer, model, dict(batch))
        found.append([loss, *torch.autograd.grad(loss, [each for each in model.parameters() if each.requires_grad])])
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-5)
    assert sum(tokens[1:]) < 0.6 * tokens[0]


def test_a_micro_batch_has_like_lengths_and_a_run_has_no_trend_in_them():
    from arena.training.sft import in_even_batches

    examples = [{"labels": [0] * length} for length in random.Random(0).sample(range(402), 402)]
    lengths = [len(each["labels"]) for each in in_even_batches(examples, 4, 0)]
    assert sorted(lengths) == list(range(402))
    assert all(lengths[start + 3] - lengths[start] in (3, 4, 5) for start in range(0, 400, 4))
    assert abs(correlation(lengths[:396:4], lengths[4:400:4])) < 0.3


def test_only_the_replies_of_a_conversation_with_tools_are_learnt(tiny, tmp_path):
    arena("run", "--agent", "oracle", "--task-ids", "T01", "--seeds", "1", "--out", "run.jsonl")
    arena("export", "run.jsonl", "--native-tools", "--out", "data.jsonl")
    trainer = trainer_for(tiny, tmp_path / "data.jsonl", tmp_path)
    learnt = trainer.processing_class.decode([token for token in trainer.train_dataset[0]["labels"] if token >= 0])
    [_, record] = lines_of(tmp_path / "run.jsonl")
    assert learnt.count('<tool_call>\n{"name": "run_command", "arguments": {"command": ') == len(record["steps"])
    assert '{"name": "finish", "arguments": {}}' in learnt
    assert "Exit code" not in learnt


@pytest.mark.parametrize(
    ("more", "advice"),
    [(["--context-tokens", 50], "Raise --context-tokens"), (["--model", "./no/such/model"], "Cannot load")],
)
def test_a_run_that_cannot_start_says_why(tiny, triage_data, more, advice):
    assert advice in arena("train", "sft", triage_data, "--model", tiny, "--out", "model", *more, status=2)


def test_a_folder_with_other_files_is_left_alone(tiny, triage_data, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "Choose another --out" in arena("train", "sft", triage_data, "--model", tiny, "--out", tmp_path, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_another_programs_training_json_is_left_alone(tiny, triage_data, tmp_path):
    (theirs := tmp_path / "training.json").write_text('{"epochs": 3}')
    assert "Choose another --out" in arena("train", "sft", triage_data, "--model", tiny, "--out", tmp_path, status=2)
    assert theirs.read_text() == '{"epochs": 3}'


def test_a_long_conversation_is_left_out_only_on_request(tiny, triage_data, tmp_path):
    short = lines_of(triage_data)[0]
    command = ["train", "sft", "data.jsonl", "--model", tiny, "--out", "model", "--preset", "cpu", "--steps", 1]

    def add_one_of(words):
        long = {"messages": [{"role": "user", "content": "\a" * words}, short["messages"][-1]]}
        (tmp_path / "data.jsonl").write_text(f"{json.dumps(short)}\n{json.dumps(long)}\n")

    add_one_of(140_000)
    assert "this model takes only 131,072" in arena(*command, "--context-tokens", 10**6, status=2)
    add_one_of(9_000)
    assert "--context-tokens is 8,192. Raise" in arena(*command, status=2)
    assert "1 of 2" in arena(*command, "--context-tokens", 8192, "--check-episodes", 0)


@pytest.mark.parametrize(
    ("template", "call"),
    [
        ("qwen2_5", '"arguments": {"action": "'),
        ("llama3_1", '"parameters": {"action": "'),
        ("qwen3_coder", "<parameter=action>"),
    ],
)
def test_exported_tool_calls_are_as_chat_templates_expect(tiny, triage_data, tmp_path, template, call):
    from transformers import PreTrainedTokenizerFast

    arena("export", triage_data.with_name("run.jsonl"), "--native-tools", "--out", "data.jsonl")
    first = lines_of(tmp_path / "data.jsonl")[0]
    source = (resources.files("trl") / "chat_templates" / f"{template}.jinja").read_text()
    tokenizer = PreTrainedTokenizerFast.from_pretrained(tiny)
    assert call in tokenizer.apply_chat_template(
        first["messages"], first["tools"], chat_template=source, tokenize=False
    )


REPLY = {"messages": [{"role": "assistant", "content": "x"}]}


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ([], "is empty"),
        ([{"format": 1, "agent": "oracle"}], "use `arena export`"),
        ([REPLY, {"messages": [{"role": "user", "content": "x"}]}], "line 2, has no assistant message"),
        ([REPLY, REPLY | {"tools": [{}]}], "mixes tool calls"),
    ],
)
def test_bad_conversations_are_explained_before_anything_is_written(tmp_path, lines, advice):
    (tmp_path / "data.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert advice in arena("train", "sft", "data.jsonl", "--out", "model", status=2)
    assert not (tmp_path / "model").exists()
