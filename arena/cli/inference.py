"""`inference.py`: the `llm` agent, one episode at a time, with a line for every step."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from arena.cli import options as opt
from arena.cli.command import Command

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.command(cls=Command)
def inference(
    context: typer.Context,
    suite: opt.Suite = None,
    task_ids: Annotated[
        list[str] | None, Option(metavar="ID...", help=opt.TASK_HELP, show_default="T01 to T06")
    ] = None,
    seeds: Annotated[list[str] | None, Option(metavar="N...", help=opt.SEEDS_HELP, show_default="0")] = None,
    blind: opt.Blind = False,
    max_steps: opt.MaxSteps = None,
    benchmark: Annotated[str, Option(help="Names the run: its file, and env= in the log.")] = "threat-arena",
    benchmark_dir: Annotated[Path, Option(help="Where the run file goes.")] = Path("benchmarks"),
    out: opt.Out = None,
    dev: Annotated[bool, Option("--dev", help="Also show thoughts and output, in colour.")] = False,
    port: opt.Port = None,
    interactive: Annotated[bool, Option("--interactive", help="Relay each prompt and reply by hand.")] = False,
    model: opt.Model = None,
    api_url: opt.ApiUrl = None,
    hf: opt.Hf = False,
    ollama: opt.Ollama = False,
    temperature: opt.Temperature = opt.LLM.temperature,
    max_tokens: opt.MaxTokens = opt.LLM.max_tokens,
    context_tokens: opt.ContextTokens = opt.LLM.context_tokens,
    reasoning: opt.Reasoning = False,
    reasoning_effort: opt.Effort = opt.LLM.reasoning_effort,
    json_schema: opt.JsonSchema = False,
    native_tools: opt.NativeTools = False,
    reflect: opt.Reflect = False,
    request_timeout: opt.RequestTimeout = opt.LLM.request_timeout,
    backend: opt.Backend = None,
    image: opt.Image = None,
    runtime: opt.Runtime = None,
) -> None:
    """Let a language model defend infected boxes. Its key comes from API_KEY, HF_TOKEN, OPENAI_API_KEY or .env."""
    from arena.agents.registry import open_player
    from arena.cli.console import err
    from arena.cli.onlookers import with_onlookers
    from arena.cli.session import choose_plan, new_stem, open_pool, run_and_report
    from arena.cli.step_log import StepLog, log_to
    from arena.live.board import Board
    from threats.suites import CLASSICS
    from threats.tasks import SELFPLAY_HUNT, SELFPLAY_TRIAGE

    plan = choose_plan(suite, task_ids, seeds, max_steps, blind=blind, default_tasks=CLASSICS[:6], default_seeds="0")
    board = Board()
    with ExitStack() as stack:
        player = stack.enter_context(open_player("llm", opt.llm_options(context), board.bridge if port else None))
        if plan.takes(SELFPLAY_TRIAGE, SELFPLAY_HUNT):
            player = player.against(player)
        stem = new_stem(benchmark, player.model)
        stack.enter_context(log_to(Path("logs", f"{stem}.log")))
        path, log = out or benchmark_dir / f"{stem}.jsonl", StepLog(benchmark, str(player.model), verbose=dev)
        watcher = stack.enter_context(with_onlookers(log, port, board, player, path))
        run_and_report(plan, player, path, stack.enter_context(open_pool(boxes=plan.needs_boxes)), watcher, 1, err)
