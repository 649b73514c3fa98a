import os
from pathlib import Path

import pytest

from arena.viewer import index
from arena.viewer.documents import all_documents, encode
from arena.viewer.library import Library
from tests.viewer.samples import episode, save, save_repeats, save_theirs, their_task


@pytest.fixture(autouse=True)
def reads(tmp_path, monkeypatch):
    """The names of the run files that were read whole."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    names, read = [], index.read_results
    monkeypatch.setattr(index, "read_results", lambda path: names.append(path.name) or read(path))
    return names


def after_a_start():
    return Library([Path("runs")]).contents()


def scores():
    return [row.values["score"] for row in after_a_start().runs["a.jsonl"].results.rows.values()]


def test_a_second_start_reads_no_run_file_and_shows_the_same(reads):
    error = episode(seed=2**63 - 1, solved=False, score=None, stop_reason="error")
    save("a.jsonl", [episode(), episode(), error, episode(seed=1, solved=False, cost=0.5, scenario={"a": 1})])
    save_repeats("b.jsonl", [[1, 0], [0, 0]])
    save_theirs("c.json", their_task())
    first, second = after_a_start(), after_a_start()
    assert [run.results for run in first.runs.values()] == [run.results for run in second.runs.values()]
    assert encode(list(all_documents(first))) == encode(list(all_documents(second)))
    assert reads == [path.name for path in sorted(Path("runs").iterdir())] == ["a.jsonl", "b.jsonl", "c.json"]


def test_a_file_that_is_appended_to_edited_or_replaced_is_read_again():
    path = save("a.jsonl", [episode(score=0.25)])
    assert scores() == [0.25]
    with path.open("a") as file:
        print(episode(seed=1, score=0.75).model_dump_json(), file=file)
    assert scores() == [0.25, 0.75]
    for change, score in ((path, "0.35"), (Path("draft"), "0.45")):
        facts = path.stat()
        change.write_text(path.read_text().replace(str(scores()[0]), score))
        os.utime(change, ns=(facts.st_atime_ns, facts.st_mtime_ns))
        change.replace(path)
        assert scores() == [float(score), 0.75]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old.replace(b"0.25", b"0.95")])
def test_a_damaged_index_is_made_again(reads, damage):
    save("a.jsonl", [episode(score=0.25)])
    scores()
    [file] = index.index_folder().iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert (scores(), scores(), len(reads)) == ([0.25], [0.25], 2)


def test_a_cache_that_cannot_be_written_costs_only_time():
    save("a.jsonl", [episode(score=0.25)])
    Path("cache").write_text("not a folder")
    assert scores() == [0.25]


def test_the_index_of_a_file_that_is_gone_is_removed():
    gone = save("gone.jsonl", [episode()])
    after_a_start()
    gone.rename("runs/a.jsonl")
    index._prune.cache_clear()  # As in a new process.
    after_a_start()
    assert len([*index.index_folder().iterdir()]) == 1
