import pytest

from arena.pool import local_pool
from arena.runs.loop import play_episode
from arena.tracks.checks import trail_faults
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for
from arena.wire import Reset


@pytest.fixture
def oracle_faults():
    def oracle_faults(**fields):
        reset = Reset(**{"mode": "blind", **fields})
        record = play_episode(reset, Oracle, local_pool()).record
        return [
            *([] if record.solved else [record.error or record.breakdown]),
            *trail_faults(case_for(record.defence), record),
        ]

    return oracle_faults
