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
from arena.training.recipe.folder import Folder, Lesson, Settings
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
        lessons = [self._learn_from_teacher()]
        model = lessons[0].model
        for number in range(1, rounds + 1):
            lessons.append(self._learn_from_own_play(number, model))
            model = lessons[-1].model if lessons[-1].is_learnt else model
        stages = {"base": self.settings.model} | {each.parent.name: str(each) for each in (lessons[0].model, model)}
        plans = cases.tested(test_seeds)
        for stage, name in reversed(stages.items()):  # The base model rambles, and so may take longest.
            with open_player("hf", _options(name, temperature=0)) as player:
                for group, plan in plans.items():
                    self._play(f"Testing {stage} on the {group} cases", plan, player, self.folder.run(stage, group))
        return write_outcome(self.folder, lessons, stages, list(plans))

    def _learn_from_teacher(self) -> Lesson:
        lesson = self.folder.lesson(0)
        if not lesson.data.exists():
            with open_player("teacher") as player:
                self._play("The teacher plays", cases.taught(self.settings.teacher_seeds), player, lesson.episodes)
            write_whole(lesson.data, _solved(lesson))
        self._train(lesson, self.settings.model, own=False)
        return lesson

    def _learn_from_own_play(self, number: int, model: Path) -> Lesson:
        """Rejection-sampling fine-tuning. The grader alone chooses the episodes, and the teacher has no part."""
        lesson = self.folder.lesson(number)
        if not lesson.data.exists():
            plan = cases.practised(number, self.settings.round_seeds)
            with open_player("hf", _options(str(model), PRACTICE_TEMPERATURE)) as player:
                self._play(f"The model plays round {number}", plan, player, lesson.episodes)
            try:
                write_whole(lesson.data, _solved(lesson))
            except BadInput as nothing:
                self.say(f"Warning: Round {number} has nothing to learn from. Raise --teacher-seeds. {nothing}")
                return lesson
        self._train(lesson, str(model), own=True)
        return lesson

    def _play(self, title: str, plan: Plan, player: Player, path: Path) -> None:
        with open_run(plan, player, path, self.pool) as run:
            if missing := plan.size - run.saved:
                self.say(f"{title}: {missing} episodes, into {path}.")
                run.play(self.make_watcher(), jobs=BATCH if player.model else self.pool.size)
        if not read_results(path).rows:
            raise ArenaError(f"No episode of {path} has a score. Run `arena doctor`, and then this command again.")

    def _train(self, lesson: Lesson, model: str, *, own: bool) -> None:
        if lesson.is_learnt:
            return
        data, rate = read_data(lesson.data), self.settings.learning_rate * (PRACTICE_RATE if own else 1)
        self.say(f"Training on {len(data.conversations)} solved episodes, into {lesson.model}.")
        settings = SftSettings(model, None, 1, rate, CONTEXT_TOKENS, self.settings.seed)
        train_sft(data, settings, Output(lesson.model, SAVE_EVERY, self.say), trim=True, method="rft" if own else "sft")
        gc.collect()  # A trainer refers to itself, and would keep its memory through the next stage.


def _options(model: str, temperature: float) -> LLMOptions:
    """Every stage gets the same prompts and limits."""
    return LLMOptions(
        model, temperature=temperature, max_tokens=MAX_TOKENS, context_tokens=CONTEXT_TOKENS, reasoning=True
    )


def _solved(lesson: Lesson) -> list[bytes]:
    return list(Export(min_score=0.9, reasoning=True).lines([lesson.episodes]))
