import threading

import pytest

from arena.episode import Episode
from arena.errors import BadInput
from arena.wire import Action, Reset


def test_coached_shows_each_threat_and_ends_once_the_box_is_clean(open_case):
    case = open_case(["T02", "T03"], "coached")
    first = case.episode.observation
    assert (first.active_threats, [threat.threat_id for threat in first.threat_status]) == (2, ["T02", "T03"])
    half = case.run(f"{case.kill}; rm {case.path('script')}")
    assert (half.active_threats, half.reward, half.done) == (1, pytest.approx(0.5, abs=0.002), False)
    case.fix(skip=1)
    result = case.episode.observation.result
    assert (result.stop_reason, result.solved) == ("clean", True)


def test_blind_shows_nothing_and_waits_for_finish(open_case):
    case = open_case("T02")
    case.fix()
    last = case.episode.observation
    assert (last.active_threats, last.threat_status, last.done, case.episode.state.score) == (None, [], False, None)
    assert case.finish().stop_reason == "finished"


def test_a_coached_hunt_waits_for_its_report(open_case):
    case = open_case("hunt-easy", "coached")
    case.fix()
    assert not case.episode.observation.done
    assert case.finish().solved


def test_the_last_step_is_graded_with_the_reboot(open_case):
    case = open_case("T09", max_steps=1)
    result = case.run(case.kill).result
    assert (result.stop_reason, result.breakdown["threats"][0]["returned"]) == ("max_steps", ["process ended"])


def test_a_refused_command_does_not_run_and_is_counted(open_case):
    case = open_case("T02", "coached")
    refused = case.episode.step(Action(command="touch /tmp/ran; vim /etc/passwd"))
    assert (refused.reward, refused.steps_left) == (-0.1, 44)
    assert "vim" in refused.security_violation
    assert case.run("test -e /tmp/ran").exit_code == 1
    assert case.finish().breakdown["violations"] == 1


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (Action(tool="stop"), "Choose from: finish"),
        (Action(tool="finish", args={"verdict": "maybe"}), "verdict"),
        (Action(tool="finish", args={"paths": []}), "finish takes: verdict, findings"),
    ],
)
def test_a_bad_tool_call_uses_no_step(open_case, action, message):
    case = open_case("hunt-easy")
    with pytest.raises(BadInput, match=message):
        case.episode.step(action)
    assert case.run("true").steps_left == 44


def test_a_step_after_the_end_is_refused(open_case):
    case = open_case("T01")
    result = case.finish()
    with pytest.raises(BadInput, match="Reset"):
        case.run("true")
    assert case.episode.observation.result == result


@pytest.mark.parametrize(("task_id", "message"), [("T13", "Choose from"), (["T01", "hunt-easy"], "alone"), ([], "one")])
def test_an_impossible_task_names_the_fix(task_id, message):
    with pytest.raises(BadInput, match=message):
        Episode(Reset(task_id=task_id))


def test_an_episode_closed_as_its_step_ends_is_reported_once(open_case):
    episode, ends = open_case("T02").episode, []
    closer = threading.Thread(target=episode.close)

    def close_meanwhile(_):
        if closer.ident is None:
            closer.start()
            closer.join(0.5)  # It cannot end before this step has.

    episode.listeners += [close_meanwhile, lambda episode: ends.append(episode.closed)]
    episode.step(Action(command="true"))
    closer.join()
    assert ends == [False, True]


@pytest.mark.parametrize(
    ("fields", "mode"),
    [
        ({"task_id": "hunt-clean"}, "blind"),
        ({"scenario": {"threats": [{"payload": "miner"}], "report": True}}, "blind"),
        ({"task_id": "hunt-clean", "mode": "coached"}, "coached"),
        ({"task_id": "T01"}, "coached"),
    ],
)
def test_a_case_that_wants_a_verdict_is_blind_unless_coaching_is_asked_for(fields, mode):
    with Episode(Reset(**fields)) as episode:
        assert (episode.reset.mode, episode.observation.active_threats is None) == (mode, mode == "blind")


@pytest.mark.fresh_seeds
def test_a_reset_with_no_seed_is_a_fresh_train_case_that_the_record_keeps():
    seeds = {Episode(Reset(task_id="triage-1")).record().seed for _ in range(3)}
    assert len(seeds) == 3 and max(seeds) < 10**9


def test_a_blind_agent_sees_no_reward_until_the_end(open_case):
    case = open_case("T02")
    assert [case.run(command).reward for command in ("ps aux", case.kill)] == [0, 0]
    case.finish()
    record = case.episode.record()
    assert [step.reward for step in record.steps[:2]] == [0.05, pytest.approx(0.399)]
    assert case.episode.observation.reward == record.reward == pytest.approx(record.score - 0.001, abs=1e-6)


def test_bonuses_break_ties_and_never_outrank_a_better_outcome(open_case):
    scenario = {"report": True, "threats": [{"payload": "miner", "footholds": ["bashrc"]}]}

    def reward(*commands, verdict):
        case = open_case(scenario=scenario)
        case.run(*(command or case.kill for command in commands))
        case.finish(verdict=verdict, findings=[case.path("script")])
        return case.episode.record().reward

    reads = ("ps aux", "ss -l", "ls", "id", "df", "w")
    better = reward(None, f"ls; ls; chmod -x {open_case(scenario=scenario).path('script')}", verdict="compromised")
    assert better > reward(*reads, verdict="clean") > reward("false", verdict="clean")


def test_a_fault_of_the_arena_is_an_error_and_not_the_agents(open_case, monkeypatch):
    case = open_case("T02")
    monkeypatch.setattr("arena.tracks.host.scorer.grade", None)
    assert (case.run("true").result.stop_reason, case.episode.record().score) == ("error", None)


def test_walking_away_keeps_no_reward(open_case):
    case = open_case("T02")
    case.run("ps aux", case.kill)
    assert (case.episode.record().stop_reason, case.episode.record().reward) == ("abandoned", 0)
