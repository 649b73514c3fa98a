"""Carries the `llm` agent's prompts to a model in this process."""

import json
import threading
from dataclasses import replace
from typing import Any

import torch
from peft import PeftModel
from transformers import GenerationConfig
from trl.chat_template_utils import parse_response

from arena.agents.hf.batches import Batches, Tokens
from arena.agents.hf.loading import PREFILL_CHUNK, load_model, load_tokenizer
from arena.agents.hf.messages import for_template
from arena.agents.hf.shared_start import cache_start, shared_length
from arena.agents.llm.chat import Completion, Form, Message, ToolCall, as_function
from arena.agents.llm.errors import ContextOverflow
from arena.agents.llm.options import LLMOptions
from arena.errors import ArenaError

TEMPERATURE = 0.08


class LocalChat:
    def __init__(self, model: str, options: LLMOptions) -> None:
        self.model = model
        self._tokenizer = load_tokenizer(model, tools=options.native_tools)
        network = load_model(model)
        # Merging is faster, but would round a small update away in 16 bits.
        merges = isinstance(network, PeftModel) and network.dtype == torch.float32
        self._network = (network.merge_and_unload() if merges else network).eval()
        self._context = self._network.config.max_position_embeddings
        self.options = replace(
            options,
            temperature=TEMPERATURE if options.temperature is None else options.temperature,
            max_tokens=min(options.reply_tokens, options.max_tokens or self._context // 4),
        )
        ends = self._network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self._network.generation_config = GenerationConfig()  # Only the run file's settings shape the replies.
        self._batches = Batches(self._generate)
        self._closed = False
        self._generating = threading.Lock()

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
        """Waits for the next token, because Python aborts if it exits while a thread is inside torch."""
        self._closed = True
        with self._generating:
            self._network = None  # At once: the next model may need its memory.

    def _generate(self, prompts: list[Tokens]) -> list[Tokens]:
        with self._generating:
            if self._closed:
                raise ArenaError("The run has ended.")
            with torch.inference_mode():
                return [self._to_its_end(reply) for reply in self._continue(prompts)]

    def _continue(self, prompts: list[Tokens]) -> Any:
        network, pad, temperature = self._network, self._tokenizer.pad_token_id, self.options.temperature
        shared = shared_length(network, [prompt[:-1] for prompt in prompts])
        width = max(map(len, prompts))

        def padded(rows: list[Tokens], filler: int) -> torch.Tensor:
            even = [row[:shared] + [filler] * (width - len(row)) + row[shared:] for row in rows]
            return torch.tensor(even, device=network.device)

        ids = padded(prompts, pad)
        sampling = {"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {}
        replies = network.generate(
            input_ids=ids,
            attention_mask=padded([[1] * len(prompt) for prompt in prompts], 0),
            cache=cache_start(network, ids[0, :shared], len(prompts)) if shared else None,
            prefill_chunk_size=PREFILL_CHUNK,
            max_new_tokens=self.options.reply_tokens,
            eos_token_id=list(self._ends),
            pad_token_id=pad,
            stopping_criteria=[lambda ids, scores: torch.full([len(ids)], self._closed, device=ids.device)],
            **sampling,
        )
        return replies[:, width:].tolist()

    def _to_its_end(self, reply: Tokens) -> Tokens:
        return reply[: next((at for at, token in enumerate(reply, 1) if token in self._ends), None)]
