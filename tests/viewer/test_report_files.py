from pathlib import Path

import pytest
from matplotlib.image import imread

from tests.cli.programs import ARENA, call
from tests.extras.training.support import arena
from tests.viewer.samples import episode, save, save_theirs, their_task


def test_plots_are_three_images_whatever_a_model_is_called():
    save("a.jsonl", [episode()], model="_$\\frac{$ 漢\x1b")
    save("b.jsonl", [episode(solved=False)])
    save_theirs("theirs.json", their_task())
    Path("runs/bad.jsonl").write_text("nonsense\n")
    done = call(ARENA, "report", "--plots", "figures")
    assert done.stderr.startswith("Skipped: bad.jsonl") and "Warning" not in done.stderr
    images = {path.name: imread(path) for path in Path("figures").iterdir()}
    assert set(images) == {"success-rate.png", "efficiency.png", "trajectory.png"}
    assert all(image.std() > 0.05 for image in images.values())


def test_a_slip_does_not_overwrite_a_run():
    first, second = save("a.jsonl", [episode()]), save("b.jsonl", [episode()])
    before = first.read_bytes()
    assert "report.html" in call(ARENA, "report", "--html", first, second, status=2).stderr
    assert first.read_bytes() == before


def test_the_terminal_reports_on_agentrologys_run_and_says_whose_it_is():
    printed = call(ARENA, "report", save_theirs("theirs.json", their_task(), their_task("T03", success=True))).stdout
    assert "their/model (model in Agentrology" in printed
    assert "50.0" in printed and "Collateral" not in printed


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["report", "runs", "--html", "index.html"], "index.html"),
        (["report", "runs", "--plots", "."], "trajectory.png"),
        (["evolve", "--plot", "runs.jsonl"], "runs.jsonl"),
    ],
)
def test_a_command_writes_over_its_own_file_and_no_other(command, name):
    save("a.jsonl", [episode()])
    Path(name).write_text("<!doctype html> mine")
    assert "left as it is" in arena(*command, status=2)
    assert {path.name for path in Path().iterdir()} == {"runs", name}
    assert Path(name).read_text() == "<!doctype html> mine"
    Path(name).unlink()
    arena(*command)
    arena(*command)
    if name.endswith("png"):
        assert "not a threat-arena curriculum figure" in arena("evolve", "--plot", name, status=2)


def test_looking_at_a_curriculum_changes_nothing(curricula):
    arena("evolve", "--show")
    assert not curricula.exists()
    arena("evolve", "mine", "--track", "soc")
    before = (curricula / "mine.sqlite").read_bytes()
    assert "generation 0" in arena("evolve", "mine", "--plot", "mine.png")
    assert (curricula / "mine.sqlite").read_bytes() == before


def test_runs_with_no_rival_share_one_table():
    for name, seed in {"a": 0, "b": 0, "served-1": 1, "served-2": 2}.items():
        save(f"{name}.jsonl", [episode(seed=seed)])
    ranked, lone = arena("report", "runs").split("Runs with no rival")
    assert ranked.count("Rank") == 1 and "served" not in ranked
    assert lone.count("Solved %") == 1 and "served-1" in lone and "served-2" in lone
