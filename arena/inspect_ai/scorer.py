"""The arena's result as Inspect's score."""

from typing import cast

from inspect_ai.scorer import (
    Metric,
    MetricProtocol,
    SampleScore,
    Score,
    Scorer,
    Target,
    Value,
    mean,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState

from arena.errors import BoxError
from arena.inspect_ai.session import episode_of, settle


@metric
def task_stderr() -> Metric:
    """Clustered by task. For a lone task that would be zero, so there it is over the seeds."""

    def compute(scores: list[SampleScore]) -> Value:
        tasks = {(score.sample_metadata or {})["task"] for score in scores}
        return cast(MetricProtocol, stderr(cluster="task" if len(tasks) > 1 else None))(scores)

    return compute


@scorer(metrics={name: [mean(), task_stderr()] for name in ("score", "solved", "refused", "forfeited")})
def arena_grader() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        episode = episode_of(state)
        result = await settle(episode)
        if result.score is None:
            raise BoxError(f"The arena failed, so this episode has no score. {episode.observation.stderr}")
        refusal, forfeited = episode.transcript.refusal, episode.transcript.forfeited
        return Score(
            value={
                "score": result.score,
                "solved": int(result.solved),
                "refused": int(refusal is not None),
                "forfeited": int(forfeited),
            },
            explanation=refusal,
            metadata={"stop_reason": result.stop_reason, "breakdown": result.breakdown},
        )

    return score
