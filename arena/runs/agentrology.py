"""Agentrology's run files, read as our records. Nothing else in the arena knows their format."""

import codecs
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from arena.errors import BadInput
from arena.records import EpisodeRecord, Header, Step
from arena.runs.limits import MAX_LINE_BYTES, excess, problem_in

# Runs are compared and ranked only if their generators agree, and Agentrology's scores are on another scale.
VERSIONS = {"generators": "Agentrology"}
POLICY = "model in Agentrology, scored on its scale"
_NOT_THE_AGENTS_FAULT = ("error in LLM API calls", "Step execution error")


class _Theirs(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        return {name: value for name, value in fields.items() if value is not None} if type(fields) is dict else fields


class _Step(_Theirs):
    command: str = ""
    thought: str = ""
    raw_response: str = ""
    stdout: str = ""
    stderr: str = ""
    error: str = ""
    blocked: bool = False
    security_violation: str = ""
    reward: float = 0
    done: bool = False
    threats_count: int | None = None

    def as_ours(self) -> Step:
        violation = self.security_violation or ((self.error or "Blocked.") if self.blocked else "")
        return Step(
            **self.model_dump(include={"command", "thought", "stdout", "reward", "done"}),
            reply=self.raw_response,
            stderr=self.stderr or ("" if violation else self.error),
            security_violation=violation,
            active_threats=self.threats_count,
        )


class _Summary(_Theirs):
    final_score: float = Field(ge=0)
    success: bool
    stop_reason: str = ""
    time_taken: float = 0


class _Task(_Theirs):
    task: str
    max_steps: int = Field(0, ge=0, le=100_000)
    summary: _Summary
    steps: list[_Step] = []

    def as_ours(self, attempt: int) -> EpisodeRecord:
        summary = self.summary
        failed = not summary.success and any(cause in summary.stop_reason for cause in _NOT_THE_AGENTS_FAULT)
        ran_out = summary.stop_reason.lower().startswith("max steps")
        # Not validated, since their scores need not end at 1.
        return EpisodeRecord.model_construct(
            task_id=self.task,
            seed=attempt,
            mode="coached",
            max_steps=self.max_steps or len(self.steps),
            score=None if failed else summary.final_score,
            solved=summary.success,
            stop_reason="error" if failed else "clean" if summary.success else "max_steps" if ran_out else "finished",
            error=summary.stop_reason if failed else None,
            track="other",
            level="other",
            breakdown={},
            seconds=summary.time_taken,
            steps=[step.as_ours() for step in self.steps],
        )


class _Run(_Theirs):
    model: str
    timestamp: datetime | None = None
    run_details: list[_Task]

    @model_validator(mode="before")
    @classmethod
    def _one_task_is_a_run(cls, fields: Any) -> Any:
        """Their script saves each task in a file of its own, to be merged later."""
        return fields | {"run_details": [fields]} if type(fields) is dict and "summary" in fields else fields


def read_agentrology(path: Path) -> tuple[Header, list[EpisodeRecord]]:
    """They have no seeds, so a task's attempts are numbered from 0 instead."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_LINE_BYTES + 1)
        if limit := excess(text):
            raise BadInput(f"{path} is over {limit}, the most for a file of Agentrology's. Split it.")
        run = _Run.model_validate_json(text.removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise BadInput(
            f"{path} is neither one of our run files nor one of Agentrology's (UTF-8 JSON): {problem_in(error)}."
        ) from None
    attempts: Counter[str] = Counter()
    records = []
    for task in run.run_details:
        records.append(task.as_ours(attempts[task.task]))
        attempts[task.task] += 1
    budgets = {record.max_steps for record in records}
    settings = {"mode": "coached", "max_steps": budgets.pop() if len(budgets) == 1 else None}
    started = run.timestamp or datetime.fromtimestamp(path.stat().st_mtime)
    header = Header(
        format=1, agent="llm", model=run.model, policy=POLICY, settings=settings, versions=VERSIONS, started=started
    )
    return header, records
