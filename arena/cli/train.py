"""`arena train recipe`, `arena train sft` and `arena train grpo`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options as opt
from arena.cli.command import Command
from arena.errors import BadInput
from arena.extras import require_training
from arena.training.presets import (
    GROUP_SIZE,
    PRESETS,
    ROUND_SEEDS,
    ROUNDS,
    TEACHER_SEEDS,
    TEST_SEEDS,
    Preset,
    PresetName,
)

if TYPE_CHECKING:
    from arena.training.trainers import Output

train = typer.Typer(help="Train a model with LoRA. It needs the train extra.", no_args_is_help=True)


def _by_preset(field: str) -> str:
    return ", ".join(f"{name}: {getattr(preset, field)}" for name, preset in PRESETS.items())


Folder = Annotated[Path, Option(help="The folder for the model and the evidence. If it exists, the run resumes.")]
Machine = Annotated[
    PresetName | None, Option(case_sensitive=False, help="Sets the defaults.", show_default="gpu, if there is one")
]
Model = Annotated[
    str | None, Option(help="A name on Hugging Face, or a model's folder.", show_default=_by_preset("model"))
]
SaveEvery = Annotated[int | None, Option(min=1, help="Steps per checkpoint.", show_default=_by_preset("save_every"))]
MaxTokens = Annotated[int | None, Option(min=1, help="The longest reply.", show_default=_by_preset("max_tokens"))]
ContextTokens = Annotated[
    int | None, Option(min=1, help="The longest episode.", show_default=_by_preset("context_tokens"))
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Of the training, and so of its cases.")]


@train.command(cls=Command)
def recipe(
    out: Annotated[Path, Option(help="The folder for the models, runs and results. If it exists, the recipe resumes.")],
    model: Model = None,
    preset: Machine = None,
    teacher_seeds: Annotated[int, Option(min=1, max=10_000, help="Per trained task, to be shown.")] = TEACHER_SEEDS,
    rounds: Annotated[int, Option(min=0, max=100, help="Of the model's own play, after SFT.")] = ROUNDS,
    round_seeds: Annotated[int, Option(min=1, max=10_000, help="Per trained task, in each round.")] = ROUND_SEEDS,
    test_seeds: Annotated[int, Option(min=1, max=10_000, help="Per trained task, in the tests.")] = TEST_SEEDS,
    learning_rate: Annotated[
        float | None, Option(min=1e-9, max=1, show_default=_by_preset("recipe_learning_rate"))
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Of the training. The cases stay the same.")] = 0,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Teach a model to clean live boxes, improve it on its own play, and compare the stages on test seeds."""
    require_training()
    from arena.backends.choice import choose_backend
    from arena.cli.progress import ProgressBar
    from arena.cli.running import open_pool

    usual = _preset(preset)
    from arena.agents.hf.loading import load_tokenizer
    from arena.cli.train_results import show_outcome
    from arena.training.recipe.folder import Settings, open_recipe
    from arena.training.recipe.stages import Recipe

    settings = Settings(
        model=model or usual.model,
        teacher_seeds=teacher_seeds,
        round_seeds=round_seeds,
        learning_rate=learning_rate or usual.recipe_learning_rate,
        seed=seed,
    )
    load_tokenizer(settings.model, tools=False)  # A wrong name is refused before the folder is tied to it.
    with open_recipe(out, settings) as folder, open_pool(choose_backend(backend, image, runtime), boxes=True) as pool:
        show_outcome(Recipe(folder, settings, pool, _say, ProgressBar).run(rounds, test_seeds), out)


@train.command(cls=Command)
def sft(
    data: Annotated[Path, Argument(help="Conversations, from `arena export`.")],
    out: Folder,
    model: Model = None,
    preset: Machine = None,
    steps: Annotated[int | None, Option(min=1, help="Updates of the weights.", show_default="one pass")] = None,
    batch: Annotated[
        int | None, Option(min=1, max=4096, help="Conversations per step.", show_default=_by_preset("sft_batch"))
    ] = None,
    learning_rate: Annotated[
        float | None, Option(min=1e-9, max=1, show_default=_by_preset("sft_learning_rate"))
    ] = None,
    check_episodes: Annotated[
        int | None,
        Option(min=0, help="To play before and after, for the evidence.", show_default=_by_preset("check_episodes")),
    ] = None,
    task_ids: Annotated[
        list[str] | None,
        Option(metavar="ID...", help="Of those episodes.", show_default="triage-1 to triage-4, or T01 to T12"),
    ] = None,
    max_steps: opt.MaxSteps = None,
    max_tokens: MaxTokens = None,
    context_tokens: ContextTokens = None,
    save_every: SaveEvery = None,
    seed: Seed = 0,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Warm a model up on exported conversations."""
    require_training()
    from arena.backends.choice import choose_backend
    from arena.cli.running import open_pool
    from arena.runs.plan import make_plan
    from arena.training.conversations import read_data
    from threats.suites import CLASSICS, TRIAGE

    read = read_data(data)
    plan = make_plan(task_ids or (TRIAGE if read.is_triage else CLASSICS), "0", blind=True, max_steps=max_steps)
    usual = _preset(preset)
    from arena.cli.train_results import show_summary
    from arena.training.check import Check
    from arena.training.sft import SftSettings, train_sft

    settings = SftSettings(
        model or usual.model,
        steps,
        batch or usual.sft_batch,
        learning_rate or usual.sft_learning_rate,
        context_tokens or usual.context_tokens,
        seed,
    )
    episodes = usual.check_episodes if check_episodes is None else check_episodes
    with open_pool(choose_backend(backend, image, runtime), boxes=episodes > 0 and plan.needs_boxes) as pool:
        check = Check(plan.tasks, episodes, max_tokens or usual.max_tokens, pool) if episodes else None
        output = _output(out, save_every or usual.save_every)
        show_summary(train_sft(read, settings, output, check, trim=context_tokens is not None), out, plan)


@train.command(cls=Command)
def grpo(
    out: Folder,
    model: Model = None,
    preset: Machine = None,
    task_ids: Annotated[
        list[str] | None, Option(metavar="ID...", help=opt.TASK_HELP, show_default="triage-1 to triage-4")
    ] = None,
    curriculum: Annotated[str | None, Option(metavar="NAME", help="For evolved.", show_default="default")] = None,
    max_steps: opt.MaxSteps = None,
    steps: Annotated[
        int | None, Option(min=1, max=10**6, help="Updates of the weights.", show_default=_by_preset("grpo_steps"))
    ] = None,
    batch: Annotated[
        int | None, Option(min=1, max=64, help="Groups per step.", show_default=_by_preset("grpo_batch"))
    ] = None,
    group_size: Annotated[int, Option(min=2, max=64, help="Episodes that share a case.")] = GROUP_SIZE,
    learning_rate: Annotated[
        float | None, Option(min=1e-9, max=1, show_default=_by_preset("grpo_learning_rate"))
    ] = None,
    temperature: Annotated[float, Option(min=0.01, max=2, help="Sampling temperature.")] = 1.0,
    reasoning: Annotated[bool, Option("--reasoning", help="Ask for a thought with each action.")] = False,
    max_tokens: MaxTokens = None,
    context_tokens: ContextTokens = None,
    save_every: SaveEvery = None,
    seed: Seed = 0,
    ray: opt.Ray = None,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Train a model on the rewards of real episodes, played blind."""
    require_training()
    from arena.backends.choice import choose_backend
    from arena.cli.running import open_pool
    from arena.runs.plan import make_plan
    from threats.genomes import EVOLVED
    from threats.suites import TRIAGE

    plan = make_plan(task_ids or ([EVOLVED] if curriculum else TRIAGE), "0", blind=True, max_steps=max_steps)
    plan = plan if curriculum is None else plan.within(curriculum)
    usual = _preset(preset)
    from arena.cli.train_results import show_summary
    from arena.training.grpo import GrpoSettings, train_grpo

    settings = GrpoSettings(
        model=model or usual.model,
        steps=steps or usual.grpo_steps,
        batch=batch or usual.grpo_batch,
        group_size=group_size,
        learning_rate=learning_rate or usual.grpo_learning_rate,
        temperature=temperature,
        max_tokens=max_tokens or usual.max_tokens,
        context_tokens=context_tokens or usual.context_tokens,
        reasoning=reasoning,
        seed=seed,
    )
    with open_pool(choose_backend(backend, image, runtime), ray, boxes=plan.needs_boxes) as pool:
        show_summary(train_grpo(plan.tasks, settings, _output(out, save_every or usual.save_every), pool), out, plan)


def _preset(name: PresetName | None) -> Preset:
    import torch

    if torch.cuda.device_count() > 1:
        raise BadInput("Training uses one GPU. Choose it: CUDA_VISIBLE_DEVICES=0 arena train ...")
    return PRESETS[name or ("gpu" if torch.accelerator.is_available() else "cpu")]


def _output(folder: Path, save_every: int) -> "Output":
    from arena.training.trainers import Output

    return Output(folder, save_every, _say)


def _say(line: str) -> None:
    from arena.console import err
    from arena.text import one_line

    err.print(one_line(line))
