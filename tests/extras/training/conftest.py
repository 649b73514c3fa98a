import pytest

from tests.extras.training.support import arena
from tests.llm.provider import no_real_settings, provider

__all__ = ["no_real_settings", "provider"]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    import torch

    from tests.extras.training.tiny import make_tiny_model

    torch.set_num_threads(1)  # Other tests have the other cores.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cpu, "get_capabilities", dict)  # float32 on every CPU, so that sums can be compared.
        yield make_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def triage_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    cases = ["--task-ids", "triage-1", "--seeds", "0-39"]
    # One at a time, since their order changes what a tiny model learns.
    arena("run", "--agent", "oracle", *cases, "--jobs", 1, "--out", folder / "run.jsonl")
    arena("export", folder / "run.jsonl", "--out", folder / "data.jsonl")
    return folder / "data.jsonl"


@pytest.fixture(scope="session")
def warmed(tiny, triage_data, tmp_path_factory):
    """It has learnt the format, and guesses the answer."""
    folder = tmp_path_factory.mktemp("warmed") / "sft"
    settings = ["--steps", 60, "--learning-rate", 0.01, "--save-every", 30, "--max-tokens", 16]
    arena("train", "sft", triage_data, "--model", tiny, "--out", folder, *settings)
    return folder
