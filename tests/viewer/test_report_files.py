from pathlib import Path

from matplotlib.image import imread

from tests.cli.programs import ARENA, call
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
