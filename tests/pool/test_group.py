import asyncio

import pytest

from arena import Action, Reset, open_group
from arena.errors import BadInput
from arena.pool import Pool
from tests.pool.test_pool import Processes, boxes
from tests.waiting import eventually

BLIND = Reset(mode="blind")
ENDLESS = Action(command="sleep 300", timeout_s=300)


@pytest.fixture
def play():
    """Runs a coroutine with a pool of its own, and then wants every box gone while that pool is still open."""
    workers = Processes()
    with Pool([workers]) as pool:
        pool.start_all()
        yield lambda main: asyncio.run(main(pool, lambda: boxes(workers[0])))
        eventually(lambda: boxes(workers[0]) == 0, 10)


async def until(condition):
    await asyncio.to_thread(eventually, condition)


async def cancel(task):
    """An impatient caller does it again and again."""
    while task.cancel():
        await asyncio.sleep(0.01)
    assert task.cancelled()


@pytest.mark.fresh_seeds
def test_a_group_plays_one_case_apart_and_a_cancelled_step_only_interrupts(play):
    async def main(pool, count):
        async with open_group(Reset(mode="blind", split="train"), 2, pool) as (first, second):
            assert first.reset == second.reset
            waiting = asyncio.create_task(first.step(Action(command="touch /mine; sleep 300", timeout_s=300)))
            await until(lambda: first._episode.running)
            assert (await second.step(Action(command="ls /mine"))).exit_code == 2
            await cancel(waiting)
            assert [step.exit_code for step in first.record().steps] == [130]
            branch = await second.fork()
            assert (await first.settle()).score == 0.001
            await until(lambda: count() == 2)
        with pytest.raises(BadInput, match="has ended"):
            await branch.step(ENDLESS)
        assert branch.record().stop_reason == "abandoned"

    play(main)


@pytest.mark.parametrize(("size", "running"), [(64, 1), (2, 2)])
def test_cancelling_a_group_as_it_starts_or_plays_leaves_no_box(play, size, running):
    async def main(pool, count):
        async def roll_out():
            async with open_group(BLIND, size, pool) as group:
                await asyncio.gather(*(episode.step(ENDLESS) for episode in group))

        task = asyncio.create_task(roll_out())
        await until(lambda: count() >= running)
        await cancel(task)
        assert not any(slot.keys for slot in pool._slots) and next(pool._keys) < 64

    play(main)


def test_a_cancelled_fork_closes_its_box_and_spares_the_original(play):
    async def main(pool, count):
        async with open_group(BLIND, 1, pool) as [episode]:
            await episode.step(Action(command="true"))
            episode._episode.transcript.steps[0].command = "sleep 25"  # So that only the replay is slow.
            forking = asyncio.create_task(episode.fork())
            await until(lambda: count() == 2)
            await cancel(forking)
            await until(lambda: count() == 1)
            assert (await episode.step(Action(command="echo on"))).stdout == "on\n"

    play(main)


@pytest.mark.parametrize(("reset", "size", "advice"), [(BLIND, 0, "1 to 4,096"), (Reset(task_id="T99"), 2, "no task")])
def test_bad_input_is_raised_as_it_is(reset, size, advice):
    async def main():
        async with open_group(reset, size):
            pass

    with pytest.raises(BadInput, match=advice):
        asyncio.run(main())


def test_an_evolved_group_draws_one_genome():
    async def main():
        async with open_group(Reset(task_id="evolved", curriculum="mine"), 2) as (first, second):
            assert first.reset.genome and first.reset == second.reset

    asyncio.run(main())
