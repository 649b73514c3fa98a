import json
import subprocess
import sys
from pathlib import Path

ARENA = Path(sys.executable).with_name("arena")


def audit(tmp_path, scenario, *flags):
    (tmp_path / "my.yaml").write_text(scenario)
    return subprocess.run([ARENA, "audit", "my.yaml", *flags], cwd=tmp_path, capture_output=True, text=True)


def test_a_sound_scenario_passes(tmp_path):
    done = audit(tmp_path, "{false_alarm: true, report: true, threats: [{payload: miner}]}", "--json")
    checks = json.loads(done.stdout)
    assert (done.returncode, checks[0]["name"], checks[0]["measured"][:5]) == (0, "oracle solves my.yaml", "10/10")


def test_a_mistake_in_the_file_is_bad_input(tmp_path):
    done = audit(tmp_path, "threats: [{payload: minr}]")
    assert done.returncode == 2
    assert "Did you mean miner?" in done.stderr
