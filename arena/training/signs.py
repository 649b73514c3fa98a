"""The two ends of a training run, and signs that it is learning nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena.training.rollout import Rollout

WINDOW = 10  # Steps.


def earliest(rollouts: Sequence[Rollout]) -> list[Rollout]:
    return [each for each in rollouts if each.step < _window(rollouts)]


def latest(rollouts: Sequence[Rollout]) -> list[Rollout]:
    return [each for each in rollouts if each.step > rollouts[-1].step - _window(rollouts)]


def _window(rollouts: Sequence[Rollout]) -> int:
    """In a short run it is half, so that the two ends share no episode."""
    return max(1, min(WINDOW, (rollouts[-1].step + 1) // 2))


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
