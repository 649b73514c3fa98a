"""A model and its tokenizer, from a name on the Hugging Face Hub or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants
from peft import PeftModel
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast
from transformers.utils import logging
from trl.chat_template_utils import add_response_schema, qwen2_5_chat_template, supports_tool_calling

from arena.agents.hf.lineage import ADAPTER_FILE, FILE_NAME, base_of
from arena.errors import BadInput

CHATML_START = "<|im_start|>"
PREFILL_CHUNK = 1024  # Tokens of each prompt at once. A batch of whole long prompts would not fit a GPU.

constants.HF_HUB_DISABLE_TELEMETRY = True  # Or TRL would report each training run.


def load_tokenizer(name: str, *, tools: bool) -> Any:
    with _loading(name):
        # AutoTokenizer rebuilds some tokenizers, SmolLM2's among them, and then splits text in another way.
        tokenizer = PreTrainedTokenizerFast.from_pretrained(name)
    if not tokenizer.chat_template:
        raise BadInput(f"{name} has no chat template. Choose an instruct model.")
    if tools and not supports_tool_calling(tokenizer):
        if CHATML_START not in tokenizer.chat_template:
            raise BadInput(f"The chat template of {name} has no tool calls. Choose a model with them, such as Qwen.")
        tokenizer.chat_template = qwen2_5_chat_template  # The same turns, with tool calls added.
        tokenizer.response_template = None
    if tools and not getattr(tokenizer, "response_template", None):
        try:
            add_response_schema(tokenizer)
        except ValueError:
            raise BadInput(f"TRL cannot read the tool calls of {name}. Choose another model, such as Qwen.") from None
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def load_model(name: str) -> Any:
    """With its LoRA adapter, if `name` is one, ready to be trained further."""
    # On recent GPUs, torch prefers cuDNN's attention. That builds a plan for each new length, and so for every token.
    torch.backends.cuda.enable_cudnn_sdp(False)
    with _loading(name):
        is_adapter = Path(name, ADAPTER_FILE).is_file()
        model = AutoModelForCausalLM.from_pretrained(base_of(name), dtype=weight_type())
        model = PeftModel.from_pretrained(model, name, is_trainable=True) if is_adapter else model
    return model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def weight_type() -> torch.dtype:
    """Older GPUs and CPUs only emulate bfloat16, which is far slower."""
    if torch.accelerator.is_available():
        native = torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


@contextmanager
def _loading(name: str) -> Iterator[None]:
    if Path(name, FILE_NAME).is_file() and not Path(name, ADAPTER_FILE).is_file():
        raise BadInput(f"The training in {name} has not finished. Resume it, or name one of its checkpoint folders.")
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise BadInput(f"Cannot load {name}. Give a model's folder, or its name on Hugging Face. {reason}") from None
