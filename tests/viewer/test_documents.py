import codecs
import json
import os
from pathlib import Path

import pytest

from arena.errors import BadInput
from arena.runs.plan import suite_plan
from arena.viewer.documents import encode, find_document
from arena.viewer.library import Library
from tests.viewer.samples import episode, save, save_theirs, their_task

QUICK = suite_plan("quick")


def document(*name, library=None):
    return json.loads(encode(find_document(library or Library([Path("runs")]), list(name))))


def ranks():
    return [{run["name"]: run["rank"] for run in league["runs"]} for league in document("index")["leagues"]]


def on_quick(solves, count=10):
    return [episode(reset.task_id, reset.seed, at < solves) for at, reset in enumerate(QUICK)][:count]


@pytest.mark.parametrize("solved", [(True, False), (False, True)])
def test_the_demo_opens_on_the_last_round_whatever_it_scored(solved):
    save("base.jsonl", [episode(solved=False)], "small", agent="hf", policy="base")
    for day, is_solved in enumerate(solved, 1):
        trained = {"agent": "hf", "policy": "sft+rft", "base_model": "small", "started": f"2027-01-0{day}T09:00Z"}
        save(f"rft-{day}.jsonl", [episode(solved=is_solved)], f"rft-{day}", **trained)
    assert [name.partition(".")[0] for name in document("usual pair")] == ["base", "rft-2"]


def test_a_suite_ranks_whole_runs_and_lists_partial_ones_last():
    for name, records in {"a": on_quick(2), "b": on_quick(7), "c": on_quick(2), "part": on_quick(4, 4)}.items():
        save(f"{name}.jsonl", records, suite=QUICK.suite)
    [league] = document("index")["leagues"]
    found = [(run["agent"], run["rank"], run["coverage"]) for run in league["runs"]]
    assert found == [("b", 1, 1), ("a", 2, 1), ("c", 2, 1), ("part", None, 0.4)]
    assert league["runs"][0]["headline"]["solved"]["same_tasks"] == pytest.approx([0.3475, 0.9333], abs=0.01)


@pytest.mark.parametrize(
    "other",
    [
        {"mode": "coached"},
        {"max_steps": 10},
        {"clock": "realtime"},
        {"generators": "2"},
        {"records": [episode(seed=1)]},
        {"records": [episode(), episode("T03")]},
        {"records": [episode(scenario={"threats": []})]},
        {"records": on_quick(1), "suite": QUICK.suite},
    ],
)
def test_runs_on_unlike_terms_are_not_ranked_together(other):
    save("a.jsonl", [episode()])
    save("b.jsonl", [episode(solved=False)])
    save("c.jsonl", **{"records": [episode()]} | other)
    assert sorted(ranks(), key=min) == [{"a.jsonl": 1, "b.jsonl": 2}, {"c.jsonl": None}]


def test_an_error_lowers_coverage_and_can_still_be_opened():
    save("a.jsonl", [episode(), episode(seed=1, solved=False, score=None, stop_reason="error", error="no answer")])
    [run] = document("index")["leagues"][0]["runs"]
    assert (run["rank"], run["coverage"], run["means"]["solved"]) == (None, 0.5, 1)
    assert document("transcript", "a.jsonl", "T02", "1")["error"] == "no answer"


@pytest.mark.parametrize("added_by_an_editor", [b"", b"\n", b"\r\n\r\n"])
def test_a_damaged_file_is_named_and_a_cut_off_one_keeps_its_whole_episodes(added_by_an_editor):
    cut, broken = (save(name, [episode(seed=seed) for seed in range(3)]) for name in ("cut.jsonl", "broken.jsonl"))
    cut.write_bytes(cut.read_bytes()[:-40] + added_by_an_editor)
    broken.write_text(broken.read_text().replace('"seed":1', '"seed":'))
    Path("runs/empty.json").touch()
    Path(os.fsdecode(b"runs/\xff.jsonl")).write_bytes(b"\x00\xff")
    os.mkfifo("runs/pipe.jsonl")
    skipped = document("index")["skipped"]
    assert [reason.split()[0] for reason in skipped] == ["broken.jsonl,", "empty.json", r"\udcff.jsonl"]
    assert "line 3" in skipped[0]
    assert [each["seed"] for each in document("episodes", "cut.jsonl")] == ["0", "1"]


def test_transcripts_are_found_in_a_file_saved_on_windows():
    path = save("a.jsonl", [episode(seed=seed, briefing=f"é{seed}") for seed in (0, 2**63 - 1)])
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert document("transcript", "a.jsonl", "T02", str(2**63 - 1))["briefing"] == f"é{2**63 - 1}"


def test_a_growing_file_is_read_again():
    library = Library([save("a.jsonl", [episode()]), Path("runs"), Path("absent")])
    assert len(document("episodes", "a.jsonl", library=library)) == 1
    save("a.jsonl", [episode(), episode(seed=1)])
    assert len(document("episodes", "a.jsonl", library=library)) == 2


def test_namesakes_are_told_apart_and_no_other_path_can_be_asked_for():
    library = Library([save(f"{folder}/a.jsonl", [episode()]).resolve() for folder in ("one", "two")])
    assert list(library.contents().runs) == ["one/a.jsonl", "two/a.jsonl"]
    with pytest.raises(BadInput, match="no run called"):
        document("episodes", str(save("secret.jsonl", [])), library=library)


def test_steps_to_solve_and_techniques_count_every_scored_episode():
    slow = episode(seed=1, steps=episode().steps * 2)
    save("a.jsonl", [episode(), slow, episode(seed=2, solved=False), episode(seed=3, solved=False)])
    assert document("index")["leagues"][0]["runs"][0]["solved_within"] == [0, 0, 0.25, 0.25, 0.5]
    assert document("techniques", "a.jsonl")["T1496"]["removed"] == 0.5


def test_agentrologys_runs_stand_apart():
    save("ours.jsonl", [episode(mode="coached")], mode="coached", max_steps=25)
    save_theirs("theirs.json", their_task(score=1.5))
    ours, theirs = document("index")["leagues"]
    assert ["Agentrology" in league["runs"][0]["policy"] for league in (ours, theirs)] == [False, True]
    assert theirs["runs"][0]["means"]["score"] == 1.5
    assert "cannot be compared" in document("comparison", "ours.jsonl", "theirs.json")["refused"]
    steps = document("transcript", "theirs.json", "T02", "0")["steps"]
    found = [(step["command"], step["stdout"], step["security_violation"]) for step in steps]
    assert found == [("ps", "PID", ""), ("kill 17", "", "Not the server.")]


def test_agentrologys_repeats_failures_and_single_task_files_are_read():
    failed = their_task("T03", stop_reason="Terminating due to consistent error in LLM API calls. Occurred 3 times.")
    save_theirs("all.json", their_task(), their_task(success=True), failed)
    Path("runs/one.JSON").write_bytes(codecs.BOM_UTF8 + json.dumps(their_task()).encode())
    found = [(each["task"], each["seed"], each["stop_reason"]) for each in document("episodes", "all.json")]
    assert found == [("T02", "0", "max_steps"), ("T02", "1", "clean"), ("T03", "0", "error")]
    assert len(document("episodes", "one.JSON")) == 1


def test_each_kind_of_unusable_file_costs_only_itself():
    good = save("good.jsonl", [episode()])
    save("huge.jsonl", [episode(prompt_tokens=10**400)])
    save_theirs("huge.json", their_task(score=1e308), their_task(score=1e308))
    Path("runs/joined.jsonl").write_text(good.read_text() + episode(seed=1, max_steps=500).model_dump_json())
    Path("runs/link.jsonl").symlink_to("absent")
    Path("runs/torn.jsonl").write_text(f"{good.read_text()[:-40]}\n{episode(seed=1).model_dump_json()}\n")
    causes = ["huge.json: a figure", "huge.jsonl: a figure", "another max_steps", "read link.jsonl", "line 2"]
    assert all(cause in reason for cause, reason in zip(causes, document("index")["skipped"], strict=True))
    assert ranks() == [{"good.jsonl": None}]


def test_a_league_says_when_its_runs_used_different_images():
    old = save("old.jsonl", [episode()])
    assert "mixed" not in document("index")["leagues"][0]["terms"]
    Path("runs/new.jsonl").write_text(old.read_text().replace('"versions":{', '"versions":{"image":"2",'))
    assert "mixed image versions" in document("index")["leagues"][0]["terms"]


def test_no_two_leagues_have_one_title_and_a_lone_run_has_no_rank():
    for name, seed in {"a": 0, "b": 0, "c": 1, "d": 1}.items():
        save(f"{name}.jsonl", [episode(seed=seed)])
    save("alone.jsonl", on_quick(3), suite=QUICK.suite)
    alone, *others = document("index")["leagues"]
    assert [league["title"] for league in others] == [f"1 episode of T02, as in {name}.jsonl" for name in "ac"]
    assert alone["runs"][0]["rank"] is None


def test_a_comparison_draws_only_the_cases_that_both_runs_met():
    save("a.jsonl", [episode(), episode(seed=1, solved=False), episode(seed=2, solved=False, scenario={"a": 1})])
    save("b.jsonl", [episode(solved=False), episode(seed=2, scenario={"b": 1})])
    found = document("comparison", "a.jsonl", "b.jsonl")
    assert found["solved_within"] == [[0, 0, 1], [0, 0, 0]]
    assert [case.split()[0] for case in found["left_out"]] == ["1", "2"]


def test_two_scenarios_of_one_name_each_have_a_transcript():
    save("a.jsonl", [episode(scenario={"a": number}, briefing=str(number)) for number in range(2)])
    listed = document("episodes", "a.jsonl")
    assert [document("transcript", "a.jsonl", "T02", "0", each["variant"])["briefing"] for each in listed] == ["0", "1"]
