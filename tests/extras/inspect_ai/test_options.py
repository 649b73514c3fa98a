import re
import subprocess
import sys

import pytest

from arena.inspect_ai.tasks import BadOptions, defend
from tests.extras.inspect_ai.helpers import MODEL, inspect_here
from threats.suites import SUITES


def test_every_suite_is_a_dataset():
    assert defend().dataset.name == "quick"
    for name, suite in SUITES.items():
        assert len({sample.id for sample in defend(suite=name).dataset}) == suite.size


def test_options_come_as_inspect_parses_them():
    samples = defend(task_ids=["t04", "hunt-hard"], seeds=["0-1", 7], blind=True, max_steps=9).dataset
    assert {sample.id for sample in samples} == {
        f"{task}-{seed}" for task in ("T04", "hunt-hard") for seed in (0, 1, 7)
    }
    assert samples[0].metadata["reset"] == {"task_id": "T04", "seed": 0, "mode": "blind", "max_steps": 9}
    assert len(defend(seeds=0).dataset) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"suite": "huge"}, "no suite 'huge'. Choose from: quick"),
        ({"suite": "quick", "seeds": 0}, "fixes its tasks"),
        ({"max_steps": 5}, "fixes its tasks"),
        ({"blind": False}, "A suite is blind"),
        ({"task_ids": "T99"}, "no task 'T99'"),
        ({"seeds": -1}, "Bad seed '-1'"),
        ({"seeds": "0-999999999"}, "fewer seeds"),
        ({"seeds": 0, "blind": "maybe"}, "true or false"),
        ({"seeds": 0, "max_steps": "many"}, "whole number"),
        ({"seeds": 0, "max_steps": 0}, "max_steps"),
        ({"task_ids": "evolved"}, "arena run"),
        ({"task_ids": ["T01", "selfplay-hunt"]}, "arena run"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(BadOptions, match=message):
        defend(**options)


def test_the_command_line_shows_that_with_no_traceback(provider, capsys):
    inspect_here(provider, ["eval", "arena/defend", "--model", MODEL, "-T", "suite=huge"], status=1)
    assert "Error: There is no suite 'huge'" in capsys.readouterr().err


def test_only_inspects_public_names_are_imported(request):
    files = [*request.config.rootpath.glob("arena/**/*.py"), *request.path.parent.glob("*.py")]
    private = re.compile(r"^ *(from|import) inspect_ai\b.*[. ]_", re.MULTILINE)
    assert [file.name for file in files if private.search(file.read_text())] == []


def test_installed_from_a_wheel_the_task_has_the_same_name_and_loads_no_engine(tmp_path, request):
    """Inspect takes whatever lies under a folder called site-packages for a wheel."""
    (site := tmp_path / "site-packages").mkdir()
    (site / "arena").symlink_to(request.config.rootpath / "arena")
    code = (
        f"import sys; sys.path.insert(0, {str(site)!r})\n"
        "from arena.inspect_ai.tasks import defend\n"
        "from inspect_ai.util import registry_info\n"
        "print(registry_info(defend).name, *sorted(name for name in sys.modules if name.startswith('arena.')))"
    )
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert said.split() == ["arena/defend", "arena.errors", "arena.inspect_ai", "arena.inspect_ai.tasks"]
