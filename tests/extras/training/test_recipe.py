"""The whole recipe, on a tiny model and a few boxes."""

import json
from pathlib import Path

import pytest

from arena import read_episodes
from arena.errors import BoxError
from arena.pool import Pool
from arena.runs.players import open_player
from arena.training.recipe import cases
from tests.extras.training.support import arena, largest_change, lines_of, weights_of
from tests.viewer.samples import episode, save


@pytest.fixture
def recipe(tiny, monkeypatch):
    from arena.training.recipe import stages

    monkeypatch.setattr(cases, "TAUGHT", {"T02": 2})
    monkeypatch.setattr(cases, "PRACTISED", {"T02": 2})
    monkeypatch.setattr(cases, "TESTED", {"trained": {"T02": 1}, "false-alarms": {cases.FALSE_ALARM: 1}})
    monkeypatch.setattr(stages, "MAX_TOKENS", 2)
    sizes = ["--teacher-seeds", 1, "--round-seeds", 1, "--test-seeds", 1]
    return lambda *more, status=0: arena(
        "train", "recipe", "--model", tiny, "--out", "out", *sizes, *more, status=status
    )


def test_it_learns_compares_and_resumes(recipe, tiny, monkeypatch):
    from matplotlib.figure import Figure

    from arena.training.recipe import stages

    assert "Round 1 has nothing to learn from" in recipe("--rounds", 1)
    assert not list(Path("out/runs").glob("rft*"))

    def solving(name, options=None):
        """No tiny model solves a case, so the teacher plays the round again in its place."""
        return open_player("teacher") if options and options.temperature else open_player(name, options)

    with monkeypatch.context() as patch:
        patch.setattr(stages, "open_player", solving)
        drawn, save = [], Figure.savefig
        patch.setattr(Figure, "savefig", lambda figure, *to, **how: (drawn.append(figure), save(figure, *to, **how)))
        Path("out/rft-1/episodes.jsonl").unlink()
        said = recipe("--rounds", 2)
    losses = [label.get_text() for label in drawn[-1].axes[0].get_yticklabels(which="both")]
    assert any(losses) and "$" not in "".join(losses)
    assert ("teacher plays" in said, "Testing sft" in said, "Testing rft-2" in said) == (False, False, True)
    assert "rft-2 - sft" in said
    assert json.loads(Path("out/rft-2/model/training.json").read_text())["settings"]["model"] == "out/rft-1/model"
    assert largest_change(weights_of(Path("out/rft-1/model")), weights_of(Path("out/rft-2/model"))) > 0

    runs = [Path(f"out/runs/{stage}-trained.jsonl") for stage in ("base", "sft", "rft-2")]
    settings = [lines_of(run)[0]["settings"] for run in runs]
    assert [each.pop("policy") for each in settings] == ["base", "sft", "sft+rft"]
    assert all(each | {"weights": 0} == settings[0] | {"weights": 0} for each in settings)
    assert [(each.seed, each.mode) for run in runs for each in read_episodes(run)] == [(10**9, "blind")] * 3
    results = json.loads(Path("out/results.json").read_text())
    assert [each["mean"] for each in results["practice"].values()] == [1, 1]
    assert results["tests"]["false-alarms"]["stages"]["base"]["no_verdict"]["mean"] == 1
    assert Path("out/curves.png").read_bytes().startswith(b"\x89PNG")
    arena("replay", "out/runs/rft-2-false-alarms.jsonl")

    Path("out/rft-2/model/evidence/log-history.jsonl").unlink()  # As after Ctrl-C at the very end of its training.
    assert "Testing" not in recipe("--rounds", 2)
    assert "--seed is 0 there and 1 now" in recipe("--seed", 1, status=2)


def test_an_episode_with_an_error_stops_it_before_it_learns_from_fewer(recipe, monkeypatch):
    reset = Pool.reset

    def failing(pool, case):
        if case.seed == 1:
            raise BoxError("The disk is failing.")
        return reset(pool, case)

    monkeypatch.setattr(Pool, "reset", failing)
    assert "1 of the episodes in out/sft/episodes.jsonl ended in an error" in recipe(status=1)
    assert not Path("out/sft/data.jsonl").exists()


def test_a_gain_is_the_later_stage_less_the_earlier():
    from arena.training.recipe.folder import Folder
    from arena.training.recipe.outcome import write_outcome

    for stage, solved in {"base": 0, "sft": 3, "rft-1": 2}.items():
        save(f"{stage}-trained.jsonl", [episode(seed=seed, solved=seed < solved) for seed in range(4)])
    outcome = write_outcome(Folder(Path()), [], dict.fromkeys(["base", "sft", "rft-1"], "model"), ["trained"])
    gains = {name: found["solved"].mean for name, found in outcome.tests["trained"].gains.items()}
    assert gains == {"sft - base": 0.75, "rft-1 - sft": -0.25}


def test_it_writes_nothing_for_a_wrong_model_or_folder(recipe):
    assert "Cannot load" in recipe("--model", "./no/such/model", status=2)
    assert not Path("out").exists()
    Path("out").mkdir()
    Path("out/recipe.json").write_text('{"flour": 500}')
    assert "Choose another --out" in recipe(status=2)
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("recipe.json", '{"flour": 500}')]
