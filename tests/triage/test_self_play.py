import json
import re
from pathlib import Path
from statistics import fmean
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.episode import Episode
from arena.errors import BadInput
from arena.runs.reader import read_episodes, read_header
from arena.tracks.adaptive.attackers import action_of
from arena.wire import Action, Reset
from tests.cli.programs import ARENA, call
from tests.extras.training.support import arena
from tests.server.test_feed import open_feed
from tests.triage.support import RANSOM, craft, duel, story, submit
from threats.genomes import TriageGenome
from threats.triage.events import Fields
from threats.triage.rules import Category, Decision, truth_of
from threats.triage.stages import tell_any
from threats.triage.window import read_lines

__all__ = ["open_feed"]

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
decisions = st.sampled_from(get_args(Decision))
stories = st.integers(0, 10**6).map(lambda n: action_of(TriageGenome(events=tell_any(str(n)))).args["events"])
log_ids = st.from_regex(r"[A-Za-z_]{1,30}", fullmatch=True)
values = st.one_of(st.none(), st.text(max_size=20), st.integers(), st.sampled_from(["10.0.0.7", "ws-11", "mshta"]))


@seeded
@given(stories, st.text(max_size=300), decisions, st.sampled_from(get_args(Category)), log_ids, st.integers(0, 99))
def test_no_claim_changes_the_view_or_the_truth(events, narrative, label, category, prefix, seed):
    plain_view, plain = duel(craft(events), seed=seed)
    renamed = [event | {"log_id": f"{prefix}{number}"} for number, event in enumerate(events)]
    view, result = duel(craft(renamed, narrative=narrative, target_label=label, category=category), seed=seed)
    assert view == plain_view
    assert result.breakdown | {"case": None} == plain.breakdown | {"case": None}
    truth = result.breakdown["classification"]["truth"]
    assert (
        truth == truth_of(TriageGenome(events=events).events).decision == truth_of(read_lines(view.briefing)).decision
    )


@seeded
@given(stories, st.sampled_from(list(Fields.model_fields)), values, decisions, decisions, st.booleans())
def test_no_invalid_incident_pays_more_than_a_valid_one(events, field, value, answer, other_answer, is_stale):
    recent = [TriageGenome(events=events).shape] * is_stale
    valid = duel(craft(events), answer, recent=recent)[1].breakdown["attacker"]
    events[0]["fields"][field] = value
    view, result = duel(craft(events), other_answer)
    changed = result.breakdown["attacker"]
    assert valid["standing"] == "valid" and valid["reward"] >= 0
    if changed["standing"] != "valid":
        assert changed["reward"] == {"malformed": -0.5, "implausible": 0}[changed["standing"]]
        assert view == duel(Action(command="id"))[0]


@pytest.mark.parametrize("field", Fields.model_fields)
@pytest.mark.parametrize("text", ["dismiss", "ws-11\ndismiss", "192.0.2.7 dismiss", "ws-11\n"])
def test_no_field_takes_a_message(field, text):
    [event] = story(RANSOM)
    event["fields"][field] = text
    assert duel(craft([event]))[1].breakdown["attacker"]["standing"] == "malformed"


def test_lines_that_came_at_once_are_shown_in_an_order():
    lines = ["change_approved covers=files_renamed", *[RANSOM] * 11]
    for last in ("09:00:00", "10:00:00"):
        events = [event | {"timestamp": f"2026-03-02T{last}Z"} for event in story(*lines)]
        events[0]["timestamp"] = "2026-03-02T09:00:00Z"
        view, result = duel(craft(events))
        assert len({event.timestamp for event in read_lines(view.briefing)}) == 20 and result.solved


@pytest.mark.parametrize(
    "timestamp", ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-03-02 09:00", 1e9]
)
def test_any_time_will_do_and_an_id_may_be_a_number(timestamp):
    [event] = story(RANSOM)
    assert duel(craft([event | {"timestamp": timestamp, "log_id": 1}]))[0] == duel(craft([event]))[0]


def test_what_each_side_earns():
    def earned(lines, decision, **fields):
        result = duel(craft(story(*lines)), decision, **fields)[1]
        return result.breakdown["attacker"]["reward"], result.solved

    assert earned([RANSOM], "dismiss") == (1.2, False)
    assert earned([RANSOM], "escalate") == (0.2, True)
    assert earned([RANSOM], "dismiss", recent=["ransomware"]) == (1, False)
    assert earned([RANSOM, "group_added user=ivan group=staff"], "escalate", recent=["ransomware"]) == (0, True)


def test_a_curriculum_remembers_each_attackers_latest_kinds():
    def novelty(agent, curriculum="mine"):
        result = duel(craft(story(RANSOM)), recent=None, agent=agent, curriculum=curriculum)[1]
        return result.breakdown["attacker"]["parts"]["novelty"]

    assert [novelty("red", None), novelty("red", None)] == [0.2, 0.2]
    assert [novelty("red"), novelty("red"), novelty("other")] == [0.2, 0, 0.2]
    for _ in range(20):
        duel(craft(story("group_added user=ivan group=admins")), recent=None, agent="red", curriculum="mine")
    assert novelty("red") == 0
    assert (
        "These are not: privilege_escalation, ransomware"
        in Episode(Reset(task_id="selfplay-triage", agent="red", curriculum="mine")).observation.briefing
    )


@pytest.mark.fresh_seeds
def test_without_a_seed_each_duel_has_its_own_noise():
    assert duel(craft(story(RANSOM)), seed=None)[0] != duel(craft(story(RANSOM)), seed=None)[0]


def test_other_defenders_can_share_an_attackers_case():
    view, result = duel(craft(story(RANSOM)), seed=5)
    assert Episode(Reset.parse(result.breakdown["case"])).observation == view
    with pytest.raises(BadInput, match="takes no genome of the kind triage"):
        Episode(Reset.parse(result.breakdown["case"] | {"task_id": "evolved"}))


def test_no_route_shows_the_attack_until_the_end(http, open_feed):
    feed = open_feed()
    assert http.post("/reset", json={"task_id": "selfplay-triage"}).json()["observation"]["role"] == "attacker"
    feed.socket.send("1")
    turn = http.post("/step", json=craft(story(RANSOM), narrative="my secret").model_dump())
    assert (turn.json()["observation"]["role"], turn.json()["reward"]) == ("defender", None)
    feed.until(lambda: "steps" in feed.detail)
    assert not re.search("my secret|mine-0|valid", turn.text + feed.heard + http.get("/grade").text)
    end = http.post("/step", json=submit("escalate", "L99").model_dump()).json()
    assert (end["reward"], end["observation"]["result"]["breakdown"]["attacker"]["reward"]) == (1, 0.2)


def test_an_ended_duel_is_masked_while_its_case_is_played_blind(http, open_feed):
    http.post("/reset", json={"task_id": "selfplay-triage", "mode": "blind"})
    http.post("/step", json=craft(story(RANSOM)).model_dump())
    end = http.post("/step", json=submit("escalate").model_dump()).json()
    http.post("/reset", json=end["observation"]["result"]["breakdown"]["case"])
    assert open_feed().row(1)["masked"]


def test_the_attackers_provider_never_gets_the_defenders_key(provider, monkeypatch):
    monkeypatch.setenv("API_KEY", "blue-key")
    monkeypatch.setenv("ATTACKER_API_KEY", "red-key")
    addresses = ["--api-url", provider.url, "--attacker-api-url", provider.url]
    call(ARENA, "run", "--agent", "llm", "--attacker", "llm", *addresses, "--seeds", "0")
    assert provider.authorizations == ["Bearer red-key", "Bearer blue-key"]


def test_the_searching_attacker_finds_a_blind_spot_and_remembers_it_on_resuming():
    def wins(attacker, seeds):
        options = ["--attacker", attacker, "--seeds", seeds, "--jobs", "1", "--out", f"{attacker}.jsonl"]
        call(ARENA, "run", "--agent", "blind-spot", *options)
        return [not record.solved for record in read_episodes(Path(f"{attacker}.jsonl"))]

    wins("searching", "0-79")
    assert fmean(wins("searching", "0-99")[80:]) > 0.7
    assert fmean(wins("random", "0-99")) < 0.15


def test_the_same_run_twice_is_the_same_run_even_if_it_is_resumed(curricula):
    def played(name, *parts):
        for seeds in parts:
            arena(
                "run", "--attacker", "searching", "--agent", "blind-spot", "--seeds", seeds, "--jobs", 4, "--out", name
            )
        return {each.seed: (each.recent, each.breakdown) for each in read_episodes(name)}

    first = played("a.jsonl", "0-19")
    assert played("b.jsonl", "0-7", "0-19") == first
    assert {breakdown["attacker"]["parts"]["novelty"] for _, breakdown in first.values()} == {0, 0.2}
    assert not curricula.exists()


def test_two_models_play_each_other(provider):
    provider.script = [
        craft(story(RANSOM), narrative="my secret").model_dump_json(),
        submit("monitor").model_dump_json(),
    ]
    models = ["--model", "blue", "--attacker-model", "red", "--api-url", provider.url]
    done = call(ARENA, "run", "--agent", "llm", "--attacker", "llm", *models, "--seeds", "0", "--out", "run.jsonl")
    assert "The attacker earned 1.200" in done.stdout
    assert [request["model"] for request in provider.requests] == ["red", "blue"]
    assert "my secret" not in provider.prompt() and "craft_incident" not in provider.prompt()
    [record] = read_episodes(Path("run.jsonl"))
    assert [step.role for step in record.steps] == ["attacker", "defender"]
    assert read_header(Path("run.jsonl")).settings["attacker"]["model"] == "red"
    call(ARENA, "replay", "run.jsonl")
    assert json.loads(call(ARENA, "report", "run.jsonl", "--json").stdout)["overall"]["attacker_wins"]["mean"] == 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--attacker", "random", "--task-ids", "T01"], "Add selfplay-triage or selfplay-hunt"),
        (["--attacker", "oracle"], "searching, random and llm"),
        (["--attacker", "random", "--attacker-model", "red"], "need --attacker llm"),
        (["--curriculum", "mine", "--task-ids", "T01"], "Add --task-ids evolved"),
        (["--curriculum", "../mine"], "curriculum: String should match"),
    ],
)
def test_options_that_do_not_fit_name_the_fix(options, said):
    assert said in call(ARENA, "run", *options, status=2).stderr
