import json
from pathlib import Path

import pytest

from arena import Episode, Reset, read_episodes, read_scenario
from arena.curriculum.stats import read_stats
from arena.reports import read_results, summarise
from arena.runs.replay import replay_episode
from arena.training.export import Export
from tests.cli.programs import ARENA, call
from tests.docs.blocks import ROOT

REPORTS = json.loads((Path(__file__).with_name("files") / "reports.json").read_text())  # By that version too.
# The tracks whose versions have been raised since, by their files.
OLDER_CASES = {
    "soc": "soc",
    "supply-chain": "supply-chain",
    "curriculum": "curriculum",
    "host": "host",
    "scenario": "host",
}
OLDER_CASES |= {"self-play": "self-play"}
BUILT_IN_RUNS = [f"{agent}{suite}.jsonl" for agent in ("oracle", "playbook", "idle") for suite in ("", "-quick")]


def holds(now, saved):
    if isinstance(saved, dict):
        return all(holds(now[name], value) for name, value in saved.items())
    if isinstance(saved, list):
        return len(now) == len(saved) and all(map(holds, now, saved))
    return now == saved


@pytest.mark.parametrize("name", REPORTS)
def test_a_run_file_opens_whole(name):
    path = Path(f"saved/{name}.jsonl")
    records = list(read_episodes(path))
    lines = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    assert holds([record.model_dump(mode="json") for record in records], lines)
    summary = summarise(read_results(path))
    means = {measure: found.mean for measure, found in summary.overall.items()}
    found = {
        "scored": summary.scored,
        "means": means,
        "levels": list(summary.by_level),
        "classes": list(summary.classes),
    }
    assert holds(found, REPORTS[name])
    conversations = [json.loads(line) for line in Export(0, native_tools=True, unsolved=True).lines([path])]
    assert conversations and all(each["tools"] for each in conversations)


@pytest.mark.parametrize("name", sorted(REPORTS.keys() - OLDER_CASES.keys()))
def test_its_episodes_replay_with_the_tools_that_they_had(name):
    for record in read_episodes(f"saved/{name}.jsonl"):
        result = replay_episode(record)
        del result.breakdown["shaping"]  # That version did not record it.
        assert (result.score, result.breakdown) == (record.score, record.breakdown)
        with Episode(record.defence) as episode:
            assert (record.tools, record.shell) == (episode.observation.tools, episode.observation.shell)


@pytest.mark.parametrize("name", OLDER_CASES)
def test_a_replay_of_older_cases_is_refused(name):
    said = " ".join(call(ARENA, "replay", f"saved/{name}.jsonl", status=2).stderr.split())
    assert f"for the {OLDER_CASES[name]} track" in said and "Replay it with the arena that made it (0.1.0)" in said


@pytest.mark.parametrize("name", BUILT_IN_RUNS)
def test_the_saved_runs_of_the_built_in_agents_replay(name):
    record = list(read_episodes(ROOT / "benchmarks" / name))[3]
    assert replay_episode(record).score == record.score


def test_a_scenario_and_a_part_still_play(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()))
    call(
        ARENA,
        "run",
        "--agent",
        "oracle",
        "--task-ids",
        "with-part.yaml",
        "my.yaml",
        "--seeds",
        "1",
        "--out",
        "new.jsonl",
    )
    assert [record.solved for record in read_episodes("new.jsonl")] == [True, True]
    first = json.loads(Path("saved/scenario.jsonl").read_text().splitlines()[1])
    assert read_scenario("my.yaml") == first["scenario"]


def test_a_curriculum_opens_whole_and_goes_on():
    [saved] = json.loads(Path("mine.json").read_text())
    del saved["possible_techniques"]  # It counts today's catalogue, and is not stored.
    assert read_stats("mine").model_dump(exclude={"possible_techniques"}) == saved
    with Episode(Reset(task_id="evolved", curriculum="mine", agent="novice", seed=9)) as episode:
        episode.settle()
    assert [agent.episodes for agent in read_stats("mine").agents] == [saved["agents"][0]["episodes"] + 1]
