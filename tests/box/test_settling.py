"""A rare race in real boxes, staged in a folder laid out like /proc."""

from arena.box.supervisor.events import Events
from arena.box.supervisor.processes import Processes

PARENT, CHILD = 10, 11


def test_a_child_that_ends_during_a_reading_is_not_taken_for_rest(tmp_path, monkeypatch):
    (tmp_path / str(PARENT)).mkdir()
    # The child is listed, and gone by the time it is read. The parent that it woke has not run yet.
    readings = [([PARENT], 1), ([PARENT], 1), ([PARENT, CHILD], 1)]

    def pids():
        listed, switches = readings.pop(0) if readings else ([PARENT], 2)
        status = f"Name:\tbash\nState:\tS\nPPid:\t1\nNSsid:\t{PARENT}\nvoluntary_ctxt_switches:\t{switches}\n"
        (tmp_path / f"{PARENT}/status").write_text(status)
        return listed

    processes = Processes(str(tmp_path), Events())
    monkeypatch.setattr(processes.proc, "pids", pids)
    processes.table()
    assert PARENT in processes.settle()
    assert processes.table()[PARENT].switches == 2
