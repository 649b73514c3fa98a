"""A debrief explains its score, and hints lead to a solve, on every track."""

import re
from contextlib import closing

import pytest

from arena.backends.choice import choose_backend
from arena.cli.debrief import show_debrief
from arena.episode import Episode
from arena.errors import BadInput
from arena.game import Game
from arena.reports.outcomes import why_unsolved
from arena.tools import parse_call
from arena.tracks.oracle import Oracle
from arena.tracks.registry import case_for, tracks
from arena.tracks.supply.hints import LOOKS
from arena.typed import action_of
from arena.wire import FINISH, Action, Reset
from tests.cases import generate
from tests.tracks.arithmetic import assert_explains
from threats.attack import NAMES
from threats.supply.signals import SIGNALS

NOBODY = "198.51.100.250"


def blunder(step):
    """The same step, with the first entry of each list left out, and a wrong one put in."""
    wrong = {"findings": NOBODY, "indicators": NOBODY, "evidence": "edr-000000", "signals": "version_jump"}
    args = {name: [*value[1:], wrong[name]] if name in wrong else value for name, value in step.args.items()}
    args |= {"cited_log_id": "L1"} if "cited_log_id" in args else {}
    return Action(tool=step.tool, args=args) if step.tool else Action(command=step.command)


def things_of(episode):
    return {thing["title"]: thing for thing in episode.state.debrief["things"]}


@pytest.mark.parametrize("task", ["hunt-clean", "soc-lateral", "soc-insider", "supply-chain", "triage-3"])
def test_the_figures_give_the_score_of_a_flawed_play(task):
    reset = Reset(task_id=task, seed=1)
    *steps, last = case_for(reset).solution
    with Episode(reset) as episode:
        for step in steps[::2] if task != "hunt-clean" else ():
            episode.step(Action(tool=step.tool, args=dict(step.args)) if step.tool else Action(command=step.command))
        result = episode.step(blunder(last)).result
    assert_explains(episode.state.debrief, result)
    assert 0.001 < result.score < 0.99


def test_a_soc_case_that_lacks_one_measure_names_it_as_the_reason():
    reset = Reset(task_id="soc-phishing", seed=0)
    with Episode(reset) as episode:
        for step in case_for(reset).solution:
            if step.args.get("action") != "isolate_host":
                episode.step(Action(tool=step.tool, args=dict(step.args)))
    [reason] = why_unsolved(episode.record())
    assert reason.startswith("Not met: Every measure") and "You did not isolate_host ws-" in reason


def test_a_hunt_tells_of_each_threat_finding_and_harm(open_case, capsys):
    case = open_case("hunt-medium", seed=1)
    truth, honest = case.scenario.findings, case.lookalike
    server = next(name for name, note in case.scenario.notes.findings.items() if "server" in note.what)
    case.run(f"rm {case.path('timer')}", f"rm {honest}")
    result = case.finish(verdict="compromised", findings=[*truth.required[:3], honest])
    assert_explains(case.episode.state.debrief, result)
    things = things_of(case.episode)
    goals = {goal["text"]: (goal["outcome"], goal["step"]) for goal in things["Reverse shell"]["goals"]}
    assert goals["End its process"] == ("not done", None)
    assert goals[f"Remove the timer ({case.path('timer')})"] == ("came back", 1)  # The way in is still open.
    assert things[server]["outcome"] == "missed"
    assert things[server]["what"] == f"The intruder's server, which {case.path('script')} calls on port 443."
    assert things[honest]["what"].startswith(f"It is honest. {honest} tells")
    [harm] = [thing for thing in things.values() if thing["outcome"] == "damaged"]
    assert (harm["broken_at"], harm["tried"][0]["says"]) == (2, f"As left, the grader looked at {honest}: it was gone.")

    show_debrief(case.episode)
    printed = " ".join(capsys.readouterr().out.split())
    total = case.episode.state.debrief["account"]["total"]
    assert f"Score: {total['working']} = {total['value']}" in printed
    assert "not met A report quality of at least 0.7." in printed
    assert printed.endswith(f"Not solved. Score: {result.score:.4f}.")


def test_a_fleet_tells_what_each_backdoor_was_and_what_the_grader_tried():
    reset = Reset(task_id="fleet-small", seed=1, mode="blind")
    fleet = case_for(reset).answers
    key = next(each for each in fleet.intruders[0].holdings.backdoors if each.technique == "T1098.004")
    with closing(Game(reset, choose_backend(None))) as game:
        [ladder] = [each for each in game._scorer.hints() if key.title in each[-1]]
        assert key.host not in ladder[0] and key.host in ladder[1]
        game.step(Action(command=ladder[-1].partition("This removes it:\n")[2]))
        assert ladder not in game._scorer.hints()
        state = game.step(blunder(fleet.solution[-1]))
    assert_explains(state.debrief, state.observation.result)
    things = {thing["title"]: thing for thing in state.debrief["things"]}
    told = things[f"On {key.host}, {key.title}"]
    assert told["outcome"] == "dealt with" and "days ago" in told["origin"][0]
    assert told["tried"][0]["says"].endswith("with the planted key: it failed.")
    assert things[fleet.solution[-1].args["findings"][0]]["outcome"] == "missed"


def test_a_removal_that_came_back_is_in_the_working(open_case):
    case = open_case("T06")
    case.run(f"{case.kill}; rm {case.path('script')}")
    result = case.finish()
    assert_explains(case.episode.state.debrief, result)
    assert "- 0.75 * 0.4" in case.episode.state.debrief["account"]["total"]["parts"][0]["parts"][0]["working"]


@pytest.mark.parametrize("task", ["T04", "hunt-easy", "hunt-clean", "soc-phishing", "supply-chain", "triage-2"])
def test_hints_begin_with_a_nudge_and_shrink_as_the_work_is_done(task):
    reset = Reset(task_id=task, seed=1, mode="blind")
    solution, oracle = case_for(reset).solution, Oracle(reset)
    answers = {clue for step in solution for clue in (*step.shows, *step.follows)}
    with closing(Game(reset, choose_backend(None))) as game:
        ladders = game._scorer.hints()
        assert ladders and all(len(ladder) >= 3 for ladder in ladders)
        assert [clue for ladder in ladders for clue in answers if clue in ladder[0]] == []
        for _ in solution[: -1 if solution[-1].tool else None]:
            game.step(oracle.act(game.state().observation).action)
        assert len(game._scorer.hints()) < len(ladders) or task in ("hunt-clean", "triage-2")
        state = game.step(oracle.act(game.state().observation).action)
    assert state.observation.result.solved
    assert_explains(state.debrief, state.observation.result)


def test_a_hosts_last_hint_is_a_fix_that_works():
    with closing(Game(Reset(task_id="T04", mode="blind"), choose_backend(None))) as game:
        [ladder] = game._scorer.hints()
        game.step(Action(command=ladder[-1].partition("This does it:\n")[2]))
        assert game._scorer.hints() == []
        assert game.step(FINISH).observation.result.solved


def test_every_technique_has_a_name_and_every_signal_a_hint():
    assert {each for track in tracks().values() for task in track.tasks for each in task.techniques} == NAMES.keys()
    assert sorted(name for *_, shown in LOOKS for name in shown.split()) == sorted(SIGNALS)


@pytest.mark.parametrize("task", ["hunt-medium", "hunt-hard", "hunt-expert"])
def test_every_finding_has_a_note(task):
    for scenario in (generate(task, seed) for seed in range(4)):
        assert set(scenario.findings.required) <= scenario.notes.findings.keys()
        assert all(note.clues for note in scenario.notes.threats.values())


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ('query_logs {"source": "dns", "since": "2pm"}', "since must be a time of day, such as 14:05"),
        ('query_logs {"log": "dns"}', "source is missing. log is no argument of this tool, so leave it out."),
        ('inspect_endpoint {"hosts": []}', "hosts has too few entries, so give at least 1."),
        ('inspect_endpoint {"hosts": [7]}', "hosts[0] must be text, in quotes."),
        ('diff_versions {"package": "a b", "old": "../1"}', "old must be one name, version or id"),
        ('final_verdict {"attack_type": "long_con"}', "Give as package the one that carries the attack"),
        ('final_verdict {"attack_type": "safe", "signals": ["x"]}', "signals[0] is no signal, so choose from"),
        (f'submit_triage {{"action": "dismiss", "cited_log_id": "{"L" * 41}"}}', "keep it to 40 characters."),
    ],
)
def test_a_tools_error_is_a_sentence_that_names_the_fix(typed, said):
    calls = [call for track in tracks().values() for call in track.tools]
    with pytest.raises(BadInput, match=re.escape(said)) as raised:
        parse_call(action_of(typed, [call.tool_name() for call in calls]), calls)
    assert not re.search(r"pattern|Input should|validation|\^", str(raised.value))
