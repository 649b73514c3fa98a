import csv
from pathlib import Path

import pandas
import pytest

from arena.reports import episode_rows
from tests.extras.training.support import arena
from tests.viewer.samples import episode, save, save_repeats, save_theirs, their_task


def test_the_table_has_a_row_for_each_episode_of_each_run():
    path = save_repeats("a.jsonl", [[1, 0], [1, 1]])
    spent = {"prompt_tokens": 9, "cached_tokens": 4, "cost": 0.5}
    failed = episode(seed=2**63 - 1, solved=False, score=None, stop_reason="error", error='a "b",\nc', **spent)
    save("é.jsonl", [episode(), failed])
    save_theirs("theirs.json", their_task())
    for _ in range(2):
        arena("report", "runs", "--csv", "episodes.csv")
    table = pandas.read_csv("episodes.csv")
    assert table.groupby("agent")["solved"].mean().to_dict() == {"a": 0.75, "their/model": 0, "é": 1}
    assert table[table.run == "a.jsonl"][["seed", "repeat"]].values.tolist() == [[0, 1], [0, 2], [1, 1], [1, 2]]
    [error] = table[table.score.isna()].to_dict("records")
    assert error | spent | {"seed": 2**63 - 1, "error": 'a "b",\\nc'} == error
    assert pandas.DataFrame(episode_rows(path))["score"].tolist() == table["score"].tolist()[:4]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1", "\uff1d1"]
)
def test_no_text_becomes_a_formula(text):
    save("a.jsonl", [episode(text, solved=False, score=None, stop_reason="error", error=text)], model=text)
    arena("report", "runs", "--csv", "episodes.csv")
    lines = Path("episodes.csv").read_text("utf-8-sig").splitlines()
    assert len(lines) == 2
    for delimiter in ",;\t":
        cells = [cell.strip() for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@\uff1d"))] == []


def test_no_other_file_is_written_over():
    run = save("a.jsonl", [episode()])
    Path("mine.csv").write_text("a,b\n")
    assert "is not a table of episodes" in arena("report", run, "--csv", "mine.csv", status=2)
    assert "such as episodes.csv" in arena("report", "--csv", run, status=2)
    assert Path("mine.csv").read_text() == "a,b\n" and run.read_text().startswith("{")
