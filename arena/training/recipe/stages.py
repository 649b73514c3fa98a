"""The recipe's stages, in order."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arena.agents.hf.packed import BATCH
from arena.agents.llm.options import LLMOptions
from arena.errors import ArenaError, BadInput
from arena.files import write_whole
from arena.pool import Pool
from arena.reports import read_results
from arena.runs.loop import Watcher
from arena.runs.plan import Plan
from arena.runs.players import Player, open_player
from arena.runs.runner import open_run
from arena.training.conversations import read_data
from arena.training.evidence import Say
from arena.training.export import Export
from arena.training.recipe import cases
from arena.training.recipe.folder import Folder, Round, Settings
from arena.training.recipe.outcome import Outcome, write_outcome
from arena.training.sft import SftSettings, train_sft
from arena.training.trainers import Output

MAX_TOKENS = 128  # The teacher's longest reply takes about 100.
# The teacher's longest episode takes about 1,900. More room would mostly be filled by a base model that repeats itself.
CONTEXT_TOKENS = 2560
PRACTICE_TEMPERATURE = 0.7
PRACTICE_RATE = 0.5  # Of the learning rate. The model already gives most of these replies.
SAVE_EVERY = 20


@dataclass(frozen=True)
class Recipe:
    folder: Folder
    settings: Settings
    pool: Pool
    say: Say
    make_watcher: Callable[[], Watcher] = Watcher

    def run(self, rounds: int, test_seeds: int) -> Outcome:
        done = [self._learn_from_teacher()]
        model = done[0].model
        for number in range(1, rounds + 1):
            done.append(self._learn_from_own_play(number, model))
            model = done[-1].model if done[-1].is_learnt else model
        stages = {"base": self.settings.model} | {each.parent.name: str(each) for each in (done[0].model, model)}
        plans = cases.tested(test_seeds)
        for stage, name in reversed(stages.items()):  # The base model rambles, and so may take longest.
            with open_player("hf", _options(name, temperature=0)) as player:
                for group, plan in plans.items():
                    self._play(f"Testing {stage} on the {group} cases", plan, player, self.folder.run(stage, group))
        return write_outcome(self.folder, done, stages, list(plans))

    def _learn_from_teacher(self) -> Round:
        taught = self.folder.round(0)
        if not taught.data.exists():
            with open_player("teacher") as player:
                self._play("The teacher plays", cases.taught(self.settings.teacher_seeds), player, taught.episodes)
            write_whole(taught.data, _solved(taught.episodes))
        self._train(taught, self.settings.model, own=False)
        return taught

    def _learn_from_own_play(self, number: int, model: Path) -> Round:
        """Rejection-sampling fine-tuning. The teacher has no part in it."""
        practice = self.folder.round(number)
        if not practice.data.exists():
            plan = cases.practised(number, self.settings.round_seeds)
            with open_player("hf", _options(str(model), PRACTICE_TEMPERATURE)) as player:
                self._play(f"The model plays round {number}", plan, player, practice.episodes)
            try:
                write_whole(practice.data, _solved(practice.episodes))
            except BadInput as nothing:
                advice = "Try a new --out with more --teacher-seeds."
                self.say(f"Warning: Round {number} has nothing to learn from. {advice} {nothing}")
                return practice
        self._train(practice, str(model), own=True)
        return practice

    def _play(self, title: str, plan: Plan, player: Player, path: Path) -> None:
        with open_run(plan, player, path, self.pool) as run:
            if missing := plan.size - run.saved:
                self.say(f"{title}: {missing} episodes, into {path}.")
                run.play(self.make_watcher(), jobs=BATCH if player.model else self.pool.size)
        # Going on without them would train on less, or compare the stages on different cases.
        if (failed := plan.size - len(read_results(path).rows)) > 0:
            raise ArenaError(
                f"{failed} of the episodes in {path} ended in an error. Give this command again to replay them. "
                "If they fail again, run `arena doctor`."
            )

    def _train(self, current: Round, model: str, *, own: bool) -> None:
        if current.is_learnt:
            return
        data, rate = read_data(current.data), self.settings.learning_rate * (PRACTICE_RATE if own else 1)
        self.say(f"Training on {len(data.conversations)} solved episodes, into {current.model}.")
        settings = SftSettings(model, None, 1, rate, CONTEXT_TOKENS, self.settings.seed)
        output = Output(current.model, SAVE_EVERY, self.say)
        train_sft(data, settings, output, trim=True, method="rft" if own else "sft")
        gc.collect()  # A trainer refers to itself, and would keep its memory through the next stage.


def _options(model: str, temperature: float) -> LLMOptions:
    """Every stage gets the same prompts and limits."""
    return LLMOptions(
        model, temperature=temperature, max_tokens=MAX_TOKENS, context_tokens=CONTEXT_TOKENS, reasoning=True
    )


def _solved(episodes: Path) -> list[bytes]:
    return list(Export(min_score=0.9, reasoning=True).lines([episodes]))
