"""`arena run`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.agents.llm.options import EPISODES_AT_ONCE
from arena.cli import options as opt
from arena.errors import BadInput

JOBS = {"llm": EPISODES_AT_ONCE, "hf": 32}
INFERENCE = {"agent": "llm", "log_steps": True, "benchmark_dir": "benchmarks"}


def _log_option(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="A line for each step")


def run(
    context: typer.Context,
    agent: Annotated[
        str | None,
        typer.Option(
            help="llm (a provider's model), hf (a model here), your own module:Class, or a built-in one. "
            "With --agent-command, any name for it.",
            show_default="playbook; for inference.py, llm",
        ),
    ] = None,
    agent_command: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="A terminal agent, such as 'my-cli {prompt}'. It runs on this machine, with your own rights.",
        ),
    ] = None,
    agent_timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For --agent-command: its time for an episode.", show_default="3600"),
    ] = None,
    attacker: Annotated[
        str | None,
        typer.Option(help="For self-play: searching, random or llm.", show_default="searching; for inference.py, llm"),
    ] = None,
    curriculum: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For evolved and selfplay-triage.", show_default="default, for evolved"),
    ] = None,
    suite: opt.Suite = None,
    task_ids: Annotated[
        list[str] | None,
        typer.Option(metavar="ID...", help=opt.TASK_HELP, show_default="T01 to T12; for inference.py, to T06"),
    ] = None,
    seeds: Annotated[
        list[str] | None, typer.Option(metavar="N...", help=opt.SEEDS_HELP, show_default="0-2; for inference.py, 0")
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="Play each case N times, for pass@k and pass^k.")] = 1,
    blind: opt.Blind = None,
    max_steps: opt.MaxSteps = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1024,
            help="Episodes at once, and so the most model requests in flight.",
            show_default=f"one per core; {JOBS['llm']} for llm, {JOBS['hf']} for hf; 1 with --log-steps",
        ),
    ] = None,
    ray: opt.Ray = None,
    out: Annotated[
        Path | None, typer.Option(help="The run file. If it exists, the run resumes.", show_default="a new file")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be played, and play nothing.")] = False,
    price: Annotated[
        str | None,
        typer.Option(
            metavar="IN,OUT[,CACHED]", help="US dollars for a million tokens.", show_default="the provider's own cost"
        ),
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Start no episode once the run file has cost this much.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve the pages during the run, and show it on /dashboard.")
    ] = None,
    interactive: Annotated[bool, typer.Option("--interactive", help="For llm: relay each prompt by hand.")] = False,
    log_steps: Annotated[bool, _log_option("--log-steps", help="Print them, and keep a log in logs/.")] = False,
    dev: Annotated[bool, _log_option("--dev", help="Also show thoughts and output, in colour.")] = False,
    benchmark: Annotated[str, _log_option(help="Names the run: its file, and env= in the log.")] = "threat-arena",
    benchmark_dir: Annotated[Path, _log_option(help="Where a new run file goes.")] = Path("runs"),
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
    from arena import console
    from arena.backends.choice import choose_backend
    from arena.cli.progress import ProgressBar
    from arena.cli.running import attacker_options, open_pool, run_and_report, with_onlookers
    from arena.cli.step_log import StepLog, log_to
    from arena.live.board import Board
    from arena.runs.budget import make_budget
    from arena.runs.loop import Watcher
    from arena.runs.plan import choose_plan
    from arena.runs.players import facing, open_player
    from arena.runs.preview import show_preview
    from arena.runs.runner import new_stem
    from threats.genomes import EVOLVED, SELFPLAY_HUNT, SELFPLAY_TRIAGE
    from threats.suites import CLASSICS

    usual_tasks, usual_seeds = (CLASSICS[:6], "0") if context.default_map else (CLASSICS, "0-2")
    tasks = [SELFPLAY_TRIAGE] if attacker else [EVOLVED] if curriculum else usual_tasks
    plan = choose_plan(suite, task_ids, seeds, max_steps, blind=blind, default_tasks=tasks, default_seeds=usual_seeds)
    plan = (plan if curriculum is None else plan.within(curriculum)).repeated(repeats)
    budget = make_budget(price, max_cost)
    if context.default_map and plan.takes(SELFPLAY_TRIAGE, SELFPLAY_HUNT):
        attacker = attacker or "llm"
    log_steps = log_steps or dev
    if agent_command is None and agent_timeout is not None:
        raise BadInput("--agent-timeout is for a terminal agent. Add --agent-command, or leave it out.")
    if agent_command is None:
        agent = "playbook" if agent is None else agent
    elif agent in JOBS:  # Beside a command it is only a name, and this one is inference.py's default.
        agent = None
    if interactive and jobs not in (None, 1):
        raise BadInput("--interactive relays one episode at a time. Leave out --jobs.")
    jobs = jobs or (1 if log_steps or interactive else JOBS.get(attacker or "") or JOBS.get(agent or ""))
    options, board = opt.llm_options(context), Board()
    theirs = attacker_options(attacker, options, attacker_model, attacker_api_url)
    carry = board.bridge.carry if port else None
    with ExitStack() as stack:
        # With a model as the attacker only, the model options are all for that.
        own = None if attacker == "llm" and agent not in JOBS else options
        if agent_command is None:
            player = stack.enter_context(open_player(agent or "", own, carry))
        else:
            from arena.gateway.agent import terminal_player  # The server's parts take a second to import.

            player = terminal_player(agent_command, agent, agent_timeout, own)
        player = stack.enter_context(facing(player, plan, attacker, theirs, carry))
        stem = new_stem(benchmark if log_steps else player.name, player.model)
        path = out or benchmark_dir / f"{stem}.jsonl"
        chosen = choose_backend(backend, image, runtime)
        if dry_run:
            show_preview(plan, player, path, budget, console.out)
            return
        watchers: list[Watcher] = [
            StepLog(benchmark, player.title, verbose=dev, live=jobs == 1) if log_steps else ProgressBar()
        ]
        if log_steps:
            stack.enter_context(log_to(Path("logs", f"{stem}.log")))
        pool = stack.enter_context(open_pool(chosen, ray, jobs, boxes=plan.needs_boxes, cases=plan))
        if port:
            watchers.append(stack.enter_context(with_onlookers(port, board, player, path, pool)))
        results = console.err if log_steps else console.out
        run_and_report(plan, player, path, pool, budget, watchers, jobs or pool.size, results)
