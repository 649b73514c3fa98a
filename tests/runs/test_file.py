from pathlib import Path

import pytest
from rich.console import Console

from arena.cli.scores import show_scores
from arena.errors import BadInput
from arena.records import EpisodeRecord, Header
from arena.runs.plan import make_plan
from arena.runs.reader import read_episodes, read_header
from arena.runs.writer import open_writer

RUN = Path("run.jsonl")
ASIDE = Path("run.jsonl.set-aside")
HEADER = Header(format=1, agent="idle", settings={"mode": "coached"}, versions={"generators": "1"})


def record(seed, score=0.5):
    stop_reason = "error" if score is None else "finished"
    outcome = {"max_steps": 45, "score": score, "solved": False, "stop_reason": stop_reason, "breakdown": {}}
    return EpisodeRecord(task_id="T01", seed=seed, mode="coached", briefing="café\u2028", steps=[], **outcome)


def write(*records, header=HEADER, planned=lambda record: True):
    with open_writer(RUN, header, planned) as save:
        for one in records:
            save(one)


def seeds():
    return [episode.seed for episode in read_episodes(RUN)]


def test_a_crash_at_any_byte_of_a_line_loses_only_that_line():
    write(record(0))
    whole = RUN.read_bytes()
    line = record(1).model_dump_json().encode()
    for cut in range(1, len(line), 7):
        RUN.write_bytes(whole + line[:cut])
        assert seeds() == [0]
        write(record(2))
        assert seeds() == [0, 2]
        assert ASIDE.read_bytes().endswith(line[:cut].rstrip() + b"\n")


def test_a_file_saved_by_an_editor_resumes():
    write(record(0), record(1))
    RUN.write_bytes(b"\xef\xbb\xbf" + RUN.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    write(record(2))
    assert seeds() == [0, 1, 2]
    assert read_header(RUN) == HEADER


def test_only_errors_that_will_be_played_again_are_set_aside():
    write(record(0, None), record(1, None), record(2))
    write(record(0), planned=lambda record: record.seed == 0)
    assert seeds() == [1, 2, 0]
    assert EpisodeRecord.model_validate_json(ASIDE.read_bytes()) == record(0, None)
    assert sorted(Path().iterdir()) == [RUN, ASIDE]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agent": "oracle"}, "agent is 'idle' there and 'oracle' now"),
        ({"settings": {"mode": "blind"}}, "mode is 'coached' there"),
        ({"versions": {"generators": "2"}}, "generators version"),
    ],
)
def test_another_run_may_not_add_to_the_file(change, message):
    write(record(0, None))
    before = RUN.read_bytes()
    with pytest.raises(BadInput, match=message):
        write(header=HEADER.model_copy(update=change))
    assert RUN.read_bytes() == before


@pytest.mark.parametrize("content", [b"my notes", b'{"format": 2}\n', b"\xff\xfe{\0", b"[]\n"])
def test_some_other_file_is_left_alone(content):
    RUN.write_bytes(content)
    with pytest.raises(BadInput, match="not a run file"):
        write(record(0))
    assert RUN.read_bytes() == content


def test_damage_inside_the_file_is_reported_by_line():
    write(record(0), record(1))
    RUN.write_text(RUN.read_text().replace('"seed":0', '"seed":'))
    with pytest.raises(BadInput, match="line 2"):
        write()


@pytest.mark.parametrize("score", [0.5, None])
def test_one_writer_at_a_time(score):
    write(record(0, score))
    with open_writer(RUN, HEADER, lambda record: True), pytest.raises(BadInput, match="Another run"):
        write()


def test_errors_enter_no_average(capsys):
    write(record(0, 0.8), record(1, None), record(2, 0.4))
    assert not show_scores(make_plan(["T01"], "0-2"), RUN, Console())
    assert "All 0/2 0.6000 0.0 0 1" in " ".join(capsys.readouterr().out.split())
    show_scores(make_plan(["T01"], "1"), RUN, Console())
    assert "All" not in capsys.readouterr().out
