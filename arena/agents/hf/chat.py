"""Carries the `llm` agent's prompts to a model in this process."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import torch
from peft import PeftModel
from transformers import GenerationConfig
from trl.chat_template_utils import parse_response

from arena.agents.hf.batches import Padded, Sampling
from arena.agents.hf.loading import load_model, load_tokenizer
from arena.agents.hf.memory import keeping_memory
from arena.agents.hf.messages import for_template
from arena.agents.hf.packed import Packed, can_pack
from arena.agents.llm.chat import Completion, Form, Message, ToolCall, as_function
from arena.agents.llm.errors import ContextOverflow
from arena.agents.llm.options import LLMOptions

TEMPERATURE = 0.08


class LocalChat:
    def __init__(self, model: str, options: LLMOptions) -> None:
        self.model = model
        self._tokenizer = load_tokenizer(model, tools=options.native_tools)
        network = _ready_to_play(load_model(model))
        self._context = network.config.max_position_embeddings
        self.options = replace(
            options,
            temperature=TEMPERATURE if options.temperature is None else options.temperature,
            max_tokens=min(options.reply_tokens, options.max_tokens or self._context // 4),
        )
        ends = network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        network.generation_config = GenerationConfig()  # Only the run file's settings shape the replies.
        sampling = Sampling(self.options.temperature or 0, self.options.reply_tokens, self._ends)
        self._batches = (Packed if can_pack(network) else Padded)(network, sampling)
        self._memory = ExitStack()
        self._memory.enter_context(keeping_memory())

    def complete(self, messages: list[Message], form: Form) -> Completion:
        tools = [as_function(tool) for tool in form.tools] or None
        prompt = self._tokenizer.apply_chat_template(for_template(messages), tools=tools, add_generation_prompt=True)
        asked = prompt["input_ids"]
        if len(asked) + self.options.reply_tokens > self._context:
            raise ContextOverflow(
                f"{self.model} holds only {self._context} tokens. Lower --max-tokens, or change model."
            )
        said = self._batches.answer(asked)
        cut_off = said[-1] not in self._ends
        # Special tokens stay, because some models mark their thinking with them.
        text, calls = self._tokenizer.decode(said if cut_off else said[:-1]), []
        if tools and form.may_call:
            message = parse_response(self._tokenizer, said, prefix=asked, tools=tools)
            if functions := [call["function"] for call in message.get("tool_calls") or []]:
                text = message["content"]
                calls = [ToolCall(each["name"], json.dumps(each["arguments"])) for each in functions]
        return Completion(text, cut_off, len(asked), len(said), calls)

    def close(self) -> None:
        self._batches.close()
        self._memory.close()


def _ready_to_play(network: Any) -> Any:
    """Merging an adapter is faster, but would round a small update away in 16 bits."""
    if isinstance(network, PeftModel) and network.dtype == torch.float32:
        network = network.merge_and_unload()
    elif isinstance(network, PeftModel):
        network = network.get_base_model()
        for name, weights in network.named_parameters():
            if "lora_" in name:  # They were trained in 16 bits too, by autocast.
                weights.data = weights.data.to(network.dtype)
    return network.eval()
