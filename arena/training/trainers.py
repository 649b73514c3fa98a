"""What SFT and GRPO share: the adapter, the trainer's arguments, and the loop around it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel
from transformers import PrinterCallback, TrainerCallback

from arena.agents.hf.lineage import Lineage, write_lineage
from arena.agents.hf.loading import weight_type
from arena.errors import ArenaError
from arena.training.evidence import Say
from arena.training.presets import LORA_RANK

MOST_AT_ONCE = 8
SHOWN = {"loss": "loss", "reward": "reward", "mean_token_accuracy": "tokens right"}


@dataclass(frozen=True)
class Output:
    """What may differ when a run is resumed."""

    folder: Path
    save_every: int
    say: Say = print


def new_adapter(model: Any) -> LoraConfig | None:
    """None for a model that has one, which is then trained further."""
    if isinstance(model, PeftModel):
        return None
    return LoraConfig(r=LORA_RANK, lora_alpha=2 * LORA_RANK, target_modules="all-linear", task_type="CAUSAL_LM")


def common_arguments(output: Output, seed: int) -> dict[str, Any]:
    on_gpu = torch.accelerator.is_available()
    return {
        "output_dir": str(output.folder),
        "seed": seed,
        "use_cpu": not on_gpu,
        "bf16": weight_type() == torch.bfloat16,
        "activation_checkpointing": on_gpu,  # A CPU has the memory, and not the time.
        "logging_steps": 1,
        "save_steps": output.save_every,
        "save_total_limit": 2,
        "report_to": "none",
        "disable_tqdm": True,
    }


def rows_at_once(rows: int, *, triage: bool) -> int:
    """Of a step's rows, in one micro-batch. Episodes on a box are so long that they go one by one."""
    return max(part for part in range(1, MOST_AT_ONCE + 1) if rows % part == 0) if triage else 1


def fit(trainer: Any, lineage: Lineage, checkpoint: Path | None, output: Output) -> None:
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Progress(output, lineage))
    if checkpoint:
        output.say(f"Resuming from {checkpoint}.")
    try:
        trainer.train(checkpoint and str(checkpoint))
    except torch.OutOfMemoryError:
        raise ArenaError(
            "The GPU is out of memory. Choose a smaller --model. For sft and grpo, a lower --batch or --context-tokens "
            "may be enough."
        ) from None
    trainer.save_model()


class _Progress(TrainerCallback):  # type: ignore[misc]
    def __init__(self, output: Output, lineage: Lineage) -> None:
        self._output, self._lineage = output, lineage

    def on_save(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        write_lineage(self._output.folder / f"checkpoint-{state.global_step}", self._lineage)

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        if figures := [f"{name} {more['logs'][key]:.3f}" for key, name in SHOWN.items() if key in more["logs"]]:
            self._output.say(f"[{state.global_step}/{state.max_steps}] {', '.join(figures)}")
