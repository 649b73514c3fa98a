"""How the pages hold up at size, in a real browser on a real server: python -m tests.web.benchmark"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from arena.runs.reader import read_episodes, read_header
from tests.box.soak import Server, expect_observation, send
from tests.cli.programs import ARENA, call
from tests.server.support import KEY
from threats.suites import CLASSICS

SAVED = Path(__file__).parents[2] / "benchmarks"
RUNS, EPISODES_PER_RUN = 5, 2000
LIVE, PAUSES_S = 100, (10, 3)
FRAMES = """async (seconds) => {
  const gaps = [], end = performance.now() + 1000 * seconds;
  for (let last = await new Promise(requestAnimationFrame), now; last < end; last = now) {
    now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
  }
  return gaps;
}"""
# From a key's going down until the page has changed, and the next frame could show that.
ECHOES = """(watched) => {
  window.echoes = [];
  let down;
  const heard = () => down && (echoes.push(performance.now() - down), (down = null));
  addEventListener("keydown", () => (down = performance.now()), true);
  addEventListener("input", ({ target }) => target.matches(watched) && requestAnimationFrame(heard), true);
  const place = document.querySelector(watched);
  const look = () => place.textContent.includes("x".repeat(echoes.length + 1)) && heard();
  new MutationObserver(look).observe(place, { childList: true, subtree: true });
}"""
KEYS = 50


@contextmanager
def serving(folder, *options):
    os.environ["ARENA_PAGES_KEY"] = KEY
    server = Server(folder, *options)
    try:
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


@cache
def saved_runs(scratch):
    """Real transcripts of hunts, which are the longest, under new seeds."""
    (folder := scratch / "runs").mkdir()
    records = [record for agent in ("oracle", "playbook") for record in read_episodes(SAVED / f"{agent}-quick.jsonl")]
    header = read_header(SAVED / "oracle-quick.jsonl")
    for run in range(RUNS):
        with (folder / f"{run}.jsonl").open("w", encoding="utf-8") as file:
            print(header.model_copy(update={"agent": f"agent {run}", "suite": None}).model_dump_json(), file=file)
            for seed, record in zip(range(EPISODES_PER_RUN), itertools.cycle(records)):
                print(record.model_copy(update={"seed": seed}).model_dump_json(), file=file)
    return folder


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


def views_of(folder):
    """By name: each view's link, and what shows that it is there."""
    task = next(read_episodes(saved_runs(folder) / "0.jsonl")).task
    return {
        "leaderboard": ("", ".league"),
        "a run's episodes": ("#view=episodes", "tbody tr"),
        "a search of one run": ("#view=episodes&find=crontab", "mark"),
        "two runs compared": ("#view=compare", ".pair"),
        "a transcript": (f"#view=episode&run=0.jsonl&task={task}&seed=0", ".step"),
    }


def show_times(title, times):
    print(title)
    for name, each in times.items():
        print(f"  {name}: median {statistics.median(each):.2f} s, slowest {max(each):.2f} s", flush=True)


def viewer_of(server):
    return f"http://127.0.0.1:{server.port}/benchmarks?key={KEY}"


def measure_first_load(browser, folder, options):
    """Each load is the first that a new server is asked for."""
    runs, times = saved_runs(folder), defaultdict(list)
    for _ in range(options.tries):
        times["baseline: json.loads of every line"].append(parse_as_json(runs))
        for path in runs.iterdir():
            path.touch()  # Its index no longer counts.
        for name in ("not yet indexed", "indexed"):
            with serving(folder) as server:
                times[name].append(seconds_to_show(browser, viewer_of(server), ".league"))
    megabytes = sum(path.stat().st_size for path in runs.iterdir()) / 1e6
    show_times(f"The first load after a start, of {RUNS * EPISODES_PER_RUN:,} episodes in {megabytes:.0f} MB", times)


def measure_views(browser, title, address, views, tries):
    times = {
        name: [seconds_to_show(browser, address + link, selector) for _ in range(tries)]
        for name, (link, selector) in views.items()
    }
    show_times(title, times)


def measure_served(browser, folder, options):
    views = views_of(folder)
    with serving(folder) as server:
        seconds_to_show(browser, viewer_of(server), ".league")
        measure_views(browser, "Served", viewer_of(server), views, options.tries)


def measure_exported(browser, folder, options):
    call(ARENA, "report", str(saved_runs(folder)), "--html", str(page := folder / "report.html"))
    title = f"Exported, as {page.stat().st_size / 1e6:.0f} MB"
    measure_views(browser, title, page.as_uri(), views_of(folder), options.tries)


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


def measure_dashboards(browser, folder, options):
    (live := folder / "live").mkdir(exist_ok=True)  # So that the episodes that it saves are not among the viewer's.
    for pause_s in PAUSES_S:
        measure_dashboard(browser, live, pause_s, options.seconds)


def measure_dashboard(browser, folder, pause_s, watch_s):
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
                gaps = page.evaluate(FRAMES, watch_s)
                step_ms = 1000 * statistics.median(step_times)
                print(
                    f"  {name}: {len(gaps) / watch_s:.0f} frames a second, "
                    f"99% within {statistics.quantiles(gaps, n=100)[-1]:.0f} ms, slowest {max(gaps):.0f} ms; "
                    f"{len(step_times) / watch_s:.0f} steps a second, median {step_ms:.0f} ms; "
                    f"machine {psutil.cpu_percent():.0f}% busy",
                    flush=True,
                )


def measure_echo(browser, folder, options):
    (own := folder / "echo").mkdir(exist_ok=True)
    print(f"From a key to its echo on the page, for {KEYS * options.tries} keys")
    with serving(own) as server, browser.new_context(base_url=f"http://127.0.0.1:{server.port}") as context:
        for name, watched in {"baseline: a text field": "[name=seed]", "the terminal": ".xterm-rows"}.items():
            page, times = context.new_page(), []
            page.goto("/web")
            if watched == "[name=seed]":
                page.locator(watched).focus()
            else:
                page.get_by_role("button", name="Start").click()
                page.get_by_text("root@").wait_for()
            page.evaluate(ECHOES, watched)
            for _ in range(options.tries):
                page.keyboard.type("x" * KEYS, delay=70)
                page.wait_for_timeout(200)
                times += page.evaluate("echoes.splice(0)")
                page.keyboard.press("Control+u")
                page.wait_for_timeout(200)
                page.evaluate("echoes.splice(0)")
            tail = statistics.quantiles(times, n=20)[-1]
            print(f"  {name}: median {statistics.median(times):.1f} ms, 95% within {tail:.1f} ms, of {len(times)} seen")


def main():
    parts = {
        "echo": measure_echo,
        "first-load": measure_first_load,
        "served": measure_served,
        "exported": measure_exported,
        "dashboard": measure_dashboards,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Any of {', '.join(parts)}. By default, all.")
    parser.add_argument("--tries", type=int, default=5, help="Loads of each view, of which the median is given.")
    parser.add_argument("--seconds", type=int, default=20, help="How long the dashboard is watched.")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(parts)}")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        chromium = playwright.chromium.launch(executable_path=shutil.which(os.getenv("ARENA_TEST_BROWSER", "chromium")))
        for part in options.parts or parts:
            parts[part](chromium, Path(scratch), options)


if __name__ == "__main__":
    main()
