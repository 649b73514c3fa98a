"""The defaults of a training run, for each kind of machine."""

from dataclasses import dataclass
from typing import Literal

PresetName = Literal["gpu", "cpu"]

LORA_RANK = 32
GROUP_SIZE = 8
# The sizes of `arena train recipe`. The seeds are those of each task.
TEACHER_SEEDS = 13
ROUNDS = 2
ROUND_SEEDS = 14
TEST_SEEDS = 20


@dataclass(frozen=True)
class Preset:
    model: str
    sft_batch: int
    sft_learning_rate: float
    check_episodes: int
    grpo_batch: int
    grpo_learning_rate: float
    grpo_steps: int
    max_tokens: int
    context_tokens: int
    save_every: int
    recipe_learning_rate: float


PRESETS: dict[PresetName, Preset] = {
    "gpu": Preset(
        model="Qwen/Qwen2.5-1.5B-Instruct",
        sft_batch=8,
        sft_learning_rate=2e-4,
        check_episodes=48,
        grpo_batch=2,
        grpo_learning_rate=1e-5,
        grpo_steps=400,
        max_tokens=500,
        context_tokens=32_000,
        save_every=20,
        recipe_learning_rate=2e-4,
    ),
    "cpu": Preset(
        model="HuggingFaceTB/SmolLM2-135M-Instruct",
        sft_batch=4,
        sft_learning_rate=6e-4,
        check_episodes=12,
        grpo_batch=1,
        grpo_learning_rate=3e-5,
        grpo_steps=12,
        max_tokens=280,
        context_tokens=8192,
        save_every=4,
        recipe_learning_rate=5e-4,
    ),
}
