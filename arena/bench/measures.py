"""The measurements. Memory and an episode's CPU are the whole machine's, to count the kernel and an engine."""

import itertools
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import fmean, median

import psutil

from arena.bench.served import Client, Served
from arena.cores import usable_cores
from arena.errors import ArenaError
from arena.tracks.oracle import Oracle
from arena.wire import Action, Observation, Reset
from threats.suites import FLEETS

PS = Action(command="ps aux")
BARE_PS = Action(command="started=$EPOCHREALTIME; ps aux; echo $started $EPOCHREALTIME >&2")
TIMED_STEPS = 12
TIMED_FLEET_STEPS = 60  # An hour, in which every job runs twice and the intruder is awake for most of the time.
CLIENTS_PER_CORE = 2
QUIET_S = 2.0
SPARE_MEMORY_BYTES = 2 << 30  # No more episodes are opened once less than this is left.


@dataclass(frozen=True)
class Figures:
    """Times are medians."""

    reset_ms: float
    reset_ahead_ms: float
    step_ms: float
    bare_command_ms: float
    episodes_per_s: float
    cpu_ms_per_episode: float
    steps_per_episode: float
    open_episodes: int
    mib_each: float
    crowded_step_ms: float
    idle_cpu_percent: float  # Of one core, with all those episodes open.
    # A fleet's jobs and intruders act in only some minutes, which a median hides. The first release gives no mean.
    mean_step_ms: float | None = None


def measure(server: Served, resets: Sequence[Reset], open_episodes: int) -> Figures:
    reset_ms, reset_ahead_ms = _reset_ms(server, resets, ahead=False), _reset_ms(server, resets, ahead=True)
    episodes_per_s, cpu_ms_per_episode, steps_per_episode = _throughput(server, resets)
    steps_s, bare_s = _step_and_bare_s(server, resets)
    with ExitStack() as crowd:
        time.sleep(QUIET_S)  # The kernel frees a box's memory a little after its end.
        available = psutil.virtual_memory().available
        for opened, reset in enumerate(itertools.cycle(resets), 1):
            client = crowd.enter_context(server.client())
            client.reset(reset)
            client.step(PS)  # The first step starts the shell.
            if opened == open_episodes or psutil.virtual_memory().available < SPARE_MEMORY_BYTES:
                break
        time.sleep(QUIET_S)
        mib_each = (available - psutil.virtual_memory().available) / opened / 2**20
        idle_cpu_percent = _idle_cpu_percent(server)
        crowded_s, _ = _step_and_bare_s(server, resets)
    return Figures(
        reset_ms=reset_ms,
        reset_ahead_ms=reset_ahead_ms,
        step_ms=1000 * median(steps_s),
        mean_step_ms=1000 * fmean(steps_s),
        bare_command_ms=1000 * median(bare_s),
        episodes_per_s=episodes_per_s,
        cpu_ms_per_episode=cpu_ms_per_episode,
        steps_per_episode=steps_per_episode,
        open_episodes=opened,
        mib_each=mib_each,
        crowded_step_ms=1000 * median(crowded_s),
        idle_cpu_percent=idle_cpu_percent,
    )


def warm_up(server: Served, resets: Sequence[Reset]) -> None:
    """Have every worker start and compile its templates. Nothing of a box is kept from one episode to the next."""
    _throughput(server, list(itertools.islice(itertools.cycle(resets), len(resets) * usable_cores())))


def command_s(command: Sequence[str], runs: int = 7) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return median(once() for _ in range(runs))


def bare_ps_s(client: Client) -> float:
    """Takes a step, and returns how long the box's own shell says that its command ran. A fleet adds remarks after."""
    started, ended = map(float, client.step(BARE_PS)["stderr"].split()[:2])
    return ended - started


def _reset_ms(server: Served, resets: Sequence[Reset], *, ahead: bool) -> float:
    seconds = []
    for reset in resets:
        if ahead:
            server.make_ahead(reset)
        with server.client() as client:
            client.reset(reset)
            seconds.append(client.seconds)
    return 1000 * median(seconds)


def _step_and_bare_s(server: Served, resets: Sequence[Reset]) -> tuple[list[float], list[float]]:
    """The two take turns in the same boxes. The box's own shell times the bare command."""
    steps, bare = [], []
    for reset in resets:
        with server.client() as client:
            client.reset(reset.model_copy(update={"mode": "blind"}))  # A coached episode on a clean host ends at once.
            for _ in range((TIMED_FLEET_STEPS if reset.task in FLEETS else TIMED_STEPS) // 2):
                client.step(PS)
                steps.append(client.seconds)
                bare.append(bare_ps_s(client))
    return steps, bare


def _throughput(server: Served, resets: Sequence[Reset]) -> tuple[float, float, float]:
    """Episodes a second, and the CPU milliseconds and steps of each."""

    def play(reset: Reset, oracle: Oracle) -> int:
        with server.client() as client:
            result, steps = client.reset(reset)["result"], 0
            while result is None:
                result, steps = client.step(oracle.act(Observation()).action)["result"], steps + 1
        if not result["solved"]:
            raise ArenaError(f"The oracle did not solve {reset.task_id} seed {reset.seed}. Run `arena audit`.")
        return steps

    oracles = [Oracle(reset) for reset in resets]
    started, busy_s = time.perf_counter(), _busy_s()
    with ThreadPoolExecutor(CLIENTS_PER_CORE * usable_cores()) as clients:
        steps = sum(clients.map(play, resets, oracles))
    count = len(resets)
    return count / (time.perf_counter() - started), 1000 * (_busy_s() - busy_s) / count, steps / count


def _idle_cpu_percent(server: Served) -> float:
    """Of all processes as young as the server. A virtual machine's own housekeeping grows with its memory in use."""

    def used_s() -> dict[int, tuple[float, float]]:
        processes = (each.info for each in psutil.process_iter(["pid", "create_time", "cpu_times"]))
        young = (each for each in processes if each["cpu_times"] and each["create_time"] >= server.started)
        return {each["pid"]: (sum(each["cpu_times"][:2]), time.monotonic()) for each in young}

    before = used_s()
    time.sleep(QUIET_S)
    after = used_s()
    return 100 * sum(
        (after[pid][0] - used) / (after[pid][1] - at) for pid, (used, at) in before.items() if pid in after
    )


def _busy_s() -> float:
    times = psutil.cpu_times()._asdict()
    return float(sum(times.get(kind, 0) for kind in ("user", "nice", "system", "irq", "softirq")))
