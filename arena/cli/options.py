"""Options that several commands take."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from arena.agents.llm.options import DEFAULT_MODEL, LLMOptions, ReasoningEffort
from arena.backends.names import Name

LLM = LLMOptions()
TASK_HELP = "Such as T04, hunt-hard, soc-apt, T01+T04 (two threats on one box) or your own YAML file or folder."
SEEDS_HELP = "Such as 7, 0-9 or 0-4,10."

Suite = Annotated[str | None, Option(metavar="NAME", help="Play a benchmark suite, blind. See `arena suites`.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead.")]
Blind = Annotated[
    bool | None,
    Option(
        "--blind/--coached",
        help="Hide the threat status and rewards, or show them.",
        show_default="coached; blind for hunts",
    ),
]
Jobs = Annotated[int | None, Option(min=1, max=1024, help="Episodes at once.", show_default="one per core")]
MaxSteps = Annotated[int | None, Option(help="Steps per episode.", show_default="45, or the task's own")]
Seed = Annotated[int | None, Option(help="Picks the names, paths, ports and users.", show_default="a new one")]
Folder = Annotated[Path, Option(help="The folder in which episodes are saved.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Run the boxes on this Ray cluster.")]
Backend = Annotated[
    Name | None,
    Option(help="What runs the boxes.", show_default="ARENA_BACKEND, or auto", rich_help_panel="Box"),
]
Image = Annotated[str | None, Option(help="Run boxes in Docker, from this box image.", rich_help_panel="Box")]
Runtime = Annotated[str | None, Option(help="Run boxes in Docker, with a runtime such as crun.", rich_help_panel="Box")]


def _model_option(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Model", **settings)


Model = Annotated[
    str | None,
    _model_option(
        help="Its name. For --agent hf, it may be a folder.",
        show_default=f"MODEL_NAME, a server's only model, or {DEFAULT_MODEL}",
    ),
]
ApiUrl = Annotated[
    str | None,
    _model_option(help="Any OpenAI-compatible endpoint.", show_default="API_BASE_URL, or Hugging Face's router"),
]
AttackerModel = Annotated[str | None, _model_option(help="For --attacker llm.", show_default="--model")]
AttackerApiUrl = Annotated[str | None, _model_option(help="For --attacker llm.", show_default="--api-url")]
Hf = Annotated[bool, _model_option("--hf", help="For llm: Hugging Face's router, as when no address is set.")]
Ollama = Annotated[bool, _model_option("--ollama", help="Use Ollama on this machine.")]
Temperature = Annotated[
    float | None, _model_option(min=0, max=2, help="Sampling temperature.", show_default="the provider's; 0.08 for hf")
]
MaxTokens = Annotated[
    int | None, _model_option(min=1, help="The longest reply, with its thinking.", show_default="1/4 of the context")
]
ContextTokens = Annotated[int, _model_option(min=1, help="The model's context. Old turns are dropped to fit.")]
Reasoning = Annotated[bool, _model_option("--reasoning", help="Ask for a thought with each action.")]
Effort = Annotated[
    ReasoningEffort | None, _model_option(help="How hard a reasoning model thinks.", show_default="the provider's")
]
JsonSchema = Annotated[bool, _model_option("--json-schema", help="Have the server force valid JSON (small models).")]
NativeTools = Annotated[bool, _model_option("--native-tools", help="Use the provider's own tool calling.")]
Reflect = Annotated[bool, _model_option("--reflect", help="Sum up the evidence and plan before each step.")]
RequestTimeout = Annotated[float, _model_option(min=0.01, max=86_400, help="Seconds to wait for a reply.")]


def llm_options(context: typer.Context) -> LLMOptions:
    names = {field.name for field in fields(LLMOptions)}
    return LLMOptions(**{name: value for name, value in context.params.items() if name in names})
