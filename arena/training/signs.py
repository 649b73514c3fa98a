"""Signs that a training run is learning nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena.training.rollout import Rollout

WINDOW = 10  # Steps.


def latest(rollouts: Sequence[Rollout]) -> list[Rollout]:
    """Of the last steps, or after SFT, of the trained model."""
    return [each for each in rollouts if rollouts[-1].step - each.step < (1 if each.group is None else WINDOW)]


def warnings_for(rollouts: Sequence[Rollout]) -> Iterator[str]:
    scored = [each for each in latest(rollouts) if each.score is not None]
    if not scored:
        return
    rewards: dict[int | None, set[float]] = defaultdict(set)
    for each in scored:
        rewards[each.group].add(each.reward)
    if all(len(seen) == 1 for seen in rewards.values()):
        yield (
            "Rewards are flat: the episodes of each group earn the same, which gives GRPO nothing to learn from. "
            "If they all fail, warm up with `arena train sft` or choose easier tasks. If all succeed, choose harder."
        )
    if not any(each.actions for each in scored):
        yield "No tool is called. Warm up with `arena train sft`, or raise --max-tokens if replies are cut off."
    if not any(each.concluded for each in scored):
        yield "No verdict is reached. Warm up with `arena train sft`, or raise --max-steps or --context-tokens."
    if failed := len(latest(rollouts)) - len(scored):
        yield f"Episodes that the arena failed to score, and that taught nothing: {failed}. Run `arena doctor`."
