"""Saved episodes as conversations, in the words that the `llm` and `hf` agents are prompted with."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.agents.llm.chat import as_function
from arena.agents.llm.history import History
from arena.errors import BadInput
from arena.records import EpisodeRecord, Step
from arena.runs.reader import read_episodes, read_header
from arena.tools import offered_tools
from arena.wire import Observation
from threats.splits import split_of

# All that an agent is shown of a step's outcome. Rewards and results are not among them.
SEEN = {"stdout", "stderr", "exit_code", "timed_out", "truncated", "security_violation"}
EVERY_TURN = 10**9  # Tokens of context.


@dataclass
class Export:
    min_score: float
    reasoning: bool = False
    native_tools: bool = False
    test_seeds: bool = False
    kept: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # By reason.

    def lines(self, runs: Iterable[Path]) -> Iterator[bytes]:
        for path in runs:
            read_header(path)
            for record in read_episodes(path):
                if reason := self._objection(record):
                    self.left_out[reason] += 1
                else:
                    self.kept += 1
                    yield json.dumps(self._conversation(record), ensure_ascii=False).encode() + b"\n"
        if not self.kept:
            raise BadInput(f"No episode is left to export. {self.omissions}".strip())

    @property
    def omissions(self) -> str:
        return " ".join(f"Left out {count} {reason}." for reason, count in self.left_out.items())

    def _objection(self, record: EpisodeRecord) -> str | None:
        if record.score is None or record.forfeited or record.stop_reason == "abandoned" or not _defence(record):
            return "that the defender did not play to the end"
        if record.score < self.min_score:
            return f"that scored under --min-score {self.min_score:g}"
        if split_of(record.seed) != "train" and not self.test_seeds:
            return "on test or held-out seeds, which would spoil the suites (--test-seeds keeps them)"
        return None

    def _conversation(self, record: EpisodeRecord) -> dict[str, Any]:
        budget = record.max_steps - (len(record.steps) - len(_defence(record))) if record.shell else 1
        opening = Observation(briefing=record.briefing, tools=record.tools, shell=record.shell, steps_left=budget)
        history = History(opening, EVERY_TURN, reasoning=self.reasoning, native=self.native_tools)
        for taken, step in enumerate(_defence(record), 1):
            outcome = Observation(**step.model_dump(include=SEEN), steps_left=opening.steps_left - taken)
            history.add(self._reply(step), step.action, outcome)
        messages = history.messages()[:-1]  # The last outcome came when nothing was left to decide.
        if not self.native_tools:
            return {"messages": messages}
        return {"messages": messages, "tools": [as_function(tool) for tool in offered_tools(opening)]}

    def _reply(self, step: Step) -> str:
        """Written afresh, because scripted agents have none, and a model's may have needed repair."""
        if self.native_tools:
            return step.thought if self.reasoning else ""
        thought = {"thought": step.thought} if self.reasoning else {}
        action = {"tool": step.tool, "args": step.args} if step.tool else step.action.model_dump(exclude_defaults=True)
        return json.dumps(thought | action, ensure_ascii=False)


def _defence(record: EpisodeRecord) -> list[Step]:
    return [step for step in record.steps if step.role == "defender"]
