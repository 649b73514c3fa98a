import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import pytest
from rich.console import Console

from arena.cli.scores import show_scores
from arena.errors import BadInput
from arena.records import EpisodeRecord, Header, Step
from arena.reports import read_results
from arena.runs.limits import MAX_LINE_BYTES, MAX_LINE_ITEMS
from arena.runs.plan import make_plan
from arena.runs.reader import read_episodes, read_header
from arena.runs.writer import append_record, open_writer
from arena.training.conversations import read_data
from tests.cli.programs import ARENA, call

RUN = Path("run.jsonl")
ASIDE = Path("run.jsonl.set-aside")
HEADER = Header(format=1, agent="idle", settings={"mode": "coached"}, versions={"generators": "1"})


def record(seed, score=0.5, **fields):
    stop_reason = "error" if score is None else "finished"
    outcome = {"max_steps": 45, "score": score, "solved": False, "stop_reason": stop_reason, "breakdown": {}}
    return EpisodeRecord(
        task_id="T01", seed=seed, mode="coached", briefing="café\u2028", **outcome | {"steps": []} | fields
    )


def write(*records, header=HEADER):
    with open_writer(RUN, header) as writer:
        writer.begin(header)
        for one in records:
            writer.save(one)
        writer.set_aside_errors()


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


def test_only_errors_that_a_later_line_repeats_are_set_aside():
    write(record(0, None, error="400"), record(1, None), record(2))
    write(record(0, replays=["400"]))
    assert len(RUN.read_bytes().splitlines()) == 4
    assert seeds() == [1, 2, 0]
    assert EpisodeRecord.model_validate_json(ASIDE.read_bytes()) == record(0, None, error="400")
    assert sorted(Path().iterdir()) == [RUN, ASIDE]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agent": "oracle"}, "agent is 'idle' there and 'oracle' now"),
        ({"settings": {"mode": "blind"}}, "mode is 'coached' there"),
        ({"versions": {"generators": "2"}}, "generators version"),
        ({"versions": {"generators": "1", "arena": "9"}}, "only that version can add to it. Choose another --out"),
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


@pytest.mark.parametrize("planned", [None, 5])  # A longer plan has the file written anew.
def test_one_writer_at_a_time(planned):
    write(record(0))
    with open_writer(RUN, HEADER) as writer:
        writer.begin(HEADER.model_copy(update={"planned": planned}))
        with pytest.raises(BadInput, match="Another run"):
            write()


def test_errors_enter_no_average(capsys):
    write(record(0, 0.8), record(1, None), record(2, 0.4))
    assert not show_scores(make_plan(["T01"], "0-2"), RUN, Console())
    assert "All 0/2 0.6000 0.0 0 1" in " ".join(capsys.readouterr().out.split())
    show_scores(make_plan(["T01"], "1"), RUN, Console())
    assert "All" not in capsys.readouterr().out


def test_the_score_table_counts_refusals_forfeits_and_replays(capsys):
    write(record(0, refusal="No."), record(1, forfeited=True), record(2, forfeited=True, replays=["400"]))
    assert show_scores(make_plan(["T01"], "0-2"), RUN, Console(width=80))
    printed = " ".join(capsys.readouterr().out.split())
    assert "Errors Refusals Forfeits Replayed" in printed and "T01 0/3 0.5000 0.0 0 0 1 2 1" in printed


def at(day, score, **fields):
    return record(0, score, started=f"2026-01-0{day}T00:00:00Z", **fields)


@pytest.mark.parametrize(
    ("lines", "cases"),
    [
        ([at(1, 0.5)] * 2, [(0.5, [])]),
        ([at(2, 0.9), at(1, 0.5)], [(0.5, [])]),
        ([at(1, 0.5), at(2, None, error="a")], [(0.5, [])]),
        ([at(1, None, error="a")] * 2, [(None, [])]),
        # As a server saves them, and as a resumed run does.
        ([at(1, None, error="a"), at(2, None, error="a"), at(3, 0.5)], [(0.5, ["a", "a"])]),
        (
            [at(1, None, error="a"), at(2, None, error="a", replays=["a"]), at(3, 0.5, replays=["a", "a"])],
            [(0.5, ["a", "a"])],
        ),
        ([at(1, None, error="a", genome={"x": 1}), at(2, 0.5, genome={"x": 2}, replays=["a"])], [(0.5, ["a"])]),
        ([at(1, 0.5, scenario={"x": 1}), at(2, 0.9, scenario={"x": 2})], [(0.5, []), (0.9, [])]),
        ([at(1, None, genome={"x": 1}), at(2, 0.9, genome={"x": 2})], [(None, []), (0.9, [])]),
        ([at(day, 0.5, breakdown={"case": {"genome": {"x": day}}}) for day in (1, 2)], [(0.5, [])] * 2),
    ],
)
def test_which_attempts_count(lines, cases):
    for line in lines:
        append_record(RUN, HEADER, line)
    assert [(each.score, each.replays) for each in read_episodes(RUN)] == cases
    results = read_results(RUN)
    scores = {key: row.values["score"] for key, row in results.rows.items()}
    assert [(scores.get(key), listing.replays) for key, listing in results.listing.items()] == cases


def test_servers_that_share_a_file_lose_nothing_after_a_torn_line():
    append_record(RUN, HEADER, record(0))
    with ThreadPoolExecutor(8) as threads:
        for first in range(1, 41, 8):
            RUN.write_bytes(RUN.read_bytes() + b'{"task_id": "T')
            list(threads.map(lambda seed: append_record(RUN, HEADER, record(seed)), range(first, first + 8)))
    assert sorted(seeds()) == list(range(41))


def test_a_full_disk_is_one_line_and_leaves_a_file_that_resumes():
    command = ["run", "--agent", "oracle", "--task-ids", "triage-1", "--seeds", "0-9", "--out", RUN]
    done = call(["prlimit", "--fsize=15000", *ARENA], *command, status=1)
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot write")
    assert RUN.read_bytes().endswith(b"}\n") and 0 < len(seeds()) < 10
    with Path("/dev/full").open("w") as full:
        shown = subprocess.run([*ARENA, "report", RUN, "--json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert shown.returncode and "No space left" in shown.stderr and "Traceback" not in shown.stderr


@pytest.mark.parametrize(("name", "read"), [("a.jsonl", read_results), ("a.json", read_results), ("a", read_data)])
def test_a_line_past_a_limit_is_refused_unparsed(name, read):
    Path(name).write_bytes(b"[" + b"0," * MAX_LINE_ITEMS + b"0]")
    with pytest.raises(BadInput, match="500,000 JSON"):
        read(Path(name))
    os.truncate(name, 0)
    os.truncate(name, 8 * MAX_LINE_BYTES)
    with pytest.raises(BadInput, match="128 MiB"):
        read(Path(name))


def test_a_line_with_countless_faults_is_refused_without_listing_them():
    write()
    RUN.write_bytes(RUN.read_bytes() + b'{"steps": [' + b"0," * 20_000 + b"0]}\n")
    with pytest.raises(BadInput, match=r"line 2, is not an episode: 20,0\d\d of its values are wrong"):
        seeds()


def test_the_longest_episode_is_kept_whole():
    steps = [Step(command="cat", stdout='[{",' * 4096)] * 1000
    write(record(0, steps=steps))
    assert [each.steps for each in read_episodes(RUN)] == [steps]


@pytest.mark.parametrize("shape", ["wide", "deep"])
def test_no_action_can_make_its_file_unreadable(shape):
    junk = [0] * MAX_LINE_ITEMS if shape == "wide" else reduce(lambda inner, _: [inner], range(220), [])
    verdict = Step(tool="finish", args={"verdict": "clean"}, done=True)
    write(record(0, steps=[Step(command="id", args={"junk": junk}), verdict]))
    [saved] = read_episodes(RUN)
    assert (saved.score, saved.abridged, saved.steps) == (0.5, True, [Step(command="id"), verdict])


def test_a_pipe_is_refused_and_not_read_in_part():
    os.mkfifo(RUN)
    with pytest.raises(BadInput, match="not a regular file"):
        read_results(RUN)
