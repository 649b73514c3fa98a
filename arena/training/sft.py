"""Supervised fine-tuning on exported conversations."""

import math
import random
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import torch
from datasets import Dataset
from peft.helpers import disable_input_dtype_casting
from transformers import set_seed
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import get_training_chat_template, has_generation_markers

from arena.agents.hf.attention import FOR_TRAINING, is_replaceable
from arena.agents.hf.lineage import Lineage, Method, read_lineage
from arena.agents.hf.loading import load_model, load_tokenizer
from arena.agents.hf.memory import keeping_memory
from arena.agents.hf.messages import for_template
from arena.agents.hf.shared_start import IGNORE_INDEX, share_start
from arena.errors import BadInput
from arena.training.check import Check
from arena.training.context import require_room
from arena.training.conversations import Data
from arena.training.evidence import Evidence, Summary
from arena.training.folder import open_folder
from arena.training.trainers import Output, common_arguments, fit, new_adapter, rows_at_once

DECAYING = 0.3  # Of the steps.

Example = dict[str, list[int]]


@dataclass(frozen=True)
class SftSettings:
    model: str
    steps: int | None  # None: one pass over the data.
    batch: int
    learning_rate: float
    context_tokens: int
    seed: int


def train_sft(
    data: Data,
    settings: SftSettings,
    output: Output,
    check: Check | None = None,
    *,
    trim: bool = False,
    method: Method = "sft",
) -> Summary:
    """With `trim`, conversations longer than `context_tokens` are left out. Without it, they are refused."""
    earlier = read_lineage(settings.model).methods
    is_another_round = method == "rft" and earlier[-1:] == ["rft"]  # The rounds count as one stage.
    lineage = Lineage(
        methods=earlier if is_another_round else [*earlier, method],
        reasoning=data.reasoning,
        native_tools=data.native_tools,
        settings=asdict(settings) | {"data": data.digest, "conversations": len(data.conversations)},
    )
    with open_folder(output.folder, lineage) as checkpoint:
        evidence = Evidence(output.folder, lineage, output.say)
        trainer = make_trainer(data, settings, output, trim=trim or checkpoint is not None)
        try:
            with keeping_memory():
                fit(trainer, lineage, checkpoint, output)
            trainer.model.cpu()  # The check needs the GPU's memory.
            if check:
                output.say(f"Playing {check.plan.size} episodes with the model as it was, and as it is now.")
                before = check.play(settings.model, lineage, 0, evidence.folder / "before.jsonl")
                after = check.play(
                    str(output.folder), lineage, trainer.state.global_step, evidence.folder / "after.jsonl"
                )
                evidence.forget(0)
                evidence.hear(before + after)
        finally:
            summary = evidence.write(trainer.state)
    return summary


def make_trainer(data: Data, settings: SftSettings, output: Output, *, trim: bool = False) -> SFTTrainer:
    set_seed(settings.seed)  # For the adapter's first weights.
    tokenizer, model = load_tokenizer(settings.model, tools=data.native_tools), load_model(settings.model)
    at_once = rows_at_once(settings.batch, triage=data.is_triage)
    every = _examples(data, tokenizer)
    examples = [each for each in every if not trim or len(each["labels"]) <= settings.context_tokens] or every
    # Leaving out the long ones would leave out the hard tasks, so it is never done unasked.
    longest = max(len(each["labels"]) for each in examples)
    require_room("The longest conversation", longest, settings.context_tokens, model.config.max_position_embeddings)
    if too_long := len(every) - len(examples):
        output.say(f"Warning: Conversations left out, as longer than the context: {too_long} of {len(every)}.")
    steps = settings.steps or math.ceil(len(examples) / settings.batch)
    arguments = SFTConfig(
        **common_arguments(output, settings.seed),
        max_steps=steps,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=settings.batch // at_once,
        train_sampling_strategy="sequential",
        learning_rate=settings.learning_rate,
        warmup_steps=0.05,
        # The form of a reply is learnt first, with large gradients, and the judgements late, with small ones.
        # So the rate stays high, and Adam soon forgets the large ones.
        lr_scheduler_type="warmup_stable_decay",
        lr_scheduler_kwargs={"num_decay_steps": int(DECAYING * steps), "decay_type": "linear"},
        adam_beta2=0.95,
        max_length=None,
    )
    dataset = Dataset.from_list(in_even_batches(examples, at_once, settings.seed))
    if arguments.use_cpu and is_replaceable(model):
        model.set_attn_implementation(FOR_TRAINING)
    kind = _CpuTrainer if arguments.use_cpu else SFTTrainer
    return kind(model, arguments, train_dataset=dataset, processing_class=tokenizer, peft_config=new_adapter(model))


class _CpuTrainer(SFTTrainer):  # type: ignore[misc]
    """Computes logits only where a reply is learnt. TRL does that only on a GPU."""

    def compute_loss(self, model: Any, inputs: dict[str, Any], num_items_in_batch: Any = None) -> torch.Tensor:
        inputs = share_start(model, inputs)
        wanted = inputs.pop("labels")[:, 1:]
        [places] = (wanted != IGNORE_INDEX).any(0).nonzero(as_tuple=True)
        # Autocast brings the adapter's weights down to 16 bits, so its inputs need not go up to 32 first.
        with disable_input_dtype_casting(model):
            logits = model(**inputs, use_cache=False, logits_to_keep=places).logits.flatten(0, 1)
        wanted = wanted[:, places].flatten()
        count = (wanted != IGNORE_INDEX).sum()
        self._metrics["train"]["mean_token_accuracy"].append(float((logits.argmax(-1) == wanted).sum() / count))
        loss = torch.nn.functional.cross_entropy(logits, wanted, ignore_index=IGNORE_INDEX, reduction="sum")
        return loss / (num_items_in_batch or count)


def _examples(data: Data, tokenizer: Any) -> list[Example]:
    """Tokenized here, because a table would give every tool call the arguments of all the others."""
    try:
        marked = None if has_generation_markers(tokenizer.chat_template) else get_training_chat_template(tokenizer)
    except ValueError:
        raise BadInput("TRL cannot find the replies in this model's chat template. Choose another model.") from None
    rows = []
    for conversation in data.conversations:
        encoded = tokenizer.apply_chat_template(
            for_template(conversation.messages),
            tools=conversation.tools or None,
            chat_template=marked,
            return_assistant_tokens_mask=True,
        )
        ids, is_reply = encoded["input_ids"], encoded["assistant_masks"]
        labels = [token if learn else IGNORE_INDEX for token, learn in zip(ids, is_reply, strict=True)]
        rows.append({"input_ids": ids, "labels": labels})
    return rows


def in_even_batches(examples: list[Example], at_once: int, seed: int) -> list[Example]:
    """Each micro-batch has examples of like length, which wastes no padding, and they come in random order.

    The trainer's own grouping runs from long to short, and the model then forgets how to write a long reply.
    """
    odd = len(examples) % at_once
    ordered = sorted(examples[odd:], key=lambda example: len(example["labels"]))
    batches = [ordered[start : start + at_once] for start in range(0, len(ordered), at_once)]
    random.Random(seed).shuffle(batches)
    return [*chain.from_iterable(batches), *examples[:odd]]
