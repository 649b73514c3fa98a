import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from arena.errors import ArenaError
from tests.extras.training.support import arena, lines_of


def network_of(kind, **more):
    """With heads that share keys, and weights so large that every earlier token and its position matter."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    size = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 50}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    return AutoModelForCausalLM.from_config(
        AutoConfig.for_model(kind, initializer_range=0.4, eos_token_id=None, **size, **heads, **more)
    ).eval()


@pytest.mark.parametrize(("kind", "more"), [("llama", {}), ("mistral", {"sliding_window": 20})])
def test_conversations_get_the_replies_that_the_library_gives_each_alone(tiny, monkeypatch, kind, more):
    import torch

    from arena.agents.hf import batches, packed

    for name, value in {"PREFILL_CHUNK": 30, "GROWTH": 2, "BATCH": 3}.items():
        monkeypatch.setattr(packed, name, value)
    network, plain, computed = network_of(kind, **more), network_of(kind, **more), []
    network.get_input_embeddings().register_forward_hook(lambda _, given, __: computed.append(given[0].numel()))
    assert packed.can_pack(network) == (kind == "llama")

    def converse(answer, seed):
        chance, tokens = random.Random(seed), list(range(1, 41))
        for _ in range(3):
            tokens += chance.choices(range(50), k=chance.randint(1, 40))
            tokens += answer(list(tokens))
        return tokens

    def alone(prompt):
        said = plain.generate(torch.tensor([prompt]), max_new_tokens=6, eos_token_id=7, pad_token_id=7)
        return said[0, len(prompt) :].tolist()

    kind = packed.Packed if packed.can_pack(network) else batches.Padded
    with closing(kind(network, batches.Sampling(0, 6, {7}))) as model, ThreadPoolExecutor(5) as threads:
        talks = list(threads.map(partial(converse, model.answer), range(5)))
        assert talks == [converse(alone, seed) for seed in range(5)]
        assert (sum(computed) < 1.2 * sum(map(len, talks))) == (kind is packed.Packed)
        computed.clear()
        assert converse(model.answer, 0) == talks[0]  # Its replies are now guessed, and take fewer passes.
        assert len(computed) < 12 or kind is batches.Padded
        with pytest.raises(IndexError):
            model.answer([50])
        assert model.answer([1, 2]) == alone([1, 2])
    with pytest.raises(ArenaError, match="has ended"):
        model.answer([1])


@pytest.mark.parametrize("queries", [30, 250])
def test_attention_in_blocks_gives_torchs_outputs_and_gradients(tiny, queries):
    import torch

    from arena.agents.hf.attention import attend, in_blocks

    inputs = [torch.randn(2, *shape, 8, requires_grad=True) for shape in ((6, queries), (2, 250), (2, 250))]
    outputs = [way(*inputs, 0.3) for way in (in_blocks, attend)]  # In float32, the second is torch's.
    found = [[each, *torch.autograd.grad(each.square().sum(), inputs)] for each in outputs]
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-4)


def test_training_in_bfloat16_gives_the_logits_of_torchs_attention(tiny):
    import torch
    from transformers import AutoModelForCausalLM

    from arena.agents.hf.attention import FOR_TRAINING

    torch.manual_seed(0)
    model, tokens = AutoModelForCausalLM.from_pretrained(tiny, dtype=torch.bfloat16), torch.randint(900, (2, 250))
    for weights in model.model.layers[0].self_attn.parameters():
        torch.nn.init.normal_(weights, std=0.2)  # Or every token would get the same attention.
    usual = model(tokens, use_cache=False).logits.float()
    model.set_attn_implementation(FOR_TRAINING)
    assert (model(tokens, use_cache=False).logits - usual).abs().mean() < 0.02 * usual.abs().mean()


def test_a_report_names_the_policy_and_counts_valid_replies(tiny, warmed, tmp_path):
    case = ["--task-ids", "triage-1", "--temperature", 0, "--max-tokens", 16]
    arena("run", "--agent", "hf", "--model", tiny, *case, "--out", "base.jsonl")
    arena("run", "--agent", "hf", "--model", warmed / "checkpoint-60", *case, "--out", "sft.jsonl")
    said = arena("report", "base.jsonl", "sft.jsonl")
    assert "(base model)" in said
    assert "(model after SFT)" in said
    assert "Valid format % 3 0.0 100.0 +100.0" in said
    settings = lines_of(tmp_path / "sft.jsonl")[0]["settings"]
    assert "weights" in settings
    assert (settings["base_model"], settings["dtype"]) == (str(tiny), "float32")


def test_its_tool_calls_reach_the_box(tiny, monkeypatch, tmp_path):
    from arena.agents.hf.batches import Batches
    from arena.agents.hf.loading import load_tokenizer

    prompts, tokenizer = [], load_tokenizer(str(tiny), tools=True)

    def answer(_, prompt):
        prompts.append(tokenizer.decode(prompt))
        call = '\n<tool_call>\n{"name": "run_command", "arguments": {"command": "id -un"}}\n</tool_call>'
        return tokenizer.encode(f"Look.{call}{call}<|im_end|>")

    monkeypatch.setattr(Batches, "answer", answer)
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


def test_a_loaded_model_does_not_use_the_attention_that_plans_anew_for_each_length(tiny):
    import torch

    from arena.agents.hf.loading import load_model

    torch.backends.cuda.enable_cudnn_sdp(True)
    load_model(str(tiny))
    assert not torch.backends.cuda.cudnn_sdp_enabled()
