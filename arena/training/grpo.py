"""Reinforcement learning on real episodes. Each group of rollouts shares one case."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from datasets import disable_caching
from transformers import set_seed
from trl import GRPOConfig, GRPOTrainer

from arena.agents.hf.lineage import Lineage, read_lineage
from arena.agents.hf.loading import PREFILL_CHUNK, load_model, load_tokenizer
from arena.agents.hf.shared_start import share_start_in_training
from arena.episode import TRIES_PER_STEP
from arena.pool import Pool, local_pool
from arena.tracks.registry import adaptive_task, max_steps
from arena.training.context import longest_reference, require_room
from arena.training.evidence import Evidence, Summary
from arena.training.folder import open_folder, step_of
from arena.training.groups import Groups
from arena.training.schedule import Schedule
from arena.training.trainers import Output, common_arguments, fit, new_adapter, rows_at_once
from arena.wire import Reset
from threats.suites import HOST_STEPS


@dataclass(frozen=True)
class GrpoSettings:
    model: str
    steps: int
    batch: int  # Groups in a step.
    group_size: int
    learning_rate: float
    temperature: float
    max_tokens: int  # Of one reply.
    context_tokens: int  # Of all the replies and outputs of one episode.
    reasoning: bool
    seed: int


def train_grpo(tasks: Sequence[Reset], settings: GrpoSettings, output: Output, pool: Pool | None = None) -> Summary:
    named = [task.updated(agent=output.folder.resolve().name[:100]) for task in tasks]
    schedule, earlier = Schedule(named, settings.steps * settings.batch, settings.seed), read_lineage(settings.model)
    lineage = Lineage(
        methods=[*earlier.methods, "grpo"],
        reasoning=settings.reasoning or earlier.reasoning,
        native_tools=schedule.needs_boxes,
        settings=asdict(settings) | {"tasks": [_described(task) for task in tasks]},
    )
    if earlier.methods and earlier.native_tools != lineage.native_tools:
        how = "with" if lineage.native_tools else "without"
        output.say(f"Warning: {settings.model} has learnt another form of reply. Export its data {how} --native-tools.")
    with open_folder(output.folder, lineage) as checkpoint:
        evidence = Evidence(output.folder, lineage, output.say)
        evidence.forget(step_of(checkpoint))
        with Groups(
            schedule, settings.context_tokens, reasoning=lineage.reasoning, pool=pool, hear=evidence.hear
        ) as groups:
            trainer = make_trainer(groups, schedule, settings, output)
            if schedule.needs_boxes and not checkpoint:
                output.say("Playing each task's reference solution, to see that it fits the context.")
                tokenizer, config = trainer.processing_class, trainer.model.config
                tokens, task = longest_reference(tasks, tokenizer, pool or local_pool(), reasoning=lineage.reasoning)
                require_room(f"An episode of {task}", tokens, settings.context_tokens, config.max_position_embeddings)
            try:
                fit(trainer, lineage, checkpoint, output)
            finally:
                summary = evidence.write(trainer.state)
    return summary


def _described(task: Reset) -> dict[str, Any]:
    """As the folder stores it, to refuse a resume with other tasks. Each group draws its own seed."""
    steps = task.max_steps if adaptive_task(task) else max_steps(task)
    fields = task.model_dump(exclude_defaults=True, exclude={"seed", "max_steps"})
    return fields | ({} if steps in (None, HOST_STEPS) else {"max_steps": steps})


def make_trainer(groups: Groups, schedule: Schedule, settings: GrpoSettings, output: Output) -> GRPOTrainer:
    set_seed(settings.seed)
    disable_caching()  # Or it warns that rows which are drawn live cannot be cached.
    tokenizer, model = load_tokenizer(settings.model, tools=schedule.needs_boxes), load_model(settings.model)
    at_once = rows_at_once(settings.group_size, triage=not schedule.needs_boxes)
    arguments = GRPOConfig(
        **common_arguments(output, settings.seed),
        max_steps=settings.steps,
        num_generations=settings.group_size,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=settings.batch * settings.group_size // at_once,
        shuffle_dataset=False,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant",
        temperature=settings.temperature,
        max_completion_length=settings.context_tokens if schedule.needs_boxes else settings.max_tokens,
        generation_kwargs={"max_new_tokens": settings.max_tokens, "prefill_chunk_size": PREFILL_CHUNK},
        max_tool_calling_iterations=TRIES_PER_STEP * max(map(max_steps, schedule.tasks)),
    )
    trainer = GRPOTrainer(
        model,
        groups.reward,
        arguments,
        train_dataset=groups.dataset,
        processing_class=tokenizer,
        peft_config=new_adapter(model),
        environment_factory=groups.environment_factory,
    )
    if not arguments.activation_checkpointing:  # Which allows no cache.
        trainer.model.register_forward_pre_hook(share_start_in_training, with_kwargs=True)
    return trainer
