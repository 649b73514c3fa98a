"""The parts of a casework score as OpenEnv Rubrics, for trainers that log or reweight them."""

from typing import Any

from openenv.core.rubrics import Rubric

from arena.errors import BadInput
from arena.tracks.registry import task_of
from arena.wire import Reset, Result
from grader import supply, triage
from grader.grading import clamp_score
from grader.soc import rubric as soc
from threats.genomes import SELFPLAY_TRIAGE

PARTS = {"soc": tuple(soc.WEIGHTS), "supply-chain": supply.PARTS, "triage": triage.PARTS}


class PartRubric(Rubric):
    """What one part adds to the score. It is 0 until the episode has one."""

    def __init__(self, name: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.name = name

    def forward(self, action: Any, observation: Any) -> float:
        if (result := _scored(observation)) is None:
            return 0.0
        parts = result.breakdown["parts"]
        return float(parts[self.name]["earned"] / sum(part["possible"] for part in parts.values()))


class ScoreRubric(Rubric):
    """The score of a SOC, supply-chain or triage task, with a child for each part."""

    def __init__(self, task_id: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        found, task = task_of(Reset(task_id=task_id))
        track = "triage" if task.id == SELFPLAY_TRIAGE else found.name
        if track not in PARTS:
            raise BadInput(
                f"The score of {task_id} is no sum of fixed parts, so it has no rubric. Read its `breakdown`."
            )
        for name in PARTS[track]:
            setattr(self, name, PartRubric(name))

    def forward(self, action: Any, observation: Any) -> float:
        total = sum(part(action, observation) for part in self.children())
        return clamp_score(total) if _scored(observation) else 0.0


def _scored(observation: Any) -> Result | None:
    """OpenEnv's stock client gives observations as dicts."""
    result = observation["result"] if isinstance(observation, dict) else observation.result
    result = result and Result.model_validate(result)
    return result if result and result.score is not None else None
