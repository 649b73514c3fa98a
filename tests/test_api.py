import subprocess
import sys
from importlib.metadata import version

import pytest

import arena
from arena.errors import SetupError
from tests.cli.programs import ARENA, call
from tests.docs.blocks import blocks


def loaded_by(code):
    program = f"import sys; {code}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_the_public_names_are_imported_only_when_used():
    assert [name for name in loaded_by("import arena") if name.startswith("arena.")] == []
    loaded = loaded_by("from arena import Action, Agent, Observation, Reset, Turn")
    assert [name for name in loaded if name.startswith(("threats", "grader"))] == []
    assert [getattr(arena, name).__name__ for name in arena.__all__] == arena.__all__
    assert not hasattr(arena, "Nothing")


def test_the_version_is_shown():
    assert call(ARENA, "--version").stdout == f"threat-arena {version('threat-arena')}\n"


def test_the_back_end_is_an_argument_and_the_variable_its_default(monkeypatch):
    monkeypatch.setenv("ARENA_BACKEND", "docker")
    monkeypatch.setenv("ARENA_RUNTIME", "")
    with arena.Episode(arena.Reset(), backend="namespace") as episode:
        assert episode.step(arena.Action(command="id -u")).stdout == "0\n"
    program = "import arena; arena.Episode(arena.Reset())"
    monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent/no-engine.sock")
    assert SetupError.__name__ in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


@pytest.mark.fresh_seeds
def test_a_reset_with_no_seed_draws_a_train_seed_and_keeps_it():
    resets = [arena.Reset(task_id="triage-1") for _ in range(3)]
    assert len({reset.seed for reset in resets}) == 3 and all(reset.seed < 10**9 for reset in resets)
    with arena.Episode(resets[0]) as episode:
        assert episode.record().seed == resets[0].seed


@pytest.mark.parametrize("code", blocks("docs/training.md", "python"), ids=["split", "group", "branches"])
def test_the_trainers_blocks_of_the_manual(code, capsys):
    """tests/docs leaves that page out, since its commands need an extra. These do not."""
    exec(code, {"__name__": "__main__"})
    assert len(capsys.readouterr().out.splitlines()) == (8 if "fork" in code else 1)
