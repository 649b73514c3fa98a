"""How the pages hold up at size, in a real browser on a real server: python -m tests.web.benchmark"""

import itertools
import json
import os
import shutil
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from arena.runs.reader import read_episodes, read_header
from tests.box.soak import Server, expect_observation, send
from tests.cli.programs import ARENA, call
from tests.server.support import KEY
from threats.suites import CLASSICS

SAVED = Path(__file__).parents[2] / "benchmarks"
RUNS, EPISODES_PER_RUN, TRIES = 5, 2000, 5
LIVE, PAUSES_S, WATCH_S = 100, (10, 3), 20
FRAMES = """async (seconds) => {
  const gaps = [], end = performance.now() + 1000 * seconds;
  for (let last = await new Promise(requestAnimationFrame), now; last < end; last = now) {
    now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
  }
  return gaps;
}"""


@contextmanager
def serving(folder, *options):
    os.environ["ARENA_PAGES_KEY"] = KEY
    server = Server(folder, *options)
    try:
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


def write_runs(folder):
    """Real transcripts of hunts, which are the longest, under new seeds."""
    folder.mkdir()
    records = [record for agent in ("oracle", "playbook") for record in read_episodes(SAVED / f"{agent}-quick.jsonl")]
    header = read_header(SAVED / "oracle-quick.jsonl")
    for run in range(RUNS):
        with (folder / f"{run}.jsonl").open("w", encoding="utf-8") as file:
            print(header.model_copy(update={"agent": f"agent {run}", "suite": None}).model_dump_json(), file=file)
            for seed, record in zip(range(EPISODES_PER_RUN), itertools.cycle(records)):
                print(record.model_copy(update={"seed": seed}).model_dump_json(), file=file)


def parse_as_json(folder):
    start = time.perf_counter()
    for path in folder.iterdir():
        with path.open("rb") as file:
            for line in file:
                json.loads(line)
    return time.perf_counter() - start


def seconds_to_show(browser, address, selector):
    """In a browser with nothing cached."""
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(address, wait_until="commit")
        page.locator(selector).first.wait_for(timeout=120_000)
        return time.perf_counter() - start


def measure_viewer(browser, folder):
    write_runs(runs := folder / "runs")
    task = next(read_episodes(runs / "0.jsonl")).task
    views = {
        "leaderboard": ("", ".league"),
        "a run's episodes": ("#view=episodes", "tbody tr"),
        "two runs compared": ("#view=compare", ".pair"),
        "a transcript": (f"#view=episode&run=0.jsonl&task={task}&seed=0", ".step"),
    }
    times = {}
    for _ in range(TRIES):
        times.setdefault("baseline: json.loads of every line", []).append(parse_as_json(runs))
        with serving(folder) as server:
            address = f"http://127.0.0.1:{server.port}/benchmarks?key={KEY}"
            times.setdefault("served: the moment it starts", []).append(seconds_to_show(browser, address, ".league"))
            for name, (link, selector) in views.items():
                times.setdefault(f"served: {name}", []).append(seconds_to_show(browser, address + link, selector))
    call(ARENA, "report", str(runs), "--html", str(page := folder / "report.html"))
    for name, (link, selector) in views.items():
        times[f"exported: {name}"] = [seconds_to_show(browser, page.as_uri() + link, selector) for _ in range(TRIES)]
    megabytes = sum(path.stat().st_size for path in runs.iterdir()) / 1e6
    print(f"{RUNS * EPISODES_PER_RUN:,} episodes: {megabytes:.0f} MB, exported as {page.stat().st_size / 1e6:.0f} MB")
    for name, each in times.items():
        print(f"  {name}: median {statistics.median(each):.2f} s, slowest {max(each):.2f} s", flush=True)
    shutil.rmtree(runs)


@contextmanager
def agents_at_work(server, pause_s):
    """Gives the list of each step's time so far."""
    stop, times = threading.Event(), []

    def work(number, client):
        stop.wait(pause_s * number / LIVE)
        for command in itertools.cycle(["ps aux", "ls -la /tmp", "ss -ltnp", "crontab -l"]):
            start = time.perf_counter()
            send(client, "step", command=command)
            expect_observation(client)
            times.append(time.perf_counter() - start)
            if stop.wait(pause_s):
                return

    with ExitStack() as stack:
        clients = [stack.enter_context(server.connect()) for _ in range(LIVE)]
        for seed, (client, task) in enumerate(zip(clients, itertools.cycle(CLASSICS))):
            send(client, "reset", task_id=task, seed=seed, max_steps=1000)
            expect_observation(client)
        with ThreadPoolExecutor(LIVE) as pool:
            working = pool.map(work, range(LIVE), clients)
            try:
                yield times
            finally:
                stop.set()
            list(working)


def measure_dashboard(browser, folder, pause_s):
    pages = {
        "baseline: a still page": ("/docs", "h1"),
        "dashboard": (f"/dashboard?key={KEY}", f"#running > :nth-child({LIVE})"),
        "dashboard, one episode open": (f"/dashboard?key={KEY}#1", "#transcript .step"),
    }
    print(f"{LIVE} live episodes, each pausing {pause_s} s between steps")
    with serving(folder, "--max-episodes", str(LIVE)) as server, agents_at_work(server, pause_s) as step_times:
        for name, (path, selector) in pages.items():
            with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
                page = context.new_page()
                page.goto(f"http://127.0.0.1:{server.port}{path}")
                page.locator(selector).first.wait_for()
                step_times.clear()
                psutil.cpu_percent()
                gaps = page.evaluate(FRAMES, WATCH_S)
                step_ms = 1000 * statistics.median(step_times)
                print(
                    f"  {name}: {len(gaps) / WATCH_S:.0f} frames a second, "
                    f"99% within {statistics.quantiles(gaps, n=100)[-1]:.0f} ms, slowest {max(gaps):.0f} ms; "
                    f"{len(step_times) / WATCH_S:.0f} steps a second, median {step_ms:.0f} ms; "
                    f"machine {psutil.cpu_percent():.0f}% busy",
                    flush=True,
                )


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        chromium = playwright.chromium.launch(executable_path=shutil.which(os.getenv("ARENA_TEST_BROWSER", "chromium")))
        measure_viewer(chromium, Path(scratch))
        for pause_s in PAUSES_S:
            measure_dashboard(chromium, Path(scratch), pause_s)
