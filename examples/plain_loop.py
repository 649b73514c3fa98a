"""A plain loop over episodes, with no server: python examples/plain_loop.py"""

from arena import Action, Episode, Observation, Reset


def policy(history: list[Observation]) -> Action:
    """Put your model here. Show it the briefing, the tools and the output."""
    if not history[-1].shell:  # Triage is one tool call.
        return Action(tool="submit_triage", args={"action": "monitor", "cited_log_id": "L1"})
    if len(history) == 1:
        return Action(command="ps aux")
    return Action(tool="finish", args={"verdict": "clean"})


def play(reset: Reset) -> None:
    with Episode(reset) as episode:
        history = [episode.observation]
        while (result := history[-1].result) is None:
            history.append(episode.step(policy(history)))
    reward = sum(observation.reward or 0.0 for observation in history)
    print(f"{reset.task_id} seed {reset.seed}: reward {reward:.2f}, score {result.score}, solved {result.solved}")


if __name__ == "__main__":
    for task in ("triage-1", "hunt-easy"):
        for seed in range(2):
            play(Reset(task_id=task, seed=seed, mode="blind"))
