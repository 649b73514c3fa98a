"""A verifiers environment on live boxes: PYTHONPATH=examples vf-eval verifiers_arena --no-push -n 2 -r 4 -m MODEL"""

from itertools import count

import verifiers.v1 as vf

from arena import Action, ArenaError, Reset, open_group

RULES = 'Reply with one JSON object and nothing else: {"command": "ps aux"}, or {"tool": "finish"} to stop.'


class ArenaData(vf.TaskData):
    reset: Reset


class ArenaTask(vf.Task[ArenaData]):
    pass


class ArenaTaskset(vf.Taskset[ArenaTask]):
    INFINITE = True

    def load(self):
        for seed in count():  # The seed is in the task, so the rollouts of a group share one case.
            reset = Reset(task_id=f"T{seed % 12 + 1:02}", seed=seed, split="train", mode="blind")
            yield ArenaTask(ArenaData(prompt=None, system_prompt=RULES, reset=reset), self.config.task)


class ArenaConfig(vf.EnvConfig):
    # The null harness only chats. The default one would give the model a second shell, outside the box.
    player: vf.AgentConfig = vf.AgentConfig(harness={"id": "null"}, runtime={"type": "subprocess"}, max_turns=60)


class ArenaEnv(vf.Env[ArenaConfig]):
    async def run(self, task, agents):
        async with open_group(task.data.reset, 1) as [episode], agents.player.interaction(task) as chat:
            text = episode.observation.briefing
            while not (episode.observation.done or (segment := await chat.turn(text)).terminated):
                try:
                    seen = await episode.step(Action.model_validate_json(segment.last_reply))
                    text = f"{seen.stdout}{seen.stderr}[exit code {seen.exit_code}]"
                except (ValueError, ArenaError):
                    text = RULES
            if (score := (await episode.settle()).score) is None:
                raise ArenaError(episode.observation.stderr)  # The box failed, which is not the model's fault.
            chat.trace.record_reward("score", score)


__all__ = ["ArenaEnv", "ArenaTaskset"]
