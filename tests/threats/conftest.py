from threading import Event

import pytest

from arena.agents.oracle import Oracle
from arena.audit.fairness import trail_faults
from arena.pool import local_pool
from arena.runs.loop import play_episode
from arena.runs.watcher import Watcher
from arena.scenarios import case_for
from arena.wire import Reset


@pytest.fixture
def oracle_faults():
    def oracle_faults(**fields):
        reset = Reset(**{"mode": "blind", **fields})
        record = play_episode(reset, Oracle, local_pool(), Watcher(), Event()).record
        return [
            *([] if record.solved else [record.error or record.breakdown]),
            *trail_faults(case_for(record.defence), record),
        ]

    return oracle_faults
