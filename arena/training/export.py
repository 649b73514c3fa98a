"""Saved episodes as conversations, in the words that the `llm` and `hf` agents are prompted with."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from arena.agents.llm.chat import as_function
from arena.agents.llm.history import History
from arena.errors import BadInput
from arena.records import EpisodeRecord, Header, Step
from arena.runs.players import BUILT_IN
from arena.runs.reader import read_attempts, read_counted, read_header
from arena.tools import offered_tools
from arena.wire import FINISH, Observation
from threats.splits import split_of

# All that an agent is shown of a step's outcome. Rewards and results are not among them.
SEEN = {"stdout", "stderr", "exit_code", "timed_out", "truncated", "security_violation"}
EVERY_TURN = 10**9  # Tokens of context.
# A coached episode ends itself once the box is clean. Played blind, it would take this step.
FINISHING = Step(tool=FINISH.tool, thought="Nothing hostile is left.")
REPEATED = "that repeat a case or a conversation"
TOO_LONG = "with a text too long to be kept whole"


@dataclass
class Export:
    min_score: float
    reasoning: bool = False
    native_tools: bool = False
    test_seeds: bool = False
    unsolved: bool = False
    kept: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # By reason.

    def lines(self, runs: Iterable[Path]) -> Iterator[bytes]:
        written = set()
        for record in (record for path in runs for record in self._worth_copying(path)):
            conversation = conversation_of(record, reasoning=self.reasoning, native=self.native_tools)
            line = json.dumps(conversation, ensure_ascii=False).encode() + b"\n"
            replies = [each["content"] for each in conversation["messages"] if each["role"] == "assistant"]
            if not self.native_tools and replies != [_reply(step, self.reasoning) for step in _defence(record)]:
                self.left_out[TOO_LONG] += 1  # A prompt clips a long reply, and what is left is not JSON.
            elif (digest := sha256(line).digest()) in written:
                self.left_out[REPEATED] += 1
            else:
                written.add(digest)
                self.kept += 1
                yield line
        if not self.kept:
            raise BadInput(f"No episode is left to export. {self.omissions}".strip())

    @property
    def omissions(self) -> str:
        return " ".join(f"Left out {count} {reason}." for reason, count in self.left_out.items() if count)

    def _worth_copying(self, path: Path) -> Iterator[EpisodeRecord]:
        header, attempts = read_header(path), read_attempts(path)
        self.left_out[REPEATED] += sum(attempt.repeats for attempt in attempts)
        for record in read_counted(path, attempts):
            if reason := self._objection(header, record):
                self.left_out[reason] += 1
            else:
                yield record

    def _objection(self, header: Header, record: EpisodeRecord) -> str | None:
        if record.score is None or not _ends_by_choice(record):
            return "that the defender did not play to the end"
        if record.score < self.min_score:
            return f"that scored under --min-score {self.min_score:g}"
        if not record.solved and not self.unsolved:
            return "that were not solved (--unsolved keeps them)"
        if any(step.security_violation for step in record.steps) or record.breakdown.get("damaged"):
            return "with a refused command or damage"
        if "hints" in record.breakdown or any(step.interactive for step in record.steps):
            return "in which a person took a hint or used the keyboard within a command"
        if record.abridged:
            return TOO_LONG
        # Our scripts act alike in both modes. Anyone else may have taken a verdict or a thought from the status.
        is_script = header.agent in BUILT_IN and not header.policy
        if record.mode == "coached" and not is_script and self._shows_coaching(record):
            return "whose verdict or thoughts may rest on coaching (play them with --blind)"
        if split_of(record.seed) != "train" and not self.test_seeds:
            return "on test or held-out seeds, which would spoil the suites (--test-seeds keeps them)"
        return None

    def _shows_coaching(self, record: EpisodeRecord) -> bool:
        return "threats" in record.breakdown and (self.reasoning or bool(record.breakdown.get("report")))


def conversation_of(record: EpisodeRecord, *, reasoning: bool, native: bool) -> dict[str, Any]:
    attacks = sum(step.role == "attacker" for step in record.steps)
    budget = record.max_steps - attacks if record.shell else 1
    opening = Observation(briefing=record.briefing, tools=record.tools, shell=record.shell, steps_left=budget)
    history = History(opening, EVERY_TURN, reasoning=reasoning, native=native)
    for taken, step in enumerate(_defence(record), 1):
        outcome = opening.model_copy(
            update={name: getattr(step, name) for name in SEEN} | {"steps_left": budget - taken}
        )
        history.add((step.thought if reasoning else "") if native else _reply(step, reasoning), step.action, outcome)
    messages = history.messages()[:-1]  # The last outcome came when nothing was left to decide.
    if not native:
        return {"messages": messages}
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        # Providers take the arguments as text, and chat templates as an object.
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return {"messages": messages, "tools": [as_function(tool) for tool in offered_tools(opening)]}


def _reply(step: Step, reasoning: bool) -> str:
    """Written afresh, because scripted agents have none, and a model's may have needed repair."""
    thought = {"thought": step.thought} if reasoning else {}
    timeout = {"timeout_s": step.timeout_s} if step.timeout_s else {}
    action = {"tool": step.tool, "args": step.args} if step.tool else {"command": step.command, **timeout}
    return json.dumps(thought | action, ensure_ascii=False)


def _ends_by_choice(record: EpisodeRecord) -> bool:
    if not record.steps or record.forfeited or any(step.forced for step in record.steps):
        return False
    return record.stop_reason == "finished" or (record.stop_reason == "clean" and len(record.steps) < record.max_steps)


def _defence(record: EpisodeRecord) -> list[Step]:
    steps = [step for step in record.steps if step.role == "defender"]
    return [*steps, FINISHING] if (record.track, record.stop_reason) == ("host", "clean") else steps
