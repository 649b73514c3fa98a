"""`arena run`"""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as opt

JOBS = {"llm": 8, "hf": 32}


def run(
    context: typer.Context,
    agent: Annotated[
        str,
        typer.Option(help="llm (a provider's model), hf (a model here), playbook, or another from docs/scoring.md."),
    ] = "playbook",
    attacker: Annotated[
        str | None, typer.Option(help="For self-play: searching, random or llm.", show_default="searching")
    ] = None,
    curriculum: Annotated[
        str | None, typer.Option(metavar="NAME", help="For evolved and selfplay-triage.", show_default="default")
    ] = None,
    suite: opt.Suite = None,
    task_ids: Annotated[
        list[str] | None, typer.Option(metavar="ID...", help=opt.TASK_HELP, show_default="T01 to T12")
    ] = None,
    seeds: Annotated[list[str] | None, typer.Option(metavar="N...", help=opt.SEEDS_HELP, show_default="0-2")] = None,
    blind: opt.Blind = False,
    max_steps: opt.MaxSteps = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1024,
            help="Episodes at once, and so the most model requests in flight.",
            show_default=f"one per core; {JOBS['llm']} for llm, {JOBS['hf']} for hf",
        ),
    ] = None,
    ray: opt.Ray = None,
    out: opt.Out = None,
    port: opt.Port = None,
    model: opt.Model = None,
    api_url: opt.ApiUrl = None,
    attacker_model: opt.AttackerModel = None,
    attacker_api_url: opt.AttackerApiUrl = None,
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
    """Let an agent play episodes, save them and print a score table."""
    from arena.cli import console
    from arena.cli.onlookers import with_onlookers
    from arena.cli.progress import ProgressBar
    from arena.cli.session import choose_plan, new_stem, open_players, open_pool, run_and_report
    from arena.live.board import Board
    from threats.suites import CLASSICS
    from threats.tasks import EVOLVED, SELFPLAY_TRIAGE

    tasks = [SELFPLAY_TRIAGE] if attacker else [EVOLVED] if curriculum else CLASSICS
    plan = choose_plan(suite, task_ids, seeds, max_steps, blind=blind, default_tasks=tasks, default_seeds="0-2")
    plan = plan if curriculum is None else plan.within(curriculum)
    jobs = jobs or JOBS.get(attacker or "") or JOBS.get(agent)
    players = open_players(plan, agent, attacker, opt.llm_options(context), attacker_model, attacker_api_url)
    with players as player, open_pool(ray, jobs, boxes=plan.needs_boxes) as pool:
        path = out or Path("runs", f"{new_stem(player.name, player.model)}.jsonl")
        with with_onlookers(ProgressBar(), port, Board(), player, path) as watcher:
            run_and_report(plan, player, path, pool, watcher, jobs or pool.size, console.out)
