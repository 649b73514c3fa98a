"""A real language model, small enough to train in seconds, with SmolLM2's chat template."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl.chat_template_utils import smollm2_chat_template

from arena.agents.llm.history import History
from arena.tracks.registry import opening_of
from arena.wire import Reset

END = "<|im_end|>"
# A reply of few tokens is soon learnt.
PHRASES = ['{"tool": "submit_triage", "args": {"action": "', '", "cited_log_id": "', '"}}', '{"thought": "']


def make_tiny_model(folder):
    openings = [opening_of(Reset(task_id=task, seed=seed)) for task in ("triage-4", "T01") for seed in range(4)]
    texts = [each["content"] for opening in openings for each in History(opening, 10**6, reasoning=False).messages()]
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet, marks = pre_tokenizers.ByteLevel.alphabet(), ["<|im_start|>", END]
    bpe.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=900, initial_alphabet=alphabet, special_tokens=marks, show_progress=False)
    )
    bpe.add_tokens([*PHRASES, "quarantine_host", "block_ip"])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=bpe, eos_token=END, chat_template=smollm2_chat_template)
    torch.manual_seed(0)
    size = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 1, "num_attention_heads": 1}
    ends = {"bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=131_072, **size, **ends))
    torch.nn.init.normal_(model.lm_head.weight, std=0.6)  # LoRA leaves it alone, so it must allow a sure answer.
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
