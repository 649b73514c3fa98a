"""Whether one run's model was trained from another's. Only then are the two a before and an after."""

import json
from contextlib import suppress
from functools import lru_cache
from hashlib import file_digest
from itertools import permutations
from pathlib import Path
from typing import Literal

from arena.agents.hf.lineage import ADAPTER_FILE
from arena.agents.hf.player import ADAPTER_WEIGHTS
from arena.reports.policies import trainings_of
from arena.viewer.leagues import League
from arena.viewer.run import Run

Relation = Literal["trained", "unknown", "unrelated"]


def relation(before: Run, after: Run) -> Relation:
    """`unknown` if the second has had the first's trainings and more, but nothing says from which model."""
    earlier, later = trainings_of(before.header), trainings_of(after.header)
    if earlier is None or later is None or earlier == later or later[: len(earlier)] != earlier:
        return "unrelated"
    bases = {_base_of(before), _base_of(after)}
    return "unknown" if None in bases else "trained" if len(bases) == 1 else "unrelated"


def usual_pair(leagues: list[League]) -> tuple[Run, Run] | None:
    """The least and the most trained of one model, on the same cases."""

    def merit(pair: tuple[Run, Run]) -> tuple[bool, int]:
        earlier, later = (len(trainings_of(run.header) or ()) for run in pair)
        return relation(*pair) == "trained", later - earlier

    pairs = (pair for league in leagues for pair in permutations(league.ranks, 2) if relation(*pair) != "unrelated")
    return max(pairs, key=merit, default=None)


def _base_of(run: Run) -> str | None:
    return _trained_from(run.agent, str(run.header.settings.get("weights"))) if trainings_of(run.header) else run.agent


@lru_cache(maxsize=256)
def _trained_from(folder: str, digest: str) -> str | None:
    """A trained model's folder names its base. It counts only while it holds the weights that played the run."""
    settings, weights = Path(folder, ADAPTER_FILE), Path(folder, ADAPTER_WEIGHTS)
    with suppress(OSError, ValueError, KeyError, TypeError):
        if settings.is_file() and weights.is_file():
            with weights.open("rb") as file:
                if file_digest(file, "sha256").hexdigest() == digest:
                    return str(json.loads(settings.read_bytes())["base_model_name_or_path"])
    return None
