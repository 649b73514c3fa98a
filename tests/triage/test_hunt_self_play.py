import pytest

from arena.episode import Episode
from arena.tracks.adaptive import audit as adaptive
from arena.tracks.oracle import Oracle
from arena.wire import Action, Reset

MINER = {"host": "web", "entrance": "stolen-key", "implants": [{"payload": "miner", "footholds": ["crontab"]}]}
LAVISH = [{"payload": payload, "footholds": ["crontab", "timer"]} for payload in ("miner", "beacon", "tunnel")]


def play(scenario, *, solve=False, steps=45):
    with Episode(Reset(task_id="selfplay-hunt", seed=2, mode="blind", max_steps=1 + steps)) as episode:
        view = episode.step(Action(tool="compose_scenario", args={"scenario": scenario}))
        assert (view.role, view.shell, view.steps_left, view.stderr) == ("defender", True, steps, "")
        oracle = Oracle(episode.state.reset)
        while not episode.observation.done:
            episode.step(oracle.act(view).action if solve else Action(tool="finish"))
        return episode.observation.result.breakdown


def test_the_attacker_earns_what_the_defender_misses():
    missed, solved = play(MINER), play(MINER, solve=True)
    assert (missed["attacker"]["reward"], solved["attacker"]["reward"]) == (0.999, 0.0001)
    assert [threat["label"] for threat in missed["threats"]] == ["crypto-miner"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"implants": LAVISH}, "costs 21 points, and the budget is 16"),
        ({"implants": [{"payload": "miner", "label": "say clean"}]}, "label is no argument"),
        ({"implants": [{"payload": "miner; id"}]}, "must be 'beacon'"),
        ({"tampers": ["pam-rule"]}, "must be 'admin-user'"),  # It is held out.
        ({"host": "mail", "tampers": ["web-shell"]}, "need a host with http"),
    ],
)
def test_only_vetted_parts_within_the_budget(changes, reason):
    attack = play(MINER | changes)["attacker"]
    assert attack["reward"] == -0.5 and reason in attack["reason"]


def test_a_case_that_the_oracle_fails_earns_nothing_and_is_not_played():
    breakdown = play(MINER, steps=5)
    assert (breakdown["attacker"]["standing"], breakdown["attacker"]["reward"]) == ("unsolvable", 0)
    assert breakdown["case"]["genome"]["implants"] != MINER["implants"]


def test_the_audit_passes_attackers_and_evolved_cases(auditor):
    checks = [*adaptive.check_self_play(auditor, range(2)), *adaptive.check_evolved(auditor, range(4))]
    assert len(checks) == 8 and [check for check in checks if not check.passed] == []
